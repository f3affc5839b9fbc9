"""Casual play: a GUI's games against an engine of ours, refereed and saved in this process."""
