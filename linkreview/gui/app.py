"""Starting the window. Nothing of Qt is imported until the system is known to be able to load it."""

import sys
from pathlib import Path

from linkreview.gui.system import obstacle


def main(project: Path | None = None, demo: bool = False) -> int:
    """Show the window on a project, a batch or the demo, and return the exit code once it is closed."""
    if message := obstacle():
        print(message, file=sys.stderr)
        return 2
    from linkreview.gui.application import Application

    application = Application()
    application.show_window(project, demo)
    return application.exec()
