"""The first half of stage 4: the acoustic model learns WORLD's parameters, and durations."""
