"""The arbiter posing as an engine toward a person's GUI.

A `Face` speaks one protocol to the GUI. Behind it stands a `Backend`: an engine of our own (`casual`), a seat at a
daemon's game (`seated`), or the way to such a seat (`relay`).
"""
