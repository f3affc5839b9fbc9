"""Internal: a run's SQLite file, and the PGN file that is kept in step with it."""
