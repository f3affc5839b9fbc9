"""Internal: building an engine from a git repository, away from the user's checkout, which is only ever read."""
