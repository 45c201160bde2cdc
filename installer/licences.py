"""The licences of everything that the self-contained app carries."""

import builtins
import platform
import re
from importlib.metadata import Distribution, distribution

from packaging.requirements import Requirement

PREFACE = """linkreview is distributed with the following software.

Qt and PySide6 are used under the GNU LGPL version 3, whose text is at https://www.gnu.org/licenses/lgpl-3.0.txt.
They are unchanged shared libraries in the app's folder, which you may replace. Their source is at
https://download.qt.io/official_releases/. On Linux the app also carries unchanged system libraries of the
distribution that it was built on, under the licences which that distribution gives."""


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


def third_party_licences() -> str:
    packages = [*dependencies("linkreview", {}).values(), distribution("pyinstaller")]
    builtins.license.MAXLINES = 10**6  # so that its repr is the whole text
    sections = {f"Python {platform.python_version()}": repr(builtins.license)}
    sections |= {f"{package.name} {package.version}": licence(package) for package in packages}
    rule = "=" * 100
    return "\n\n".join([PREFACE, *(f"{rule}\n{title}\n{rule}\n\n{text.strip()}" for title, text in sections.items())])
