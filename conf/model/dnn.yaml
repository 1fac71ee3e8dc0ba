# No memory: each frame on its own.
defaults:
  - paper

name: dnn
decoder:
  kind: dnn
  layers: 6
