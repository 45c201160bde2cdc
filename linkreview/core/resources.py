"""The one accessor for bundled files."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def resource(*parts: str) -> Path:
    """A path under `resources/`, or under `docs/` if the first part is "docs". A wheel holds both in the package."""
    installed = _PACKAGE / "resources"
    if installed.is_dir():
        return installed.joinpath(*parts)
    checkout = _PACKAGE.parent
    return (checkout if parts[:1] == ("docs",) else checkout / "resources").joinpath(*parts)


def word_lines(name: str) -> list[str]:
    """The lines of a bundled word list, without its comments."""
    lines = resource("words", name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
