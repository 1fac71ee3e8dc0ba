"""What the first four stages store, and how the later ones read it."""
