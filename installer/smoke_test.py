"""Try an installed linkreview from an empty folder: python installer/smoke_test.py PATH_TO_PROGRAM

Needs only the standard library. Every file format is written and read, since each loads its library on demand.
"""

import csv
import itertools
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

GIVEN = ("Ann", "Björn", "Chloé", "David", "Emeka", "Fatima", "George", "Hannah", "Imran", "Julia")
FAMILY = ("Müller", "Smith", "Okafor", "Nowak", "O'Brien", "Patel", "Rossi", "Taylor")


def write_people(path: Path, prefix: str, encoding: str, separator: str) -> None:
    with path.open("w", encoding=encoding, newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(["id", "first_name", "last_name", "birth_date"])
        for n, (given, family) in enumerate(itertools.product(GIVEN, FAMILY)):
            writer.writerow(
                [f"{prefix}{n}", given, family, f"{1930 + n * 37 % 80}-{n % 12 + 1:02}-{n * 5 % 28 + 1:02}"]
            )


def check_licences(program: Path) -> None:
    folder = program.resolve().parent
    texts = next((folder.parent if sys.platform == "darwin" else folder).rglob("THIRD-PARTY-LICENCES.txt")).read_bytes()
    for words in ("GNU LESSER GENERAL PUBLIC LICENSE", "END OF TERMS", "PYTHON SOFTWARE FOUNDATION LICENSE", "ZETETIC"):
        if words.encode() not in texts:
            sys.exit(f"The licences lack the text that says '{words}'.")


def smoke_test(program: Path) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(arguments: str) -> None:
            print(f"linkreview {arguments}", flush=True)
            environment = {"QT_QPA_PLATFORM": "offscreen", **os.environ, "NUMBA_CACHE_DIR": str(folder / "kernels")}
            environment["LINKREVIEW_PASSPHRASE"] = "four odd little words"
            done = subprocess.run(
                [program, *arguments.split()], cwd=folder, env=environment, capture_output=True, timeout=600
            )
            if done.returncode:
                sys.exit(f"It exited with {done.returncode}:\n{done.stderr.decode(errors='replace')[-3000:]}")

        run("check")
        if not any((folder / "kernels").rglob("*.nbi")):
            sys.exit("The compiled kernels were not kept where they belong, so every start would be slow.")
        write_people(folder / "a.csv", "a", "utf-8", ",")
        write_people(folder / "b.csv", "b", "utf-16", ";")
        run("link a.csv b.csv --id id -o links.csv --project job.linkreview --encrypt")
        with (folder / "links.csv").open(encoding="utf-8-sig", newline="") as file:
            links = {(row["id_a"], row["id_b"]) for row in csv.DictReader(file)}
        if links != {(f"a{n}", f"b{n}") for n in range(len(GIVEN) * len(FAMILY))}:
            sys.exit("A file was not linked to its own copy.")
        for kind in ("xlsx", "parquet", "dta", "sav"):
            run(f"export job.linkreview --include-unreviewed -o links.{kind}")
            run(f"link a.csv b.csv --id id -o again.csv --truth links.{kind} --summary {kind}.json")
            if json.loads((folder / f"{kind}.json").read_bytes())["blocks"]["pairs_completeness_source"] != "truth":
                sys.exit(f"links.{kind} was not read back.")
        run("report job.linkreview -o report.html")
    print("It works.")


if __name__ == "__main__":
    # Only an app bundles other people's libraries. A wheel, which check_package.py tries, holds none.
    check_licences(Path(sys.argv[1]))
    smoke_test(Path(sys.argv[1]).absolute())
