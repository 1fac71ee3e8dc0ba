# The compact FSMN: DFSMN D without its skip connections.
defaults:
  - paper

name: cfsmn
decoder:
  kind: dfsmn
  skip: false
  projection: 512
  blocks: 3
  lookback_order: 10
  lookahead_order: 10
  lookback_stride: 2
  lookahead_stride: 2
  plain_layers: 2
