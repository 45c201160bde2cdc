"""The desk's keys. The buttons' labels and the list of shortcuts are made from this table."""

from typing import NamedTuple

from linkreview.review.offers import NUMBERED_OPTIONS


class Key(NamedTuple):
    """Only a key that `repeats` acts again while it is held down."""

    keys: tuple[str, ...]
    does: str
    repeats: bool = False


_NUMBERS = range(1, NUMBERED_OPTIONS + 1)
KEYS = {
    "accept": Key(("A",), "Accept the two records on show, or the households as they are paired"),
    "reject": Key(("R",), "Reject the two records, or the two households, on show"),
    "unsure": Key(("U",), "Unsure: put this case aside"),
    "refer": Key(("F",), "Refer this case to someone else"),
    "follow_up": Key(("V",), "This case needs a field visit"),
    "none": Key(("N", "0"), "Reject every numbered pair, or confirm no match"),
    "accept household": Key(("H",), "Accept the ticked members of the household"),
    "reject household": Key(("Shift+H",), "Reject the whole household"),
    "duplicate": Key(("D",), "Code a record as a duplicate of another"),
    "out_of_scope": Key(("O",), "Code a record as out of scope"),
    "too_little": Key(("T",), "Code a record as too little information"),
    "outcome": Key(("M",), "Mark a record's residence status, or an erroneous enumeration"),
    "next": Key(("Down",), "Next case, without deciding", True),
    "previous": Key(("Up",), "Previous case", True),
    "next rival": Key(("Right",), "Look at the next rival", True),
    "previous rival": Key(("Left",), "Look at the previous rival", True),
    "scroll down": Key(("PgDown",), "Scroll the records down", True),
    "scroll up": Key(("PgUp",), "Scroll the records up", True),
    "reason": Key(("C",), "Choose the next reason code"),
    "note": Key(("W",), "Write a note for the decision that you are about to make"),
    "search": Key(("/", "Ctrl+F"), "Search the list"),
    "search other": Key(("S",), "Search the other file for a name, an address or a postcode"),
    "back": Key(("Esc",), "Leave a text box, so that single keys decide again"),
    "list": Key(("L",), "Choose another list"),
    "by household": Key(("G",), "Go through the queue by household, or by pair"),
    "order": Key(("E",), "Put the most useful decisions first, or the likeliest"),
    "bulk": Key(("B",), "Decide every pair in the list"),
    "probabilities": Key(("P",), "Hide or show probabilities and weights"),
    "auto advance": Key(("Shift+Down",), "Move on after each decision, or stay"),
    "larger": Key(("Ctrl++", "Ctrl+="), "Larger text", True),
    "smaller": Key(("Ctrl+-",), "Smaller text", True),
    "help": Key(("?",), "List these keys"),
    **{
        f"pick {n}": Key((str(n),), f"Accept pair {n} of the rivals; by household, choose line {n} to pair anew")
        for n in _NUMBERS
    },
    **{f"tick {n}": Key((f"Alt+{n}",), f"Tick or untick line {n} of the household") for n in _NUMBERS},
}


def labelled(text: str, name: str) -> str:
    """Such as "Accept (A)"."""
    return f"{text} ({KEYS[name].keys[0]})"
