"""The version of this copy."""


def version() -> str:
    from importlib import metadata

    return metadata.version("linkreview")
