"""The licences of everything that the self-contained app carries."""

import platform
import re
import sys
import sysconfig
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

PREFACE = """linkreview is distributed with the following software.

Qt and PySide6 are used under the GNU LGPL version 3, which adds to the GNU GPL version 3; both are given below. They
are unchanged shared libraries in the app's folder, which you may replace. Their source is at
https://download.qt.io/official_releases/. On Linux the app also carries unchanged system libraries of the
distribution that it was built on, under the licences which that distribution gives."""
# The packages that carry these leave their licences out.
TEXTS = {
    "Qt and PySide6: the GNU LGPL": "LGPL-3.txt",
    "Qt and PySide6: the GNU GPL": "GPL-3.txt",
    "SQLCipher, within sqlcipher3": "SQLCipher.txt",
    "OpenSSL, within sqlcipher3": "Apache-2.0.txt",
}


def dependencies(name: str, found: dict[str, Distribution]) -> dict[str, Distribution]:
    for requirement in map(Requirement, distribution(name).requires or ()):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            package = distribution(requirement.name)
            if package.name not in found:
                found[package.name] = package
                dependencies(package.name, found)
    return found


def licence(package: Distribution) -> str:
    details = package.metadata
    classifiers = [line for line in details.get_all("Classifier", []) if line.startswith("License")]
    files = [
        file.locate().read_text(encoding="utf-8", errors="replace")
        for file in package.files or ()
        if file.parts[0].endswith(".dist-info") and re.search("licen[cs]e|copying|notice", str(file), re.IGNORECASE)
    ]
    return "\n\n".join([details.get("License-Expression") or details.get("License") or "", *classifiers, *files])


def python_licence() -> str:
    folders = sysconfig.get_path("stdlib"), sys.base_prefix
    found = [file for folder in folders for file in sorted(Path(folder).glob("LICENSE*")) if file.is_file()]
    if not found:
        sys.exit("This Python does not come with its licence, which the app must carry. Build with another.")
    return found[0].read_text(encoding="utf-8")


def third_party_licences() -> str:
    packages = [*dependencies("linkreview", {}).values(), distribution("pyinstaller")]
    texts = Path(__file__).with_name("licence_texts")
    sections = {f"Python {platform.python_version()}": python_licence()}
    sections |= {title: (texts / name).read_text(encoding="utf-8") for title, name in TEXTS.items()}
    sections |= {f"{package.name} {package.version}": licence(package) for package in packages}
    rule = "=" * 100
    return "\n\n".join([PREFACE, *(f"{rule}\n{title}\n{rule}\n\n{text.strip()}" for title, text in sections.items())])
