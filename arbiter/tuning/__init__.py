"""SPSA: the values that each game of a tune is played with, and where its results lead. It does no I/O."""
