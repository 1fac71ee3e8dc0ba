"""The networks of the pulse and noise vocoder."""
