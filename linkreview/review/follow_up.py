"""Field follow-up: the cases that go out to be asked about, as a table, and the answers that come back in it."""

from collections.abc import Callable, Mapping
from pathlib import Path

from linkreview.core.errors import InputError
from linkreview.core.natural_order import natural_key
from linkreview.core.settings.design import SIDES
from linkreview.engine.records.readers import read_table
from linkreview.project.journal.decisions import (
    NO_ROW,
    RECORD_CODES,
    RESIDENCE,
    WORDS,
    Decision,
    Subject,
    Verdict,
    is_pair,
    record_subject,
    records_of,
    side_and_row,
)
from linkreview.project.journal.subject_arrays import as_pairs
from linkreview.review.batches.shares import areas_of, needed_columns
from linkreview.review.hand_out import typed_columns
from linkreview.review.outcomes import as_duplicate, coded_as, follow_up_cases
from linkreview.review.outside_decisions import NOTHING, Imported, decide
from linkreview.review.project_review import ProjectReview
from linkreview.review.session import Review

SAME, DIFFERENT = "same person", "different people"
OF_A_RECORD = SAME, "no match", "duplicate", "out of scope", "too little information"
TO_FILL_IN = ("answer", "other_id", "residence", "field_note")
_READ = ("id_a", "id_b", *TO_FILL_IN)
ROLE = "field follow-up"
_OF_A_PAIR: dict[str, Verdict] = dict.fromkeys((SAME, "same", "yes"), "accept")
_OF_A_PAIR |= dict.fromkeys((DIFFERENT, "different", "no"), "reject")
_CODES = {word: code for code in RECORD_CODES for word in (code.replace("_", " "), WORDS[code])}


def cases_by_area(review: Review) -> list[tuple[str, Subject]]:
    """In the order of a round: by area, and then as the records lie in their file."""
    cases = follow_up_cases(review.journal)
    placed = zip(areas_of(review, as_pairs(cases)), cases, strict=True)
    return sorted(placed, key=lambda each: (natural_key(each[0]), each[0], each[1][::-1]))


def question(review: Review, case: Subject) -> str:
    """What the reviewer wants to know, with their reason and note."""
    decision = review.journal.said["link"][case].entries[0].decision
    asked = "Are these the same person?" if is_pair(case) else "Who is this, and where did they live on census day?"
    said = (text.strip() for text in (decision.reason, decision.note))
    return " ".join([asked, *(text if text.endswith((".", "?", "!")) else f"{text}." for text in said if text)])


def follow_up_table(review: ProjectReview) -> dict[str, list[str]]:
    cases = cases_by_area(review)
    table = {"area": [area for area, _ in cases]}
    for side, records in enumerate(review.journal.records):
        table[f"id_{SIDES[side]}"] = ["" if case[side] == NO_ROW else records.ids[case[side]] for _, case in cases]
    table["question"] = [question(review, case) for _, case in cases]
    table |= {name: [""] * len(cases) for name in TO_FILL_IN}
    for side, (records, names) in enumerate(zip(review.journal.records, needed_columns(review), strict=True)):
        typed = [name for name in typed_columns(review, side) if name in names]
        for name in typed if any(case[side] != NO_ROW for _, case in cases) else ():
            column = records.table[name]
            table[f"{SIDES[side]}_{name}"] = ["" if case[side] == NO_ROW else column[case[side]] for _, case in cases]
    return table


def import_answers(review: ProjectReview, path: Path, reviewer: str, overrule: bool = False) -> Imported:
    """From the table, filled in. A row with no answer stays on the list. It is one step of undo."""
    columns = {_plain(name).replace(" ", "_"): column for name, column in read_table(path).table.columns.items()}
    if not ({"id_a", "id_b"} & columns.keys() and {"answer", "residence"} & columns.keys()):
        raise InputError(f"{path.name} needs the columns id_a, id_b and answer. Fill in the table of follow-up cases.")
    decisions: list[Decision] = []
    unanswered = 0
    size = len(next(iter(columns.values())))
    texts = {name: columns[name].cells().tolist() if name in columns else [""] * size for name in _READ}
    row_of = _id_finder(review, [*texts["id_a"], *texts["id_b"], *texts["other_id"]])
    for row in range(size):
        cells = {name: own[row] for name, own in texts.items()}
        try:
            found = _answered(review, cells, row_of)
        except InputError as error:
            raise InputError(f"{path.name}, row {row + 1} (counting from the first case): {error} {NOTHING}") from None
        unanswered += not found
        decisions += [each._replace(note=cells["field_note"]) for each in found]
    done = decide(review.linkage, decisions, reviewer, overrule, path.name, ROLE)
    warnings = (f"Cases with no answer stay on the list: {unanswered:,}.",) if unanswered else ()
    return done._replace(warnings=warnings + done.warnings)


def _answered(review: ProjectReview, cells: Mapping[str, str], row_of: Callable[[int, str], int]) -> list[Decision]:
    answer, residence = _plain(cells["answer"]), _plain(cells["residence"])
    if not (answer or residence or cells["other_id"]):
        return []
    case = row_of(0, cells["id_a"]), row_of(1, cells["id_b"])
    if case == (NO_ROW, NO_ROW):
        raise InputError("it has an answer but no id.")
    codes = {_plain(code.name): code for code in review.band.outcomes}
    design = review.linkage.settings.design
    record = records_of(case)[SIDES.index(design.survey if design else "b")] if is_pair(case) else case
    found = []
    if residence:
        if residence not in codes or codes[residence].means not in RESIDENCE:
            known = ", ".join(code.name for code in codes.values() if code.means in RESIDENCE)
            raise InputError(f"'{cells['residence'][:40]}' is not a residence status. Write one of: {known}.")
        found.append(coded_as(record, codes[residence]))
    if is_pair(case):
        if answer and answer not in _OF_A_PAIR:
            raise InputError(f"'{cells['answer'][:40]}' is no answer for a pair. Write '{SAME}' or '{DIFFERENT}'.")
        return [*found, Decision(*case, _OF_A_PAIR[answer])] if answer else found
    side, row = side_and_row(case)
    if answer == "duplicate":
        if (original := row_of(side, cells["other_id"])) == row:
            raise InputError("a record cannot be a duplicate of itself.")
        found += as_duplicate(case, original)
    elif _OF_A_PAIR.get(answer) == "accept" or (cells["other_id"] and not answer):
        if not cells["other_id"]:
            raise InputError("write the id of the same person in the other file under other_id.")
        found.append(Decision(*record_subject(side, row, row_of(1 - side, cells["other_id"])), "accept"))
    elif answer in codes:
        found.append(coded_as(case, codes[answer]))
    elif answer in _CODES:
        found.append(Decision(*case, _CODES[answer]))
    elif answer:
        known = ", ".join([*OF_A_RECORD, *(code.name for code in codes.values())])
        raise InputError(f"'{cells['answer'][:40]}' is not an answer. Write one of: {known}.")
    still_open = all((each.kind, each.subject) != ("link", case) for each in found)
    return found + [Decision(*case, "clear")] * (still_open and review.journal.state(case) == "follow_up")


def _id_finder(review: ProjectReview, ids: list[str]) -> Callable[[int, str], int]:
    """Gives the row of any of these ids in either file. They are looked up together, as each search reads the file."""
    finished = review.linkage.finished_run
    files = finished.records_a, finished.records_b
    rows = [dict(zip(ids, records.rows_of(ids).tolist(), strict=True)) for records in files]

    def row_of(side: int, text: str) -> int:
        if text and rows[side][text] < 0:
            raise InputError(f"{files[side].table.name} has no record with the id '{text[:40]}'. Keep the ids as text.")
        return rows[side][text] if text else NO_ROW

    return row_of


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("-", " ").replace("_", " ").split())
