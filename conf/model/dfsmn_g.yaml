# System G of Bi et al. (ICASSP 2018).
defaults:
  - paper

name: dfsmn_g
decoder:
  kind: dfsmn
  projection: 512
  blocks: 10
  lookback_order: 20
  lookahead_order: 20
  lookback_stride: 2
  lookahead_stride: 2
  plain_layers: 2
