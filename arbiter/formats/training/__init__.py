"""Internal: games as the data from which networks are trained. docs/reference/training-data.md has the rules."""
