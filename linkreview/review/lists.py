"""The lists that a reviewer can work through, and the ways to view one. Who is in each is in list_rules.py."""

from dataclasses import dataclass
from enum import StrEnum

from linkreview.engine.compare.levels import Agreement


class ListName(StrEnum):
    QUEUE = "queue"
    HOUSEHOLDS = "households"
    UNSURE = "unsure"
    ADJUDICATION = "adjudication"
    FOLLOW_UP = "follow_up"
    LEFTOVERS = "leftovers"
    UNLINKED_A = "unlinked_a"
    UNLINKED_B = "unlinked_b"
    SAMPLED_AREAS = "sampled_areas"
    DECIDED = "decided"
    ALL = "all"
    AUDIT = "audit"


TITLES = {
    ListName.QUEUE: "To review",
    ListName.HOUSEHOLDS: "To review, by household",
    ListName.UNSURE: "Unsure",
    ListName.ADJUDICATION: "To adjudicate",
    ListName.FOLLOW_UP: "For field follow-up",
    ListName.LEFTOVERS: "Household leftovers",
    ListName.UNLINKED_A: "Unlinked in A",
    ListName.UNLINKED_B: "Unlinked in B",
    ListName.SAMPLED_AREAS: "Unlinked in sampled areas",
    ListName.DECIDED: "Decided",
    ListName.ALL: "Every candidate pair",
    ListName.AUDIT: "Audit",
}
QUEUES = (ListName.QUEUE, ListName.HOUSEHOLDS)
ORDERED_LISTS = (*QUEUES, ListName.UNSURE, ListName.ADJUDICATION)
# These go through single records, household by household.
UNLINKED_LISTS = (ListName.LEFTOVERS, ListName.UNLINKED_A, ListName.UNLINKED_B, ListName.SAMPLED_AREAS)


@dataclass(frozen=True)
class Filter:
    """`text` names a place, or else each of its words starts a word of either record.

    `field` names a field that must compare as `agreement`, and `holds` is a column with the value that either record
    must have in it. `to_do` leaves out what was done when the list was made.
    """

    text: str = ""
    field: str = ""
    agreement: Agreement = Agreement.DIFFERENT
    contested: bool = False
    holds: tuple[str, str] | None = None
    to_do: bool = False

    def __bool__(self) -> bool:
        return bool(self.text.strip() or self.field or self.contested or self.holds or self.to_do)


@dataclass(frozen=True)
class View:
    """With `most_useful_first` the decisions expected to remove the most errors lead; else the likeliest pairs."""

    name: ListName = ListName.QUEUE
    most_useful_first: bool = False
    filter: Filter = Filter()
