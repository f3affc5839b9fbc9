"""What the commands write to the console, to logs and to result files."""
