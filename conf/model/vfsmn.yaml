# The vectorised FSMN, with the depth and memory of DFSMN D.
defaults:
  - paper

name: vfsmn
decoder:
  kind: fsmn
  blocks: 3
  lookback_order: 10
  lookahead_order: 10
  lookback_stride: 2
  lookahead_stride: 2
  plain_layers: 2
