# A simple tanh RNN.
defaults:
  - paper

name: rnn
decoder:
  kind: rnn
  cells: 1024
  layers: 3
