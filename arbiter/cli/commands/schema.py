"""`arbiter schema`."""


def command() -> None:
    """Print the JSON Schema of configs, for editors."""
    from arbiter.config.schema import schema_text

    print(schema_text(), end="")
