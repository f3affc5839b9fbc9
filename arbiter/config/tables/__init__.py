"""The tables of a config, each as a typed struct with its own checks."""
