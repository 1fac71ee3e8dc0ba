# What the papers' frame-rate models share. Their sizes are given at full width, model.width=1.
defaults:
  - base

width: 0.25
decoder:
  hidden: 2048
  dropout: 0.1
