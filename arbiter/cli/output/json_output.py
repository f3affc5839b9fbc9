"""What `--json` prints."""

import sys

import msgspec


def print_json(value: object) -> None:
    """Print JSON in UTF-8, which programs expect of it, whatever the console's code page is."""
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
    sys.stdout.flush()
