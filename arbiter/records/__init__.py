"""Internal: the store, PGN and other exports."""
