# PyInstaller's recipe for the self-contained app. build.py runs it, after writing the files that it takes from WORK.
import sys
from importlib.metadata import version
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

ROOT = Path(SPECPATH).parent
WORK = Path(workpath).parent
WINDOWS, MACOS = sys.platform == "win32", sys.platform == "darwin"

# These find their parts by name or read files of their own, which PyInstaller cannot see.
BY_NAME = ["linkreview", "anyascii", "chardet", "clevercsv", "nicknames", "phonenumbers", "pyreadstat"]
# Optional imports of the libraries, and the extras that are for installs with Python.
LEFT_OUT = ["distributed", "dask", "matplotlib", "IPython", "tkinter", "pytest", "mypy", "openpyxl", "setuptools"]
LEFT_OUT += ["onnx", "onnxruntime", "tokenizers", "huggingface_hub", "readline", "yaml", "tqdm"]
LEFT_OUT += ["pyqtgraph.opengl", "pyqtgraph.examples", "PySide6.QtNetwork", "pyarrow.flight", "pyarrow._flight"]
WITH_KERNELS = [
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    for path in (ROOT / "linkreview").rglob("*.py")
    if b"linkreview.core.kernels" in path.read_bytes()
]

analysis = Analysis(
    [str(ROOT / "installer" / "launch.py")],
    pathex=[str(ROOT)],
    hiddenimports=[module for package in BY_NAME for module in collect_submodules(package)],
    datas=[
        (str(ROOT / "resources"), "linkreview/resources"),
        (str(ROOT / "docs"), "linkreview/resources/docs"),
        (str(WORK / "THIRD-PARTY-LICENCES.txt"), "."),
        *copy_metadata("linkreview"),
        *copy_metadata("nicknames"),
        *(item for package in BY_NAME[1:] for item in collect_data_files(package)),
    ],
    excludes=LEFT_OUT,
    # Unless a kernel is imported from a real file, numba compiles it again for each folder that the app is started in.
    module_collection_mode=dict.fromkeys(WITH_KERNELS, "py"),
)
# Headers and test data, and the record of the folder that it was built in.
analysis.datas = [
    entry for entry in analysis.datas if not {"include", "tests", "direct_url.json"} & set(Path(entry[0]).parts)
]


def without(binaries, unwanted):
    """Less those with one of these words in their names, and less the libraries that only they needed."""
    dropped = [entry for entry in binaries if any(word in entry[0] for word in unwanted)]
    suspects = imported_by(dropped)
    kept = [entry for entry in binaries if entry not in dropped]
    orphans = suspects - imported_by(entry for entry in kept if Path(entry[0]).name not in suspects)
    return [entry for entry in kept if Path(entry[0]).name not in orphans]


def imported_by(binaries):
    return {name for _, source, kind in binaries if kind != "SYMLINK" for name, _ in get_imports(source)}


if sys.platform == "linux":
    # Never used: Qt's GTK look, which brings in the whole of GTK, its kiosk screens, and Arrow's network service.
    UNUSED = ["qgtk3", "eglfs", "EglF", "_flight"]
    analysis.binaries = without(analysis.binaries, UNUSED)
    analysis.datas = [entry for entry in analysis.datas if not any(word in entry[0] for word in UNUSED)]
archive = PYZ(analysis.pure)


def program(name, console):
    return EXE(
        archive,
        analysis.scripts,
        name=name,
        console=console,
        exclude_binaries=True,
        upx=False,
        icon=str(WORK / "linkreview.ico") if WINDOWS else None,
        version=str(WORK / "version.txt") if WINDOWS else None,
    )


# On Windows a program has a console or it has none, so commands and shortcuts each get their own.
programs = [program("linkreview", console=not MACOS)]
if WINDOWS:
    programs.append(program("linkreview-window", console=False))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="linkreview", upx=False)

if MACOS:
    BUNDLE(
        folder,
        name="linkreview.app",
        icon=str(WORK / "linkreview.icns"),
        bundle_identifier="app.linkreview",
        version=version("linkreview"),
        info_plist={
            "NSHighResolutionCapable": True,
            "CFBundleDocumentTypes": [
                {"CFBundleTypeName": kind, "CFBundleTypeExtensions": [extension], "CFBundleTypeRole": "Editor"}
                for extension, kind in (("linkreview", "linkreview project"), ("linkbatch", "linkreview batch"))
            ],
        },
    )
