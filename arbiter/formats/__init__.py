"""Internal: reading and writing the file formats of chess."""
