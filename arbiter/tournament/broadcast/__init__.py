"""A run's games under way as PGN, for viewers: what is shown, and the file that `output.live_pgn` names."""
