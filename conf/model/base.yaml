# What every model shares. Durations have a network of their own, so that models differ only in
# their acoustics.
width: 1.0
frames_per_step: 1
encoder: null
duration:
  kind: dfsmn
  hidden: 192
  projection: 64
  blocks: 2
  lookback_order: 3
  lookahead_order: 3
  layer_norm: true
  dropout: 0.3
