"""`arbiter schema`."""


def command() -> int:
    """Print the JSON Schema of configs, for editors."""
    from arbiter.config.schema import schema_text

    print(schema_text(), end="")
    return 0
