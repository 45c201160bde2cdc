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


WITH_A_NAMED_TUPLE = """
from typing import NamedTuple
from linkreview.core.kernels import kernel

class NAME(NamedTuple):
    number: int

@kernel
def twice(given):
    return 2 * given.number

print(twice(NAME(21)))
"""


def test_an_earlier_versions_cache_may_name_a_class_that_has_gone(tmp_path):
    for name in ("Old", "Newer"):
        (tmp_path / "program.py").write_text(WITH_A_NAMED_TUPLE.replace("NAME", name))
        assert subprocess.check_output([sys.executable, "-B", "-c", "import program"], cwd=tmp_path).strip() == b"42"
