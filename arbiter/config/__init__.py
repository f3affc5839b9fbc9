"""Internal: the typed config and its error messages."""
