sample_rate: null
cepstra: 60
f0_tracker: dio
f0_range: null
