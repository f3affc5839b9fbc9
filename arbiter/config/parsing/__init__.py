"""The steps from a TOML file to typed tables, and the messages for its mistakes."""
