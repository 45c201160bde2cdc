"""What the window remembers on this computer, whatever the project. LINKREVIEW_HOME moves all of it to one folder."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings

_MOST_RECENT = 10


def preferences() -> QSettings:
    if home := os.environ.get("LINKREVIEW_HOME"):
        return QSettings(str(Path(home, "preferences.ini")), QSettings.Format.IniFormat)
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "linkreview", "linkreview")


def projects_folder() -> Path:
    """Where a project is kept until it is given a name. Not under Documents, which is often copied to a cloud."""
    return Path(os.environ.get("LINKREVIEW_HOME") or Path.home(), "linkreview projects").absolute()


def chosen_theme() -> str:
    return os.environ.get("LINKREVIEW_THEME") or str(preferences().value("theme", "system"))


def recent_projects() -> list[Path]:
    """The latest first."""
    return [Path(line) for line in str(preferences().value("recent", "")).splitlines()]


def set_recent_projects(paths: list[Path]) -> None:
    preferences().setValue("recent", "\n".join(map(str, list(dict.fromkeys(paths))[:_MOST_RECENT])))
