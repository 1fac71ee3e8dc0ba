defaults:
  - default

language: zh
