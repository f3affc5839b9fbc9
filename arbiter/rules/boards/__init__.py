"""The implementations of `Board`."""
