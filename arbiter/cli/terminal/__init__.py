"""A person at a terminal: `arbiter play`."""
