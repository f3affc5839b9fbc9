"""Internal: games as the data from which engines' networks are trained. docs/training-data.md has the rules."""
