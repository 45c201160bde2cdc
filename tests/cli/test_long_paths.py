import os
import shutil
from pathlib import Path


def test_a_whole_job_in_a_folder_whose_path_is_over_260_characters(run, here, monkeypatch):
    # Windows allows such a path only with this prefix, unless an administrator has lifted the limit.
    folder = Path("\\\\?\\" * (os.name == "nt") + str(here.joinpath(*["recensement général " + "x" * 60] * 4)))
    folder.mkdir(parents=True)
    try:
        os.path.realpath(folder)
    except OSError:  # Wine 8 cannot resolve so long a path
        monkeypatch.setattr(os.path, "realpath", lambda path, strict=False: os.fspath(path))
    try:
        a, b = (shutil.copy(here / name, folder) for name in ("a.csv", "b.csv"))
        project, links = folder / "job.linkreview", folder / "links.csv"
        run(f"link '{a}' '{b}' -o '{links}' --project '{project}'")
        assert links.read_bytes() == (here / "first.csv").read_bytes()
        for kind in "xlsx", "parquet", "dta", "sav":
            run(f"export '{project}' -o '{links.with_suffix('.' + kind)}'")
            assert links.with_suffix(f".{kind}").stat().st_size > 1000
    finally:
        shutil.rmtree(folder)
