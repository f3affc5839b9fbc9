"""Internal: the places where games are played: this process, worker processes or a cluster."""
