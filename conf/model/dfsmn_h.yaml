# System H of Bi et al. (ICASSP 2018).
defaults:
  - paper

name: dfsmn_h
decoder:
  kind: dfsmn
  projection: 512
  blocks: 10
  lookback_order: 40
  lookahead_order: 40
  lookback_stride: 2
  lookahead_stride: 2
  plain_layers: 2
