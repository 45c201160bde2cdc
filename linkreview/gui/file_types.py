"""Which files the pages offer to open."""

from linkreview.engine.records.readers import EXTENSIONS

_SUFFIXES = (".txt", ".dat", ".gz", *(suffix for suffixes in EXTENSIONS.values() for suffix in suffixes))
TABLE_FILES = f"Tables ({' '.join(f'*{suffix}' for suffix in _SUFFIXES)});;All files (*)"
SETTINGS_FILES = "Settings (*.toml)"
