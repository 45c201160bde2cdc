"""However the same people are saved, the links are the same."""

import unicodedata
from datetime import date

import pandas as pd
import pyreadstat
import pytest

from linkreview.cli import execute
from linkreview.core.settings import read_settings
from linkreview.example import Recipe, generate


@pytest.fixture(scope="module")
def people():
    """The surnames are accented, and `occupation` is a number."""
    example = generate(Recipe(size_a=250, size_b=200, language="german", noise=0.5))
    codes = {
        name: str(100 + n)
        for n, name in enumerate(sorted({*example.a["occupation"].values, *example.b["occupation"].values}))
    }
    frames = [pd.DataFrame({name: c.cells() for name, c in table.columns.items()}) for table in (example.a, example.b)]
    for frame in frames:
        frame.replace(r"[^\x00-\xff]", "s", regex=True, inplace=True)  # so that Windows-1252 can hold it
        frame["occupation"] = frame["occupation"].map(codes | {"": ""})
        dates = pd.to_datetime(frame["birth_date"], format="%Y-%m-%d", errors="coerce")
        frame["birth_date"] = frame["birth_date"].where(dates.notna() & (dates > "1935"), "")
    assert frames[1]["last_name"].str.contains("ü").any()
    return frames


def links(folder, a, b, *options):
    assert execute(["link", str(a), str(b), "-o", str(folder / "links.csv"), *map(str, options)]) == 0
    return pd.read_csv(folder / "links.csv", dtype=str, keep_default_na=False)


def saved(frame, path):
    frame.to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def clean(people, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    a, b = (saved(frame, folder / f"{side}.csv") for side, frame in zip("ab", people, strict=True))
    found = links(folder, a, b)
    assert len(found) > 170
    return a, found


def typed(frame):
    born = [date.fromisoformat(text) if text else None for text in frame["birth_date"]]
    return frame.assign(occupation=pd.to_numeric(frame["occupation"]).astype(float), birth_date=born)


def dated(frame, form):
    return frame.assign(birth_date=[text and date.fromisoformat(text).strftime(form) for text in frame["birth_date"]])


def untidy(frame, path):
    lines = frame.to_csv(index=False, lineterminator=",\n").splitlines(keepends=True)
    path.write_text("".join(["Survey\n\n", *lines[:9], "\n", *lines[9:], "Total: 200\n"]), encoding="utf-8")


def respelt(frame, path):
    saved(frame.assign(last_name=[unicodedata.normalize("NFD", name.upper()) for name in frame["last_name"]]), path)


SAVINGS = {
    "windows.csv": lambda frame, path: dated(frame, "%d.%m.%y").to_csv(path, index=False, sep=";", encoding="cp1252"),
    "unicode.txt": lambda frame, path: dated(frame, "%m/%d/%Y").to_csv(path, index=False, sep="\t", encoding="utf-16"),
    "packed.csv.gz": saved,
    "untidy.csv": untidy,
    "respelt.csv": respelt,
    "from_r.csv": lambda frame, path: saved(frame.replace({"occupation": {"": "NA"}, "birth_date": {"": "NA"}}), path),
    "b.xlsx": lambda frame, path: typed(frame).to_excel(path, index=False),
    "b.parquet": lambda frame, path: typed(frame).to_parquet(path),
    "b.sav": lambda frame, path: pyreadstat.write_sav(typed(frame), path),
    "b.dta": lambda frame, path: pyreadstat.write_dta(typed(frame), path),
}


@pytest.mark.parametrize("name", SAVINGS)
def test_another_saving_of_one_file(people, clean, tmp_path, name):
    SAVINGS[name](people[1], tmp_path / name)
    a, expected = clean
    columns = ["id_a", "id_b", "status"]
    assert links(tmp_path, a, tmp_path / name)[columns].equals(expected[columns])


def test_awkward_ids_column_names_and_surnames(people, tmp_path):
    ids = ["007", "07", "7", "1E5", "9007199254740993", "=1+1"]
    a = people[0].head(60).copy()
    a.loc[:5, "id"] = ids
    a.loc[:5, "last_name"] = ["Null", "NULL", "Na", "NA", "None", "Nan"]
    a = a.rename(columns={"sex": "by", "address": "a b", "postcode": "select", "occupation": "id_a"})
    paths = saved(a, tmp_path / "a.csv"), saved(a[::-1], tmp_path / "b.csv")
    found = links(tmp_path, *paths, "--id", "id", "--save-settings", tmp_path / "used.toml")
    assert found["id_a"].tolist()[:6] == [*ids[:5], "'=1+1"]
    assert found["id_a"].equals(found["id_b"])
    assert not next(f for f in read_settings(tmp_path / "used.toml").fields if f.name == "last_name").missing
