# dfsmn_tts/training/config.py gives each setting's type and meaning.
defaults:
  - _self_
  - features: world
  - train: default
  - model: default
  - corpus: default
  - experiment: null

lookahead_ms: null
jobs: null
workers: null

align:
  states: 3
  iterations: 16
  components: 4
  max_minutes: 60
  other_pronunciations: true
  drop_mismatches: true
  labels: null
  questions: null

vocoder:
  steps: null
  batch_s: 10
  learning_rate: 3e-3
  adversarial_weight: 0.4
  adversarial_share: 0.4
  burst_share: 0.5
  jitter_db: 6
  hidden: 384
  blocks: 3

compare:
  models: [blstm, dfsmn_e, default]
  seeds: [0]
  repeated: null
  learning_rates: []
  rate_extensions: 0
  dropouts: []
  finished: null
  probe_epochs: 3
  runs_per_gpu: 4
  cluster: null
  submitit:
    timeout_min: 1440
    cpus_per_task: 1

export:
  int8: true
  post_filter: 1.15
  # Livelier timing, but a voice from little data loses words by it.
  widen_durations: false
  start_share: 0
