defaults:
  - default

language: zh
valid: 20
test: 30
