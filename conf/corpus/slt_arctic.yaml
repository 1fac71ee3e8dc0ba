# @package _global_
defaults:
  - default@corpus

corpus:
  url: http://festvox.org/cmu_arctic/packed/cmu_us_slt_arctic.tar.bz2
  sha256: 7c173297916acf3cc7fcab2713be4c60b27312316765a90934651d367226b4ea
  # Merlin's split: b0408-b0473 validate, b0474-b0539 test.
  valid: 66
  test: 66
export:
  widen_durations: true
