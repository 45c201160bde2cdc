"""Small files as people type and save them, through the commands."""

import tomllib
from pathlib import Path

import pytest

from tests.project.made import read_links, read_rows

PEOPLE = ["Jürgen,Müller,1955-04-03", "Käthe,Groß,1961-12-25", "Zoë,Çelik,1970-07-14", "René,Roux,1988-01-30"]
IN_ORDER = {("1", "1"), ("2", "2"), ("3", "3"), ("4", "4")}


def table(heading="id,first,last,dob", rows=PEOPLE, ids="1234"):
    return "".join(f"{line}\n" for line in [heading, *(f"{id},{row}" for id, row in zip(ids, rows, strict=True))])


@pytest.fixture
def link(run):
    def link(a, b, options="", code=0):
        for name, text in ("a.csv", a), ("b.csv", b):
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        said = run(f"link a.csv b.csv -o links.csv --save-settings used.toml {options}", code).err
        return said if code else set(read_links(Path("links.csv")))

    return link


def kinds():
    return [field["kind"] for field in tomllib.loads(Path("used.toml").read_text("utf-8"))["fields"]]


@pytest.mark.parametrize(
    "saved",
    [
        table().encode().decode("cp1252"),
        table().encode().replace("Käthe,Groß".encode(), "Käthe,Groß".encode("cp1252")),
        "".join(f'"{line}"\n' for line in table().splitlines()),
        table().replace(",", " "),
        table().replace(",", "~"),
    ],
    ids=["garbled accents", "two encodings", "each line in one cell", "spaces", "tildes"],
)
def test_a_badly_saved_file_gives_the_same_links(link, saved):
    assert link(saved, table()) == IN_ORDER


@pytest.mark.parametrize(
    ("heading", "date"),
    [
        ("Lp.,Imię,Nazwisko,Data ur.", "{d}.{m}.{y} r."),
        ("N°,Prénom,Nom,Né(e) le", "{d}/{m}/{y}"),
        ("№,Имя,Фамилия,Дата рождения", "{d}.{m}.{y} г."),
        ("الرقم,الاسم الأول,اسم العائلة,تاريخ الميلاد", "{y}/{m}/{d}"),
        ("编号,名,姓,出生日期", "{y}年{m}月{d}日"),
    ],
)
def test_headings_and_dates_of_other_languages(link, heading, date):
    digits = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩") if "الرقم" in heading else {}
    rows = [row[:-10] + date.format(y=row[-10:-6], m=row[-5:-3], d=row[-2:]).translate(digits) for row in PEOPLE]
    assert link(table(heading, rows, "5678"), table()) == {(str(n + 4), str(n)) for n in range(1, 5)}
    assert kinds() == ["given_name", "family_name", "date"]


@pytest.mark.parametrize("heading", ['"Name, Vorname"', "Nom et prénom", "first and last name", "ФИО"])
def test_a_heading_that_names_both_names_is_a_whole_name(link, heading):
    assert link(table(f"id,{heading},dob", [row.replace(",", " ", 1) for row in PEOPLE]), table()) == IN_ORDER
    assert kinds() == ["given_name", "family_name", "date"]


def test_chinese_names_whole_and_in_two_columns(link):
    rows = [f"{name},{row[-10:]}" for name, row in zip(["王,伟", "李,娜", "张,秀英", "刘,洋"], PEOPLE, strict=True)]
    whole = table("编号,姓名,出生日期", [row.replace(",", "", 1) for row in rows])
    assert link(table("编号,姓,名,出生日期", rows), whole) == IN_ORDER
    assert kinds() == ["family_name", "given_name", "date"]


@pytest.mark.parametrize("words", ["MK", "男女", "ZY"])
def test_two_ways_of_writing_sex_never_disagree_on_every_woman(link, words):
    a, b = ([f"{row},{sexes[n % 2]}" for n, row in enumerate(PEOPLE)] for sexes in (words, "MF"))
    assert link(table("id,first,last,dob,sex", a), table("id,first,last,dob,sex", b)) == IN_ORDER


@pytest.mark.parametrize("heading", ["id", "person_id", "RecID"])
def test_a_faulty_id_is_not_silently_replaced_by_row_numbers(link, heading):
    said = link(table(f"{heading},first,last,dob", ids="7789"), table(), code=2)
    assert "the id '7' is in rows 1 and 2" in said


def test_one_id_option_serves_headings_of_either_case(link):
    assert link(table("ID,FIRST,LAST,DOB"), table(), "--id id") == IN_ORDER


def test_ids_keep_their_white_space_and_are_found_without_it(link, run):
    links = link(table(ids=["1 ", "  2", "3", "4"]), table(ids=[" 1", " 2", " 3", " 4"]), "--project p.linkreview")
    assert links == {("1 ", "1"), ("  2", "2"), ("3", "3"), ("4", "4")}
    Path("said.csv").write_text("id_a,id_b,decision\n1,1,accepted\n  2,2,reject\n")
    run("decide p.linkreview said.csv")
    run("export p.linkreview -o final.csv")
    assert read_links(Path("final.csv"))["1 ", "1"] == "accepted" and ("  2", "2") not in read_links(Path("final.csv"))


def test_a_delivery_may_rename_its_columns(link, run):
    link(table(), table(), "--project p.linkreview")
    Path("said.csv").write_text("id_a,id_b,decision\n1,1,accept\n2,2,accept\n")
    run("decide p.linkreview said.csv")
    Path("new.csv").write_text(table("ref,FIRST,surname,born").replace("Groß", "Klein"), "utf-8")
    assert "1 kept, 1 reopened" in run("update p.linkreview --b new.csv --id-b ref").out


def test_settings_that_name_no_column_are_not_passed_over(link, run):
    Path("s.toml").write_text('[a]\nhousehold = "home"')
    assert "no column 'home'" in link(table(), table(), "--settings s.toml", code=2)
    Path("s.toml").write_text('left_out = [{file = "a", column = "frist", why = ""}]')
    assert "'frist'" in run("link a.csv b.csv -o links.csv --settings s.toml").err


@pytest.mark.parametrize("copies", [1, 3])
def test_a_record_entered_again_in_a_tiny_file_is_a_duplicate(run, copies):
    Path("a.csv").write_text(table(rows=PEOPLE + PEOPLE[:1] * copies, ids=range(4 + copies)), "utf-8")
    run("duplicates a.csv -o clusters.csv")
    assert [row["cluster"] for row in read_rows(Path("clusters.csv"))] == ["0", "1", "2", "3"] + ["0"] * copies


def test_a_date_in_three_columns_with_a_short_year(link):
    rows = [f"{row[:-10]}{row[-2:]},{row[-5:-3]},{row[-8:-6]}" for row in PEOPLE]
    assert link(table("id,first,last,dob_d,dob_m,dob_y", rows), table()) == IN_ORDER
    assert kinds() == ["given_name", "family_name", "date"]


def test_a_filler_among_the_codes_of_a_small_file_is_flagged(link):
    rows = [f"{row},{area}" for row, area in zip(PEOPLE, ["99", "99", "99", "104"], strict=True)]
    link(*[table("id,first,last,dob,area", rows)] * 2)
    assert tomllib.loads(Path("used.toml").read_text("utf-8"))["fields"][-1]["missing"] == ["99"]


def test_ids_that_pandas_keeps_as_a_range_are_read(run):
    import pandas as pd

    Path("a.csv").write_text(table(), "utf-8")
    frame = pd.read_csv("a.csv", index_col="id").set_axis(pd.RangeIndex(101, 105, name="id"))
    frame.to_parquet("b.parquet")
    run("link a.csv b.parquet -o links.csv")
    assert set(read_links(Path("links.csv"))) == {(a, f"10{b}") for a, b in IN_ORDER}
