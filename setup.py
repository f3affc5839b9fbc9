"""Builds the optional compiled board. The rest of the package is declared in pyproject.toml."""

import os
import sys
import sysconfig
from glob import glob

from setuptools import Extension, setup

board = Extension(
    "arbiter.rules.boards._compiled",
    sources=sorted(glob("arbiter/rules/boards/c/*.c")),
    depends=sorted(glob("arbiter/rules/boards/c/*.h")),
    # Hidden functions cannot be confused with another library's, and are called directly. On Windows all are hidden.
    extra_compile_args=[] if sys.platform == "win32" else ["-fvisibility=hidden"],
    py_limited_api=True,
    optional=True,  # If it cannot be built, the installation goes on without it.
)
has_limited_api = sys.implementation.name == "cpython" and not sysconfig.get_config_var("Py_GIL_DISABLED")

if has_limited_api and os.environ.get("ARBITER_NO_EXTENSION", "") in ("", "0"):
    setup(ext_modules=[board], options={"bdist_wheel": {"py_limited_api": "cp311"}})
else:
    setup()
