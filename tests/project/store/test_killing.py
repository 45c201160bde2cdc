import os
import re
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the check forks")
@pytest.mark.parametrize("options", [[], ["--encrypted"]])
def test_killing_the_process_loses_no_acknowledged_decision(options):
    command = [sys.executable, "-m", "tests.benchmarks", "killing", "--kills", "5", *options]
    output = subprocess.check_output(command, text=True, cwd=Path(__file__).parents[3])
    assert int(re.search(r"(\d+) decisions acknowledged", output)[1]) >= 1
    assert "lost: 0; damaged: 0" in output
