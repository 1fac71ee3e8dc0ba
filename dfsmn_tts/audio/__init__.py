"""Vocoder parameters to samples and back, and audio files."""
