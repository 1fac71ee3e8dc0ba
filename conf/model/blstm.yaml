# The paper's baseline. Sizes are the paper's; model.width=1 trains it at those.
defaults:
  - base

name: blstm
width: 0.25
decoder:
  kind: blstm
  hidden: 2048
  cells: 1024
  layers: 3
  dropout: 0.1
