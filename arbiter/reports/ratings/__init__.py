"""`arbiter ratings`: a rating list from any number of files."""
