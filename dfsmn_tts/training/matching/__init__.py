"""Which words does a recording hold? For wrong transcripts, and for cutting long recordings."""
