"""Internal: reports as text, CSV and HTML, from a store or a PGN file."""
