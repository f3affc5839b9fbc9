"""Internal: Elo and SPRT as pure functions."""
