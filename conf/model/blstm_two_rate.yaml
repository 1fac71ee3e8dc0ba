# `default` with BLSTMs for its memory blocks, and about as many weights: it tells the gain from
# the low rate apart from the gain from the memory.
defaults:
  - base

name: blstm_two_rate
frames_per_step: 2
encoder:
  kind: blstm
  hidden: 256
  cells: 96
  layers: 2
  dropout: 0.25
decoder:
  kind: blstm
  hidden: 256
  cells: 96
  layers: 2
  dropout: 0.1
