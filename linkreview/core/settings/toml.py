"""Settings as TOML, and the checks that they pass on the way in."""

import tomllib
from collections import Counter
from pathlib import Path
from typing import Any

import msgspec

from linkreview.core.errors import InputError
from linkreview.core.settings.whole import Settings


def read_settings(path: Path) -> Settings:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the name of the settings file.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as settings must be. Save it again as UTF-8.") from None
    return from_toml(text, str(path))


def from_toml(text: str, source: str = "The settings") -> Settings:
    try:
        return _converted(tomllib.loads(text), source)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{source} is not valid TOML: {error}. Correct that line.") from None


def to_toml(settings: Settings) -> str:
    import tomli_w

    return tomli_w.dumps(_without_blanks(msgspec.to_builtins(settings)))


def checked(settings: Settings) -> Settings:
    """Settings made in code, held to the limits that a file is held to."""
    return _converted(msgspec.to_builtins(settings), "The settings")


def _without_blanks(value: Any) -> Any:
    if isinstance(value, dict):
        return {
            key: _without_blanks(item) for key, item in value.items() if (key, item) != ("why", "") and item is not None
        }
    return [_without_blanks(item) for item in value] if isinstance(value, list | tuple) else value


def _converted(document: dict[str, Any], source: str) -> Settings:
    try:
        settings = msgspec.convert(document, Settings)
        faults = _contradictions(settings)
    except msgspec.ValidationError:
        from linkreview.core.settings.validation import understood

        document, faults = understood(document)
        if not faults:
            settings = msgspec.convert(document, Settings)
            faults = _contradictions(settings)
    if faults:
        raise InputError("\n  ".join([f"{source}: correct the following and try again.", *faults]))
    return settings


def _contradictions(settings: Settings) -> list[str]:
    names = Counter(field.name for field in settings.fields or ())
    faults = [f"{count} fields are named '{name}'." for name, count in names.items() if count > 1]
    for field in settings.fields or ():
        if field.swaps_with is not None and field.swaps_with not in names:
            faults.append(f"Field '{field.name}' swaps with '{field.swaps_with}', which is not a field.")
        if field.cuts and list(field.cuts) != sorted(set(field.cuts)):
            faults.append(f"The cuts of field '{field.name}' must rise from first to last.")
    return faults
