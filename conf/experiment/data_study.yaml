# @package _global_
# What recipes/hibari compares.
corpus:
  valid: 100
  test: 100
features:
  sample_rate: 16000
  f0_tracker: dio
# The speaker said just what it was given, and no clip may be in one corpus's test set alone.
align:
  drop_mismatches: false
train:
  batch_size: 16
  optimiser: muon
  weight_decay: 0.5
  learning_rate: 1e-2 # the rates are those that the two families chose on slt
compare:
  models: [blstm train.learning_rate=2e-2, dfsmn_d, dfsmn_f, dfsmn_h]
