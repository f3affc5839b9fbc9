"""The server's side of ICS, in the dialect of FICS: what clients send, and the text that they expect. No I/O."""
