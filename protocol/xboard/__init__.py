"""XBoard (CECP): `commands` go to an engine, `replies` come from it."""
