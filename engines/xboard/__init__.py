"""Driving an engine that speaks XBoard."""
