"""What goes to review, and what is linked beforehand."""

from typing import Annotated

from msgspec import Meta

from linkreview.core.settings.section import Section


class ReviewSettings(Section, frozen=True):
    """The review band: pairs with a probability from `low` up to, but not including, `high`.

    `reasons` are the codes that a reviewer can give with a decision.
    """

    low: Annotated[float, Meta(ge=0, le=0.5)] = 0.05
    high: Annotated[float, Meta(ge=0.5, le=1)] = 0.95
    reasons: Annotated[tuple[Annotated[str, Meta(min_length=1, max_length=60)], ...], Meta(max_length=50)] = (
        "Typing error",
        "Other name",
        "Moved house",
        "Household agrees",
        "Relative or twin",
        "Different person",
    )


class PrelinkRule(Section, frozen=True):
    """Link beforehand the records that are alone in each file with one value of these columns."""

    name: str
    a: tuple[str, ...]
    b: tuple[str, ...]
