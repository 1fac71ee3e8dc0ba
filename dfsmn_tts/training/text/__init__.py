"""Trains the small networks that the front ends use."""
