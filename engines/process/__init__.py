"""Starting an engine's process, and making sure that it ends."""
