import subprocess
import sys

# In a process of its own, where no other test has called a kernel.
CHECK = """
import importlib, pkgutil, sys
from pathlib import Path
from numba.core.dispatcher import Dispatcher
from linkreview.engine.blocks import curves
from linkreview.cli import execute
from linkreview.core import warmup
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from tests.project.made import say

assert execute(["warm-up"]) == 0 and warmup.is_warm()
kernels = set()
for name in ("compare", "model", "blocks", "posterior"):
    package = importlib.import_module("linkreview.engine." + name)
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        kernels |= {one for one in vars(importlib.import_module(module.name)).values() if isinstance(one, Dispatcher)}
inner = {name for one in kernels for name in one.py_func.__code__.co_names}
missed = [one.__name__ for one in kernels if not one.signatures and one.__name__ not in inner]
assert len(kernels) > 10 and not missed, f"the warm-up does not reach {missed}"

compiled = {one: len(one.signatures) for one in kernels}
with Linkage.open(Path(sys.argv[1])) as linkage:
    curves(linkage.fit)
    say(linkage, linkage.fit.a[0], linkage.fit.b[0], "accept")
    linkage.run(again=Stage.SAMPLE)
    linkage.run(again=Stage.FIT)
again = [one.__name__ for one in kernels if len(one.signatures) > compiled[one]]
assert not again, f"a saved project compiles {again} for other types"
"""


def test_after_the_warm_up_nothing_is_left_to_compile(here, pytestconfig):
    command = [sys.executable, "-c", CHECK, here / "job.linkreview"]
    done = subprocess.run(command, cwd=pytestconfig.rootpath, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
