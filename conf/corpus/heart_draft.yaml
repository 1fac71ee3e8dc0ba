# @package _global_
# The default voice's first round, from nothing.
defaults:
  - teacher

corpus:
  valid: 40
  test: 30
train:
  start_from: none
  epochs: 1
vocoder:
  steps: 18000
  adversarial_share: 0.25
