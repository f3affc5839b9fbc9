"""A worker that is started as a program. Its connection is named on standard input."""

import socket
import sys

from arbiter.hosts.workers.worker import serve

if sys.platform == "win32":
    serve(socket.fromshare(sys.stdin.buffer.read()))
else:
    serve(socket.socket(fileno=int(sys.stdin.buffer.read())))
