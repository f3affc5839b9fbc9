"""Counting the results of a run: tallies, standings, tie-breaks, and what an SPRT is fed."""
