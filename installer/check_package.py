"""Install linkreview in a new environment outside the checkout, and try it there.

uv run python installer/check_package.py dist/linkreview-VERSION-py3-none-any.whl
uv run python installer/check_package.py git+file://$PWD --python 3.13
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from smoke_test import smoke_test


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("package", help="a wheel or a git URL")
    parser.add_argument("--python", default=sys.executable, help="a version or a path")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as environment:
        subprocess.run(["uv", "venv", "--quiet", "--python", options.python, environment], check=True)
        subprocess.run(["uv", "pip", "install", "--quiet", "--python", environment, options.package], check=True)
        smoke_test(Path(environment, "Scripts/linkreview.exe" if sys.platform == "win32" else "bin/linkreview"))


if __name__ == "__main__":
    main()
