# The paper's baseline. It waits for the whole sentence.
defaults:
  - paper

name: blstm
decoder:
  kind: blstm
  cells: 1024
  layers: 3
