"""Internal: one module for each command of `arbiter`, each with a function called `command`."""
