"""The daemon: its queue, its HTTP API and its seats."""
