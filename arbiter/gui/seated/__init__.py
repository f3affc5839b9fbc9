"""A GUI at a daemon's seat. `relay` runs in `arbiter-engine` and carries its lines to `backend` in the daemon."""
