# The latency-controlled BLSTM.
defaults:
  - paper

name: lc_blstm
decoder:
  kind: lc_blstm
  cells: 1024
  layers: 3
  chunk: 80
  right_context: 41
