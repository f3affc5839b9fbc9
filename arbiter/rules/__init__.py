"""Internal: the rule book as a pure state machine."""
