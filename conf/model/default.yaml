# The two-rate DFSMN: an encoder over phones, and a decoder that steps every 10 ms.
defaults:
  - base

name: default
frames_per_step: 2
encoder:
  kind: dfsmn
  hidden: 416
  projection: 128
  blocks: 3
  lookback_order: 3
  lookahead_order: 3
  layer_norm: true
  dropout: 0.25
decoder:
  kind: dfsmn
  hidden: 416
  projection: 128
  blocks: 5
  lookback_order: 8
  lookahead_order: 8
  layer_norm: true
  dropout: 0.1
