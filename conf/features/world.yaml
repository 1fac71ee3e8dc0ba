sample_rate: null
cepstra: 60
f0_tracker: viterbi
f0_range: null
