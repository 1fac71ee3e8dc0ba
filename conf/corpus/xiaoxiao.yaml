# @package _global_
defaults:
  - teacher

corpus:
  language: zh
train:
  start_from: heart
  epochs: 6
vocoder:
  steps: 6000
