"""Internal: one module for each command of `arbiter`, each with a function called `command`.

That function returns the exit code. If it returns nothing, the code is 0.
"""
