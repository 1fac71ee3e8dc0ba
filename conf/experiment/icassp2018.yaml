# @package _global_
# The whole comparison, for `dfsmn-tts compare`. A family's settings are tried on its first model.
features:
  f0_tracker: dio
train:
  batch_size: 16
  optimiser: muon
  weight_decay: 0.5
  epochs: 20
  patience: 3
compare:
  seeds: [0, 1, 2]
  repeated: [default, dfsmn_e, blstm]
  learning_rates: [2.5e-3, 5e-3, 1e-2]
  rate_extensions: 3
  dropouts: [0, 0.1, 0.2]
  probe_epochs: 8
  models:
    # Until validation stops improving.
    - default
    - dfsmn_e
    - blstm
    - lc_blstm
    - dfsmn_d
    - dfsmn_f
    - dfsmn_e model.name=dfsmn_e_squared train.loss=squared
    - blstm model.name=blstm_squared train.loss=squared
    # The rest are short: one cycle of eight epochs, as in the trials that chose their rates.
    - dfsmn_e lookahead_ms=0 train.epochs=8 train.patience=null
    - dfsmn_e lookahead_ms=50 train.epochs=8 train.patience=null
    - dfsmn_e lookahead_ms=200 train.epochs=8 train.patience=null
    - dfsmn_e lookahead_ms=600 train.epochs=8 train.patience=null
    - lc_blstm lookahead_ms=0 train.epochs=8 train.patience=null
    - lc_blstm lookahead_ms=50 train.epochs=8 train.patience=null
    - lc_blstm lookahead_ms=200 train.epochs=8 train.patience=null
    - lc_blstm lookahead_ms=600 train.epochs=8 train.patience=null
    - blstm model.name=blstm_short train.epochs=8 train.patience=null
    - blstm_two_rate train.epochs=8 train.patience=null
    - dfsmn_a train.epochs=8 train.patience=null
    - dfsmn_b train.epochs=8 train.patience=null
    - dfsmn_c train.epochs=8 train.patience=null
    - dfsmn_g train.epochs=8 train.patience=null
    - dfsmn_h train.epochs=8 train.patience=null
    - dfsmn_i train.epochs=8 train.patience=null
    - cfsmn train.epochs=8 train.patience=null
    - vfsmn train.epochs=8 train.patience=null
    - sfsmn train.epochs=8 train.patience=null
    - dnn train.epochs=8 train.patience=null
    - rnn train.epochs=8 train.patience=null
    - lstm train.epochs=8 train.patience=null
    - lstm_coupled train.epochs=8 train.patience=null
    - lstm_peephole train.epochs=8 train.patience=null
    - gru train.epochs=8 train.patience=null
