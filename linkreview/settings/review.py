"""What goes to review, and what is linked beforehand."""

from typing import Annotated

from msgspec import Meta

from linkreview.settings.section import Section


class ReviewSettings(Section, frozen=True):
    """The review band: pairs with a probability from `low` up to, but not including, `high`."""

    low: Annotated[float, Meta(ge=0, le=0.5)] = 0.05
    high: Annotated[float, Meta(ge=0.5, le=1)] = 0.95


class PrelinkRule(Section, frozen=True):
    """Link beforehand the records that are alone in each file with one value of these columns."""

    name: str
    a: tuple[str, ...]
    b: tuple[str, ...]
