# System I of Bi et al. (ICASSP 2018).
defaults:
  - paper

name: dfsmn_i
decoder:
  kind: dfsmn
  projection: 512
  blocks: 10
  lookback_order: 80
  lookahead_order: 80
  lookback_stride: 2
  lookahead_stride: 2
  plain_layers: 2
