import pytest

from linkreview.core.errors import InputError
from linkreview.core.settings import from_toml

FIELD = '[[fields]]\nname = "x"\na = ["last"]\n'


def test_harmless_slips_are_understood():
    typed = '[a]\nid = "ref"\nfilter = {column = "born", test = "at_least", values = 1960-01-31}\n'
    meant = '[a]\nid = ["ref"]\nfilter = [{column = "born", test = "at_least", values = ["1960-01-31"]}]\n'
    assert from_toml(typed + FIELD + 'b = "last"\nmissing = [99]') == from_toml(
        meant + FIELD + 'b = ["last"]\nmissing = ["99"]'
    )


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("sed = 1", "sed is not a setting. Did you mean seed?"),
        ("seed = 1.5", "seed is 1.5. Give a whole number, at least 0 and at most 4,294,967,295."),
        ("[blocks]\nw0 = nan", "blocks.w0 is NaN. Give a number, at least -500 and at most 500."),
        ('[model]\ncontext = "no"', 'model.context is "no". Give true or false'),
        ("review = 3", "review is 3. Give a section"),
        ('[a.reading]\nseparator = "tab"', "Give one character"),
        ("[a]\ncolumns = []", "a.columns is empty."),
        ("[a]\nid = true", "a.id, entry 1 is true. Give some text"),
        ('[a]\ndate_orders = {dob = "uk"}', 'a.date_orders.dob is "uk". Choose from: dmy, mdy, ymd.'),
        (FIELD, "fields, entry 1, b is missing."),
        (FIELD + 'b = "x"\nkind = "surname"', 'fields, entry 1, kind is "surname". Choose from: '),
    ],
)
def test_a_fault_is_named_with_what_to_do(text, said):
    with pytest.raises(InputError) as refusal:
        from_toml(text)
    assert said in str(refusal.value)


def test_all_faults_come_at_once():
    with pytest.raises(InputError, match=r"(?s)review\.low.*review\.high"):
        from_toml("[review]\nlow = 0.9\nhigh = 0.1")
