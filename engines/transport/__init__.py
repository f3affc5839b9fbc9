"""Carrying bytes and lines to and from an engine."""
