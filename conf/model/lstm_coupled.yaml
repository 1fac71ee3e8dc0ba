# A forward LSTM whose input gate is 1 - f.
defaults:
  - paper

name: lstm_coupled
decoder:
  kind: lstm_coupled
  cells: 1024
  layers: 3
