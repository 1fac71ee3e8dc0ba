# @package _global_
# What suits any corpus that `distill` has made.
defaults:
  - default@corpus

corpus:
  valid: 20
  test: 10
# The teacher said just what it was given.
align:
  other_pronunciations: false
  drop_mismatches: false
model:
  encoder:
    dropout: 0.15
vocoder:
  batch_s: 12
  # The teacher speaks in no room.
  burst_share: 0.95
  jitter_db: 10.423
