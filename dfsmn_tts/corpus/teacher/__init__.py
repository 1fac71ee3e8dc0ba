"""A corpus spoken by a large model, for a small voice to learn from."""
