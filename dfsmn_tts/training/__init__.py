"""The stages from a corpus to a voice. Each is a plain function from files to files."""
