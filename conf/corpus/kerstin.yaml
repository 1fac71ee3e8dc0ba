defaults:
  - default

language: de
valid: 20
test: 30
