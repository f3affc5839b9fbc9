"""UCI: `commands` go to an engine, `replies` come from it."""
