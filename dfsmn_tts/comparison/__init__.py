"""The comparison of models: `compare`, `bench`, and their tables, plots and report."""
