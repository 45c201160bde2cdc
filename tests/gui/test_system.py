import importlib
import os
import subprocess
import sys

import pytest
import shiboken6

from linkreview.gui import app, system
from linkreview.gui.application import MOST_QT_CLASSES
from linkreview.gui.pages import PAGES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems bring all that Qt needs")


def test_a_missing_library_gives_the_line_that_installs_it(monkeypatch, capsys):
    monkeypatch.setitem(system.QT_LIBRARIES, "libabsent.so.9", "libabsent9")
    monkeypatch.setattr(system.shutil, "which", lambda program: None)
    assert app.main() == 2
    assert "sudo apt-get install -y libabsent9\n" in capsys.readouterr().err


@pytest.mark.parametrize("platform", ["xcb", "no-such-platform"])
def test_with_no_screen_it_says_so_instead_of_aborting(platform):
    if system.missing_libraries(x11=True):
        pytest.skip("the X11 libraries are not installed")
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    environment["QT_QPA_PLATFORM"] = platform
    done = subprocess.run([sys.executable, "-m", "linkreview"], env=environment, capture_output=True, text=True)
    assert done.returncode == 2 and system.NO_SCREEN in done.stderr


def test_the_window_can_show_before_anything_heavy_is_imported():
    script = "import sys, linkreview.gui.application; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "numba", "pyqtgraph", "pyarrow", "pandas", "scipy"} & set(imported)


def test_there_is_room_for_every_class_that_the_pages_define(qapp):
    for name in PAGES:
        importlib.import_module(f"linkreview.gui.{name}.page")
    found, waiting = set(), [shiboken6.Object]
    while waiting:
        fresh = set(waiting.pop().__subclasses__()) - found
        found |= fresh
        waiting += fresh
    assert 500 < len(found) < MOST_QT_CLASSES
