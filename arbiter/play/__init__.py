"""Internal: the referee loop and its players."""
