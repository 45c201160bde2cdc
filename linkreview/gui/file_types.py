"""Which files the page offers and takes."""

from pathlib import Path

from PySide6.QtCore import QMimeData

from linkreview.engine.records.readers import EXTENSIONS
from linkreview.gui.projects import BATCH_SUFFIX, PROJECT_SUFFIX

_SUFFIXES = (".txt", ".dat", ".gz", *(suffix for suffixes in EXTENSIONS.values() for suffix in suffixes))
TABLE_FILES = f"Tables ({' '.join(f'*{suffix}' for suffix in _SUFFIXES)});;All files (*)"
SETTINGS_FILES = "Settings (*.toml)"


def dropped_files(dropped: QMimeData) -> list[Path]:
    """Projects are left for the window to open."""
    paths = [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]
    return [] if any(path.suffix.lower() in (PROJECT_SUFFIX, BATCH_SUFFIX) for path in paths) else paths
