"""The queue of matches: submitting them, sharing the machine among them, playing them, and their SQLite file."""
