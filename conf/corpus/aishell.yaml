# @package _global_
defaults:
  - default@corpus

corpus:
  language: zh
  valid: 20
  test: 30
# The room's echo blurs the consonants, so the voice stays nearer to the one that it starts from.
vocoder:
  learning_rate: 1e-3
  steps: 900
export:
  start_share: 0.2
