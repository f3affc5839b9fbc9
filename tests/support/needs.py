"""Real parts that tests need: a missing one skips the test on a user's machine, and fails it in CI."""

import os
import shutil

import pytest


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(f"{reason}, and CI must have it")
    pytest.skip(reason)


def program(name):
    """The path of an installed program."""
    path = shutil.which(name, path=os.pathsep.join([os.environ.get("PATH", ""), "/usr/games", "/usr/sbin"]))
    if path is None:
        missing(f"{name} is not installed")
    return path
