"""Internal: one module for each command of `arbiter`, each with a function called `command`.

That function returns the exit code. If it returns nothing, the code is 0.
"""

# `arbiter --help` lists the commands in these groups and in this order. Add a new command's name to one of them.
GROUPS = {
    "Play engine matches": ("run", "sprt", "tune", "check"),
    "Read results": ("report", "ratings", "stats", "export"),
    "Test an engine": ("test", "probe"),
    "Play yourself": ("play",),
    "Use the daemon": ("serve", "submit", "status", "pause", "resume", "cancel", "connect", "invite"),
    "Other": ("unwinnable", "schema"),
}
