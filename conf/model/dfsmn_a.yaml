# System A of Bi et al. (ICASSP 2018).
defaults:
  - paper

name: dfsmn_a
decoder:
  kind: dfsmn
  projection: 512
  blocks: 3
  lookback_order: 1
  lookahead_order: 1
  lookback_stride: 1
  lookahead_stride: 1
  plain_layers: 2
