import pytest

from linkreview.core.settings.files import Derived, FileSettings
from linkreview.engine.records.prepare import prepare
from linkreview.engine.records.table import Table


def derived(names, *hows, **layout):
    settings = FileSettings(id=(), derived=tuple(Derived(how, how, ("name",), **layout) for how in hows))
    table = prepare(Table.of("a.csv", {"name": names}), settings).table
    return ["|".join(table[how][row] for how in hows) for row in range(len(names))]


def split(names, **layout):
    return derived(names, "given_name", "middle_names", "family_name", **layout)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("Ann Lee", "Ann||Lee"),
        ("Dr. Ann B. Lee, Jr.", "Ann|B.|Lee"),
        ("Lee, Mrs Ann Beth", "Ann|Beth|Lee"),
        ("Niels van der Wal", "Niels||van der Wal"),
        ("Wal, Niels van der", "Niels||van der Wal"),
        ("Ben James Okafor", "Ben|James|Okafor"),
        ("LE GALL Marie Claire", "Marie|Claire|LE GALL"),
        ("Anna Meier geb. Roth", "Anna||Meier geb. Roth"),
        ("Ahmad bin Ismail", "Ahmad||Ismail"),
        ("عبد الله أحمد نور الدين أبو عمار", "عبد الله|أحمد نور الدين|أبو عمار"),
        ("欧阳明", "明||欧阳"),
        ("김수영", "수영||김"),
        ("山田\u3000太郎", "太郎||山田"),
        ("Baby Girl B Okafor", "||Okafor"),
        ("Mr Okafor", "||Okafor"),
        ("William", "William||"),
        ("John Senior", "John||Senior"),
        (", ,", "||"),
        ("", "||"),
    ],
)
def test_one_name(name, parts):
    assert split([name]) == [parts]


def test_the_order_and_the_number_of_family_names():
    assert split(["Lee Ann Beth"], order="family_first") == ["Ann|Beth|Lee"]
    assert split(["Trần Thị Mai"], order="given_last") == ["Mai|Thị|Trần"]
    names = ["Juan Carlos Ruiz", "Ana Ruiz Vidal", "Carlos Vidal Soto"]
    assert split(names, family_names=2) == ["Juan|Carlos|Ruiz", "Ana||Ruiz Vidal", "Carlos||Vidal Soto"]


def test_one_name_is_split_alike_in_any_order():
    names = ["K. Ramesh Iyer", "Ramesh K Iyer", "Ramesh Iyer K", "Iyer Ramesh K", "KR Iyer", "Iyer K.R.", "Iyer, Uma"]
    assert [parts.replace(".", "") for parts in split(names, order="either")[:6]] == ["Ramesh|K|Iyer"] * 4 + [
        "K|R|Iyer"
    ] * 2


def test_a_compound_is_one_name_if_the_file_also_writes_it_solid():
    assert split(["Xiu Ying Wang", "Xiuying Chen", "Paul A Roth", "Paula Roth"])[::2] == [
        "Xiu Ying||Wang",
        "Paul|A|Roth",
    ]


def test_what_titles_and_suffixes_say():
    names = ["Mrs A Lee", "Herr Prof. Roth", "Sr. Juan Ruiz", "Al Lee Sr", "Baby Boy Lee", "M. Dupont"]
    assert derived(names, "sex", "suffix") == ["f|", "m|", "m|", "|senior", "m|", "|"]
    assert derived(["M. Dupont", "Mme Dupont"], "sex") == ["m", "f"]


def test_a_huge_cell_is_split_by_its_start():
    assert split(["Ann " * 100_000])[0].startswith("Ann|Ann")
