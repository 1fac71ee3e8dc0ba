# @package _global_
# The default voice's second round. Its recipe starts it from the first.
defaults:
  - heart_draft

train:
  seed: 1
  learning_rate: 2e-4
vocoder:
  steps: 12000
  learning_rate: 2e-3
  adversarial_share: 0.5
