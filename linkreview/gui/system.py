"""What Linux must have before Qt can show a window. Qt itself just aborts when something is missing."""

import ctypes
import os
import shutil
import sys

# Each library with its Debian package.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
NO_SCREEN = (
    "There is no screen to show the window on. Start it from a desktop, or use `linkreview link`, which needs none."
)


def obstacle() -> str | None:
    """Why the window cannot open here and what to do about it, or None."""
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if missing := missing_libraries(x11=platform == "xcb"):
        return f"The window needs system libraries that are not installed. Install them with:\n\n    {_line(missing)}\n"
    return NO_SCREEN if platform == "xcb" and not os.environ.get("DISPLAY") else None


def missing_libraries(x11: bool) -> dict[str, str]:
    needed = QT_LIBRARIES | X11_LIBRARIES if x11 else QT_LIBRARIES
    return {library: package for library, package in needed.items() if not _loads(library)}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _line(missing: dict[str, str]) -> str:
    for manager in ("dnf", "zypper"):
        if shutil.which(manager):
            return f"sudo {manager} install " + " ".join(f"'{library}()(64bit)'" for library in missing)
    return "sudo apt-get update && sudo apt-get install -y " + " ".join(missing.values())
