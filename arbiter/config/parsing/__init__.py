"""The steps from a TOML file to typed tables, and the messages for its mistakes.

msgspec could decode a config by itself, but it stops at the first mistake, knows no line numbers, and suggests nothing.
These modules report all mistakes at once, each with its line and a likely fix. The steps are:

- document.py reads the text into plain data, and syntax.py explains text that is not TOML;
- limits.py refuses text and data that are too large or too deep;
- include.py joins the included files, overrides.py applies `--set`, and defaults.py applies `[each]`;
- convert.py builds the tables from their annotations (shapes.py), reading single values with scalars.py;
- resolve.py fills in names, programs (programs.py) and output files (paths.py).

Each step collects `Problem`s (problems.py), to which suggest.py adds guesses and locate.py adds line numbers. The
modules that only a faulty config needs are imported late, so that a correct one loads quickly.
"""
