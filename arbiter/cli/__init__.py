"""Internal: commands, console output, and other runners' flags."""
