# @package _global_
defaults:
  - teacher

train:
  start_from: heart
vocoder:
  steps: 4500
