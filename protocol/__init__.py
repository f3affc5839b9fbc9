"""Internal to Chess Arbiter: UCI and XBoard messages, without I/O."""
