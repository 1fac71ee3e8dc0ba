# @package _global_
# The default voice, from nothing, on a corpus that `distill` has made.
defaults:
  - default@corpus

corpus:
  valid: 40
  test: 30
# The teacher said just what it was given.
align:
  other_pronunciations: false
  drop_mismatches: false
model:
  encoder:
    dropout: 0.15
train:
  start_from: none
  epochs: 1
vocoder:
  steps: 18000
  adversarial_share: 0.25
  batch_s: 12
  # The teacher speaks in no room.
  burst_share: 0.95
  jitter_db: 10.423
