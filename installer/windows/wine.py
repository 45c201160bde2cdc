"""Try the Windows version on Debian 12, under Wine: uv run python installer/windows/wine.py COMMAND

    test [ARGUMENTS]      run pytest
    python ARGUMENTS      run the Windows Python, as in `python -m linkreview demo`
    build                 build the Windows installer into dist/
    run PROGRAM.exe ...   run a Windows program, such as that installer

The first use makes a Windows Python in build/wine. It needs micromamba, and these packages of Debian:
wine wine64 fonts-wine gcc-mingw-w64-x86-64-win32 binutils nsis
"""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from select import select

PROJECT = Path(__file__).resolve().parents[2]
HOME = PROJECT / "build" / "wine"
PYTHON, PREFIX = HOME / "python", HOME / "prefix"
PACKAGES = PYTHON / "Lib" / "site-packages"
SYSTEM = PREFIX / "drive_c" / "windows" / "system32"
NEEDED = ("wine", "x86_64-w64-mingw32-gcc", "objdump", "micromamba", "uv")

# Wheels written in Rust take their random numbers from a library of Windows 10 that Wine 8 lacks.
RANDOM_BYTES = """
__declspec(dllimport) unsigned char SystemFunction036(void *bytes, unsigned long count);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
"""
# Qt links to two more such libraries, whose results linkreview never needs.
EMPTY_LIBRARIES = {"icuuc.dll": "Qt6Core.dll", "mscms.dll": "plugins/platforms/qwindows.dll"}


def as_windows(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def environment() -> dict[str, str]:
    # Wine hides the variables of Qt from its programs, unless their names begin with WINE.
    for_qt = {f"WINE{name}": value for name, value in os.environ.items() if name.startswith("QT_")}
    return {
        "WINEDEBUG": "-all",
        **os.environ,
        **for_qt,
        "LC_ALL": "C.UTF-8",
        "WINEPREFIX": str(PREFIX),
        "WINEPATH": ";".join(map(as_windows, (PYTHON, PYTHON / "Library" / "bin"))),
        # numpy needs more of the C runtime than Wine 8 has, so Microsoft's own, which conda-forge ships, comes first.
        "WINEDLLOVERRIDES": "ucrtbase,mscms=n,b;mscoree,mshtml,winedbg.exe=",
    }


def wine(*command: str | Path) -> int:
    """Microsoft's C runtime takes nothing but pipes for its standard streams here, so they are relayed."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    process = subprocess.Popen(["wine", *command], env=environment(), bufsize=0, **pipes)
    process.stdin.close()
    # Wine's own services inherit the pipe and outlive the program, so its end cannot be waited for.
    while (ready := select([process.stdout], [], [], 0.2)[0]) or process.poll() is None:
        if ready and not os.write(sys.stdout.fileno(), process.stdout.read(1 << 16)):
            break
    return process.wait()


def host(*command: str | Path, given: str | None = None) -> str:
    return subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=True, cwd=PROJECT).stdout


def set_up() -> None:
    """Does nothing unless the locked dependencies have changed."""
    if missing := [program for program in NEEDED if not shutil.which(program)]:
        sys.exit(f"Install {', '.join(missing)} first.\n\n{__doc__}")
    # A Dask cluster never starts under Wine, and its test skips without the package.
    left_out = "--no-emit-project", "--no-emit-package", "distributed"
    wanted = host("uv", "export", "--quiet", "--frozen", "--no-hashes", "--group", "installer", *left_out)
    wanted += f"# linkreview {version('linkreview')}\n"
    installed = HOME / "requirements.txt"
    if installed.exists() and installed.read_text() == wanted:
        return
    shutil.rmtree(HOME, ignore_errors=True)
    HOME.mkdir(parents=True)
    conda = "--quiet", "--yes", "--platform", "win-64", "--channel", "conda-forge"
    host("micromamba", "create", *conda, "--prefix", PYTHON, "python=3.11")
    install = "uv", "pip", "install", "--quiet", "--no-config", "--no-deps", "--target", PACKAGES
    host(*install, "--python-platform", "windows", "--python-version", "3.11", "-r", "-", given=wanted)
    # The pointer to the checkout is rewritten below. As a hard link, it would take .venv's and uv's cache's with it.
    host(*install, "--link-mode", "copy", "--editable", PROJECT)
    for pointer in PACKAGES.glob("*linkreview.pth"):
        pointer.write_text(as_windows(PROJECT))
    wine("winecfg", "-v", "win10")
    shutil.copy(PYTHON / "ucrtbase.dll", SYSTEM)  # for the frozen app
    for font in Path("/usr/share/wine/fonts").glob("tahoma*.ttf"):
        shutil.copy(font, SYSTEM.parent / "Fonts")
    compile_library("bcryptprimitives.dll", RANDOM_BYTES)
    for library, user in EMPTY_LIBRARIES.items():
        names = functions_taken(PACKAGES / "PySide6" / user, library)
        compile_library(library, "".join(f"__declspec(dllexport) long long {n}() {{ return 0; }}\n" for n in names))
    installed.write_text(wanted)


def functions_taken(program: Path, library: str) -> Iterable[str]:
    sections = host("objdump", "--private-headers", program).split("\n\n")
    (section,) = (each for each in sections if f"dll name: {library}" in each.lower())
    return re.findall(r"^\t[0-9a-f]+\t.*?(\w+)$", section, re.MULTILINE)


def compile_library(name: str, source: str) -> None:
    host("x86_64-w64-mingw32-gcc", "-shared", "-o", SYSTEM / name, "-x", "c", "-", "-ladvapi32", given=source)


def build() -> int:
    """The app is frozen under Wine. Debian's own NSIS packs it, since the one for Windows is a 32-bit program."""
    script = PROJECT / "installer" / "build.py"
    if failed := wine(PYTHON / "python.exe", as_windows(script), "--only", "freeze"):
        return failed
    return subprocess.call([sys.executable, script, "--only", "package", "--system", "win32"])


def main(command: str = "", *arguments: str) -> int | str | None:
    if command not in ("test", "python", "build", "run"):
        return __doc__
    set_up()
    if command == "build":
        return build()
    programs = {"test": [PYTHON / "python.exe", "-m", "pytest"], "python": [PYTHON / "python.exe"], "run": []}
    return wine(*programs[command], *arguments)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
