"""What goes to review, and what is linked beforehand."""

from typing import Annotated, Literal

from msgspec import Meta

from linkreview.core.settings.section import Section

_Code = Annotated[str, Meta(min_length=1, max_length=60)]
Meaning = Literal[
    "non_mover", "in_mover", "out_mover", "non_resident", "erroneous", "out_of_scope", "no_match", "follow_up"
]


class OutcomeCode(Section, frozen=True):
    """An office's own name for what was found out about a record, and what it `means` to the estimate."""

    name: _Code
    means: Meaning


class ReviewSettings(Section, frozen=True):
    """The review band: pairs with a probability from `low` up to, but not including, `high`.

    `reasons` are the codes that a reviewer can give with a decision, and `outcomes` those for a record.
    `area` is the column that work is dealt and counted by, or A's and B's. None is suggested, and () is no area.
    """

    low: Annotated[float, Meta(ge=0, le=0.5)] = 0.05
    high: Annotated[float, Meta(ge=0.5, le=1)] = 0.95
    reasons: Annotated[tuple[_Code, ...], Meta(max_length=50)] = (
        "Typing error",
        "Other name",
        "Moved house",
        "Household agrees",
        "Relative or twin",
        "Different person",
    )
    outcomes: Annotated[tuple[OutcomeCode, ...], Meta(max_length=50)] = (
        OutcomeCode("Non-mover", "non_mover"),
        OutcomeCode("In-mover", "in_mover"),
        OutcomeCode("Out-mover", "out_mover"),
        OutcomeCode("Visitor", "non_resident"),
        OutcomeCode("Fictitious", "erroneous"),
        OutcomeCode("Born after census day", "erroneous"),
        OutcomeCode("Died before census day", "erroneous"),
        OutcomeCode("Lived abroad", "erroneous"),
    )
    area: Annotated[tuple[str, ...], Meta(max_length=2)] | None = None


class PrelinkRule(Section, frozen=True):
    """Link beforehand the records that are alone in each file with one value of these columns."""

    name: str
    a: tuple[str, ...]
    b: tuple[str, ...]
