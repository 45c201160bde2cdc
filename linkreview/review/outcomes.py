"""What reviewers and field staff have found out about single records, beyond whether they have a link."""

from typing import NamedTuple

from linkreview.core.settings.review import OutcomeCode
from linkreview.project.journal.decisions import (
    NO_ROW,
    RESIDENCE,
    WITHIN,
    Decision,
    State,
    Subject,
    Verdict,
    is_pair,
    side_and_row,
)
from linkreview.project.journal.replay import Journal


class RecordOutcomes(NamedTuple):
    """Each is keyed by the rows of one file, and holds only what stands undisputed.

    `residence` is one of the journal's RESIDENCE verdicts. `duplicate_of` is the row that stands for a record coded as
    a duplicate, or NO_ROW if nobody said which. `erroneous` gives the reason, which may be "".
    """

    residence: dict[int, Verdict]
    duplicate_of: dict[int, int]
    erroneous: dict[int, str]


def record_outcomes(journal: Journal, side: int) -> RecordOutcomes:
    def coded(state: State) -> list[Subject]:
        return sorted(record for record in journal.subjects(state) if record[side] != NO_ROW)

    statuses = journal.said["residence"].items()
    residence = {
        record[side]: one.state for record, one in statuses if record[side] != NO_ROW and one.state in RESIDENCE
    }
    duplicate_of = {record[side]: NO_ROW for record in coded("duplicate")}
    for pair, status in journal.said[WITHIN[side]].items():
        for copy, original in (pair, pair[::-1]):
            if status.state == "accept" and copy in duplicate_of and original not in duplicate_of:
                duplicate_of[copy] = original
    erroneous = {record[side]: journal.said["link"][record].entries[0].decision.reason for record in coded("erroneous")}
    return RecordOutcomes(residence, duplicate_of, erroneous)


def follow_up_cases(journal: Journal) -> list[Subject]:
    """A pair drops out once either record is settled. A record stays, since its residence may be what is in doubt."""
    return sorted(each for each in journal.subjects("follow_up") if not (is_pair(each) and journal.is_settled(each)))


def coded_as(record: Subject, code: OutcomeCode) -> Decision:
    return Decision(*record, code.means, reason=code.name, kind="residence" if code.means in RESIDENCE else "link")


def as_duplicate(record: Subject, original: int) -> list[Decision]:
    """Codes the record as a duplicate of that row of its own file, or of some record if the row is NO_ROW."""
    side, row = side_and_row(record)
    same_person = Decision(min(row, original), max(row, original), "accept", kind=WITHIN[side])
    return [Decision(*record, "duplicate"), *([same_person] if original != NO_ROW else [])]
