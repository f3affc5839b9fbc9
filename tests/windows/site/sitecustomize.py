"""Lets Windows Python run the checkout under Wine."""

import os
import sys
from importlib.machinery import PathFinder

import arbiter


class _MendTrio:
    """Wine 8 lacks SIO_BSP_HANDLE_SELECT, which trio asks for once, to check the network stack.

    This waits for the import, so that programs without trio do not pay for it.
    """

    def find_spec(self, name, path, target=None):
        if name != "trio._core._io_windows":
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_mend(module):
            execute(module)
            underlying = module._get_underlying_socket
            module._get_underlying_socket = lambda sock, which=None: underlying(sock)

        spec.loader.exec_module = execute_and_mend
        return spec


sys.meta_path.insert(0, _MendTrio())
# The checkout is not installed here, and it keeps engines/ and protocol/ beside arbiter/.
arbiter.__path__.append(os.path.dirname(arbiter.__path__[0]))
