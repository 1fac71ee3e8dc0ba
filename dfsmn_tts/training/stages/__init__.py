"""The stages of training, a file for each. `pipeline.py` runs them in order."""
