# A forward LSTM whose gates see the cell.
defaults:
  - paper

name: lstm_peephole
decoder:
  kind: lstm_peephole
  cells: 1024
  layers: 3
