"""What spectators see: the status of each match, the games under way, and the stream of their changes."""
