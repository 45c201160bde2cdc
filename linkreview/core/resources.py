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
