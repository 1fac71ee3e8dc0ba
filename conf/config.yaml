# dfsmn_tts/training/config.py gives each setting's type and meaning.
defaults:
  - schema
  - _self_
  - corpus: default
  - features: world
  - train: default
  - model: default
  - experiment: null

align:
  states: 3
  iterations: 16
  components: 4
  max_minutes: 60
  drop_mismatches: true
  labels: null
  questions: null

refiner:
  steps: 600
  batch_size: 8
  learning_rate: 1e-3
  anchor: 0.25
  envelope_penalty: 3.0
  noise_penalty: 0.02
  hidden: 96
  blocks: 3
  noise_cepstra: 24
  max_minutes: 60

compare:
  models: [blstm, dfsmn_e, default]
  seeds: [0]
  repeated: null
  learning_rates: []
  probe_epochs: 3
  cluster: null
  submitit:
    timeout_min: 1440
    cpus_per_task: 1

export:
  int8: true
  post_filter: 1.15
  # Livelier timing, but a voice from little data loses words by it.
  widen_durations: false
