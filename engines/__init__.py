"""Internal to Chess Arbiter: talking to one engine."""
