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

export:
  int8: true
  post_filter: 1.25
