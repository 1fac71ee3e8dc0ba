# @package _global_
# Runs every stage in seconds, to check an installation or a corpus. The voice only mumbles.
corpus:
  min_minutes: 0
align:
  iterations: 6
  components: 1
model:
  width: 0.0625
vocoder:
  steps: 3
  batch_s: 4
  hidden: 24
train:
  epochs: 2
