"""The arbiter posing as an engine toward a person's GUI.

A `GuiConnection` reads the GUI's lines, an `EngineSide` turns them into events, and a `Backend` acts on those. The
backend is an engine of our own (`casual/`), or a seat at a daemon's game or the way to one (`seated/`).
"""
