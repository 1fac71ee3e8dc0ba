"""Trains the refiner through the source-filter synthesizer, against the recordings."""
