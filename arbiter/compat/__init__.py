"""The executables that stand in for cutechess-cli and fastchess."""
