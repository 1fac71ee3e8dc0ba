"""The second half of stage 4: the whole model learns from the waveform, through the vocoder."""
