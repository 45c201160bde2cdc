import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.core.settings.files import Condition, Derived, FileSettings, Recode
from linkreview.engine.records.column_profiles import profile
from linkreview.engine.records.fingerprints import fingerprints
from linkreview.engine.records.id_pairs import read_pairs
from linkreview.engine.records.numbers import read_numbers
from linkreview.engine.records.prepare import prepare
from linkreview.engine.records.table import Column, Table

PEOPLE = Table.of(
    "a.csv",
    {
        "id": ["007", "07", "8", "9"],
        "home": ["1", "1", "2", "2"],
        "person": ["1", "2", "1", "2"],
        "name": ["Ann Marie Lee", "Bob  Lee", "Cy", ""],
        "sex": ["F", "m", "M", ""],
        "seen": ["13/01/1864", "29/07/1862", "1863", ""],
        "age": ["18", "20.5", "999", "30"],
    },
)
BY_ID = FileSettings(id=("id",))


def test_ids_of_one_column_of_two_and_of_none():
    assert prepare(PEOPLE, BY_ID).rows_of(["07", "7", "007"]).tolist() == [1, -1, 0]
    assert prepare(PEOPLE, FileSettings(id=("home", "person"))).ids.tolist() == ["1|1", "1|2", "2|1", "2|2"]
    assert prepare(PEOPLE, FileSettings(filter=(Condition("home", "is", ("2",)),))).ids.tolist() == ["3", "4"]


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("person", "the id '1' is in rows 1 and 3 .* 1 more id is repeated"),
        ("name", "empty in row 4"),
        ("x", "no column 'x'"),
    ],
)
def test_a_repeated_or_empty_id_is_named(column, message):
    with pytest.raises(InputError, match=message):
        prepare(PEOPLE, FileSettings(id=(column,)))


def test_recodes_change_only_what_is_compared():
    records = prepare(PEOPLE, FileSettings(recodes=(Recode("sex", {"M": "1", "F": "2"}),)))
    assert records.compared["sex"].cells().tolist() == ["2", "1", "1", ""]
    assert records.table["sex"].cells().tolist() == ["F", "m", "M", ""]


@pytest.mark.parametrize(
    ("derived", "expected"),
    [
        (Derived("new", "year", ("seen",)), ["1864", "1862", "1863", ""]),
        (Derived("new", "month", ("seen",)), ["1", "7", "", ""]),
        (Derived("new", "day", ("seen",)), ["13", "29", "", ""]),
        (Derived("new", "year_minus_age", ("seen", "age")), ["1846", "1842", "", ""]),
        (Derived("new", "year_minus_age", ("age",), year=1900), ["1882", "1880", "", "1870"]),
        (Derived("new", "join", ("sex", "home"), separator="-"), ["F-1", "m-1", "M-2", "2"]),
        (Derived("new", "split", ("name",), part=2), ["Marie", "Lee", "", ""]),
        (Derived("new", "split", ("name",), part=-1), ["Lee", "Lee", "Cy", ""]),
    ],
)
def test_derived_columns(derived, expected):
    assert prepare(PEOPLE, FileSettings(derived=(derived,))).table["new"].cells().tolist() == expected


@pytest.mark.parametrize(
    ("condition", "ids"),
    [
        (Condition("sex", "is", ("M",)), ["07", "8"]),
        (Condition("sex", "is_not", ("M", "F")), ["9"]),
        (Condition("name", "blank"), ["9"]),
        (Condition("seen", "filled"), ["007", "07", "8"]),
        (Condition("age", "at_most", ("20.5",)), ["007", "07"]),
        (Condition("seen", "at_least", ("1863-06-01",)), ["007", "8"]),
        (Condition("seen", "at_most", ("1863",)), ["07", "8"]),
    ],
)
def test_filters(condition, ids):
    assert prepare(PEOPLE, BY_ID.replace(filter=(condition,))).ids.tolist() == ids


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"filter": (Condition("sex", "is", ("X",)),)}, "No record of a.csv passes"),
        ({"filter": (Condition("age", "at_least", ("old",)),)}, "give one number"),
        ({"derived": (Derived("age", "year", ("seen",)),)}, "column of that name already"),
        ({"derived": (Derived("new", "year_minus_age", ("age",)),)}, "an age column and a year"),
        ({"recodes": (Recode("gender", {}),)}, "no column 'gender'"),
    ],
)
def test_faulty_preparation_is_explained(changes, message):
    with pytest.raises(InputError, match=message):
        prepare(PEOPLE, FileSettings(**changes))


def test_keys_follow_the_people_when_a_file_with_no_id_is_reordered():
    table = PEOPLE.take(np.array([0, 1, 2, 3, 1]))
    before, after = prepare(table, FileSettings()), prepare(table.take(np.array([3, 4, 0, 1, 2])), FileSettings())
    keys = before.keys(np.arange(5))
    assert after.rows_of_keys([*keys, "junk", keys[0] + "-2"]).tolist() == [2, 1, 4, 0, 3, -1, -1]


def test_identical_records_with_no_id_are_numbered_in_order():
    cells = np.random.default_rng(0).integers(40, size=100).astype(str).tolist()
    records = prepare(Table.of("a", {"x": cells}), FileSettings())
    numbers = [int(key.partition("-")[2] or 1) for key in records.keys(np.arange(100))]
    assert numbers == [cells[: row + 1].count(cell) for row, cell in enumerate(cells)]


def test_fingerprints_tell_records_apart_and_never_change():
    table = Table.of("a", {"x": ["ab", "ba", "a", "", "b", "007", "7"], "y": ["", "", "b", "ab", "a", "", ""]})
    assert len(set(fingerprints(table))) == len(table)
    assert f"{fingerprints(PEOPLE)[0]:016x}" == "0fa06da30d6c2019"
    spelt = Table.of("a", {"Name": ["Zoe\u0308 伟😀", "1,50", ""], "born": ["3/4/1955", "25/12/1960", ""]})
    assert fingerprints(spelt).tolist() == [9375606094301170747, 2282586635109541110, 0]


def test_profile():
    found = profile(Column.of(["a", "", "b", "b"]))
    assert (found.completeness, found.distinct, found.commonest) == (0.75, 2, (("b", 2), ("a", 1)))


@pytest.mark.parametrize(
    "texts", [["1,234.5", "-2", "x"], ["1.234,5", "-2,0", ""], ["1 234,50", "−2", "inf"], ["1234.5", "-2.0", "NaN"]]
)
def test_numbers(texts):
    np.testing.assert_array_equal(read_numbers(texts), [1234.5, -2, np.nan])


@pytest.fixture
def pairs(tmp_path):
    def read(text, *extra):
        (tmp_path / "pairs.csv").write_text(text)
        other = Table.of("b.csv", {"id": ["=x", "y", "z"]})
        return read_pairs(tmp_path / "pairs.csv", prepare(PEOPLE, BY_ID), prepare(other, BY_ID), extra)

    return read


@pytest.mark.parametrize(
    "text", ["id_a,id_b\n8,'=x\n07,y", "note;ID_B;ID_A\nq;=x;8\nq;y;07", "8,=x\n07,y", "a,b\n8,=x\n07,y"]
)
def test_pair_files(pairs, text):
    assert pairs(text).rows.tolist() == [[2, 0], [1, 1]]


def test_ids_that_are_not_found_are_reported_with_a_hint(pairs):
    found = pairs("id_a,id_b,decision\n009,y,accept\n8,z,reject\n", "decision")
    assert (found.numbers.tolist(), found.table["decision"][0]) == ([2], "reject")
    assert "only in leading zeros, as '009' does from '9'" in found.warnings[0]
    assert "wrong way round" in pairs("id_a,id_b\ny,8\n").warnings[0]


def test_rows_with_a_blank_id_are_counted(pairs):
    found = pairs("id_a,id_b\n8,\n07,y\n9,\n")
    assert found.rows.tolist() == [[1, 1]]
    assert found.warnings == ["pairs.csv: 'id_b' is blank in 2 of the rows, so those rows were left out."]


def test_a_pair_file_may_be_empty_but_needs_its_columns(pairs):
    assert pairs("id_a,id_b\n").rows.shape == (0, 2)
    with pytest.raises(InputError, match="is empty"):
        pairs("")
    with pytest.raises(InputError, match="needs the columns id_a, id_b, decision"):
        pairs("id_a,id_b\n8,y\n", "decision")


def test_ids_are_found_in_any_order():
    records = prepare(
        Table.of("a", {"id": ["ab", "c", "de", "fg"]}).take(np.array([3, 1, 0])), FileSettings(id=("id",))
    )
    assert records.rows_of([" fg", "zz", "c", "ab", "de", "", "c"]).tolist() == [0, -1, 1, 2, -1, -1, 1]
    assert records.rows_of([]).tolist() == []
