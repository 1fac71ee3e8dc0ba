# System B of Bi et al. (ICASSP 2018).
defaults:
  - paper

name: dfsmn_b
decoder:
  kind: dfsmn
  projection: 512
  blocks: 3
  lookback_order: 2
  lookahead_order: 2
  lookback_stride: 2
  lookahead_stride: 2
  plain_layers: 2
