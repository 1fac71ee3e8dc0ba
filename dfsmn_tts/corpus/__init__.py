"""Corpus readers and checks."""
