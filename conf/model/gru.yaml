# A forward GRU.
defaults:
  - paper

name: gru
decoder:
  kind: gru
  cells: 1024
  layers: 3
