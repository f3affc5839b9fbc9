"""Chess Arbiter: a referee for chess engines and people."""
