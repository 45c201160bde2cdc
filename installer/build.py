"""Build the self-contained app and this system's installers into dist/.

uv run --group installer python installer/build.py
"""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tarfile
from importlib.metadata import metadata
from pathlib import Path
from string import Template

from licences import third_party_licences
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from linkreview.core.resources import resource

HERE = Path(__file__).resolve().parent
VERSION, SUMMARY = metadata("linkreview")["Version"], metadata("linkreview")["Summary"]
ICON = resource("icons", "linkreview.svg")
FROZEN = "frozen"
LICENCES = "THIRD-PARTY-LICENCES.txt"


def run(*command: str | Path) -> None:
    subprocess.run(list(map(str, command)), check=True)


def fill_in(template: Path, target: Path, **values: object) -> None:
    text = Template(template.read_text(encoding="utf-8")).substitute(values, version=VERSION, summary=SUMMARY)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(text, encoding="utf-8")


def draw_icon(path: Path, size: int) -> None:
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(size, size))
    if not reader.read().save(str(path)):
        sys.exit(f"{path} could not be written.")


def freeze(work: Path) -> None:
    """Run PyInstaller."""
    draw_icon(work / "linkreview.ico", 256)
    draw_icon(work / "linkreview.icns", 512)
    numbers = (*map(int, VERSION.split(".")[:3]), 0)
    fill_in(HERE / "windows" / "version.txt", work / "version.txt", numbers=numbers)
    (work / LICENCES).write_text(third_party_licences(), encoding="utf-8")
    frozen = work / FROZEN
    run(sys.executable, "-m", "PyInstaller", HERE / "linkreview.spec", "--workpath", work, "--distpath", frozen)
    shutil.copy(work / LICENCES, frozen / "linkreview")


def owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    # TarInfo.replace would do this, but Debian 12's Python 3.11.2 lacks it.
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = "root"
    return entry


def package_for_linux(frozen: Path, work: Path, output: Path) -> None:
    app = frozen / "linkreview"
    for file in (ICON, *(HERE / "linux" / name for name in ("linkreview.desktop", "linkreview.xml", "add-to-menu.sh"))):
        shutil.copy(file, app)
    with tarfile.open(
        output / f"linkreview-{VERSION}-linux-{platform.machine()}.tar.gz", "w:gz", compresslevel=6
    ) as tar:
        tar.add(app, "linkreview", filter=owned_by_root)
    if not shutil.which("dpkg-deb"):
        print("There is no dpkg-deb here, so no .deb was made.")
        return

    root = work / "deb"
    shutil.copytree(app, root / "opt" / "linkreview", symlinks=True, copy_function=os.link)
    for name, folder in (
        ("linkreview", "usr/bin"),
        ("linkreview.desktop", "usr/share/applications"),
        ("linkreview.xml", "usr/share/mime/packages"),
        ("linkreview.svg", "usr/share/icons/hicolor/scalable/apps"),
        (LICENCES, "usr/share/doc/linkreview"),
    ):
        (root / folder).mkdir(parents=True)
        (root / folder / name).symlink_to(f"/opt/linkreview/{name}")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    kilobytes = sum(path.lstat().st_size for path in app.rglob("*")) // 1024
    details = {"architecture": architecture, "kilobytes": kilobytes, "glibc": platform.libc_ver()[1]}
    fill_in(HERE / "linux" / "control", root / "DEBIAN" / "control", **details)
    run("dpkg-deb", "--root-owner-group", "-Zgzip", "-z6", "--build", root, output)


def package_for_windows(frozen: Path, work: Path, output: Path) -> None:
    usual = Path(os.environ.get("PROGRAMFILES(X86)", ""), "NSIS")
    compiler = shutil.which("makensis") or shutil.which("makensis", path=usual)
    if not compiler:
        sys.exit("NSIS 3 was not found. Install it, or put the folder of makensis on the PATH.")
    setup = output / f"linkreview-{VERSION}-windows-setup.exe"
    values = {
        "VERSION": VERSION,
        "FROZEN": frozen / "linkreview" / "*",
        "ICON": work / "linkreview.ico",
        "OUTPUT": setup,
    }
    # NSIS for Windows makes only 32-bit installers, and a 64-bit Wine runs only 64-bit ones.
    target = "x86-unicode" if sys.platform == "win32" else "amd64-unicode"
    definitions = (f"-D{name}={value}" for name, value in values.items())
    run(compiler, "-V2", f"-XTarget {target}", *definitions, HERE / "windows" / "linkreview.nsi")


def package_for_macos(frozen: Path, work: Path, output: Path) -> None:
    volume = work / "dmg"
    volume.mkdir()
    run("ditto", frozen / "linkreview.app", volume / "linkreview.app")  # keeps the signature whole
    shutil.copy(work / LICENCES, volume)
    (volume / "Applications").symlink_to("/Applications")
    image = output / f"linkreview-{VERSION}-macos-{platform.machine()}.dmg"
    run("hdiutil", "create", "-volname", "linkreview", "-srcfolder", volume, "-ov", "-format", "UDZO", image)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=HERE.parent / "dist")
    parser.add_argument("--only", choices=("freeze", "package"), help="one of the two steps")
    parser.add_argument("--system", default=sys.platform, help="what the app was frozen on, if not on this system")
    args = parser.parse_args()
    output, work = args.output.resolve(), HERE.parent / "build" / "installer"
    os.umask(0o022)  # every user must be able to read an installed copy
    if args.only != "package":
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
        freeze(work)
    if args.only != "freeze":
        output.mkdir(parents=True, exist_ok=True)
        package = {"win32": package_for_windows, "darwin": package_for_macos}.get(args.system, package_for_linux)
        package(work / FROZEN, work, output)
        print(f"The installers are in {output}.")


if __name__ == "__main__":
    main()
