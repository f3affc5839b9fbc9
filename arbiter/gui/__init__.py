"""The arbiter posing as an engine toward a person's GUI.

A `GuiConnection` reads the GUI's lines, an `EngineSide` turns them into events, and a `Backend` acts on those. The
backend is an engine of our own (`casual`), a seat at a daemon's game (`seated`), or the way to such a seat (`relay`).
"""
