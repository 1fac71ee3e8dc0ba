# System E of Bi et al. (ICASSP 2018).
defaults:
  - paper

name: dfsmn_e
decoder:
  kind: dfsmn
  projection: 512
  blocks: 6
  lookback_order: 10
  lookahead_order: 10
  lookback_stride: 2
  lookahead_stride: 2
  plain_layers: 2
