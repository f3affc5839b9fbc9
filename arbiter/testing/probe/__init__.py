"""Checking an engine against UCI or XBoard."""
