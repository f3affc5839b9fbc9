"""Internal: formats, openings, standings, and running games side by side."""
