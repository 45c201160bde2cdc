import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

WITH_NOWHERE_TO_WRITE = """
import os, pathlib, sys
import numba
from linkreview.core import kernels
from linkreview.core.kernels import kernel

numba.njit(lambda: 1)()  # loads the compiler, which the ordinary user may be unable to read
if os.getuid() == 0:  # modes mean nothing to root
    os.setuid(65534)
if sys.argv[1] == "taken":
    folder = kernels._private_folder()
    folder.chmod(0o777)


@kernel
def twice(number):
    return 2 * number


print(twice(21), twice.stats.cache_path and pathlib.Path(twice.stats.cache_path).parent.name.rstrip("0123456789"))
"""


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes")
@pytest.mark.parametrize(("folder", "cache"), [("free", "linkreview-kernels-"), ("taken", "None")])
def test_a_read_only_install_and_home_cache_in_a_private_folder_or_not_at_all(folder, cache):
    with tempfile.TemporaryDirectory(dir="/tmp") as home, tempfile.TemporaryDirectory(dir="/tmp") as shared:
        Path(home, "program.py").write_text(WITH_NOWHERE_TO_WRITE)
        Path(home).chmod(0o555)
        Path(shared).chmod(0o1777)
        places = {"HOME": home, "XDG_CACHE_HOME": home, "TMPDIR": shared, "NUMBA_CACHE_DIR": ""}
        said = subprocess.check_output(
            [sys.executable, f"{home}/program.py", folder], env=os.environ | places, text=True
        )
    assert said.split() == ["42", cache]
