# A forward LSTM.
defaults:
  - paper

name: lstm
decoder:
  kind: lstm
  cells: 1024
  layers: 3
