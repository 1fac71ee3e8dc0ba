# @package _global_
# The whole comparison, for `dfsmn-tts compare`. A family's learning rate is tried on its first model.
features:
  f0_tracker: dio
train:
  # About three hours of one core in all. With more time, use 30 and leave out the long rows.
  epochs: 6
compare:
  seeds: [0, 1, 2]
  repeated: [default, dfsmn_e, blstm]
  learning_rates: [1.25e-3, 2.5e-3, 5e-3]
  probe_epochs: 2
  models:
    - default
    - dfsmn_e
    - blstm
    - blstm_two_rate
    - dfsmn_a
    - dfsmn_b
    - dfsmn_c
    - dfsmn_d
    - dfsmn_f
    - dfsmn_g
    - dfsmn_h
    - dfsmn_i
    - cfsmn
    - vfsmn
    - sfsmn
    - dnn
    - rnn
    - lstm
    - lstm_coupled
    - lstm_peephole
    - gru
    - lc_blstm
    - dfsmn_e lookahead_ms=0
    - dfsmn_e lookahead_ms=50
    - dfsmn_e lookahead_ms=100
    - dfsmn_e lookahead_ms=200
    # Longer runs. The first is the recipe's own, and the second takes about as long as blstm.
    - default model.name=default_long train.epochs=30 train.learning_rate=2.5e-3
    - dfsmn_e model.name=dfsmn_e_long train.epochs=30
