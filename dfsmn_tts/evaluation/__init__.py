"""Scores, size and speed, and the reports that hold them."""
