import pytest

from linkreview.core.errors import InputError
from linkreview.project.journal.decisions import Decision
from linkreview.project.journal.log_table import log_rows
from linkreview.review.follow_up import follow_up_table, import_answers
from linkreview.review.follow_up_sheets import follow_up_sheets
from linkreview.review.outcomes import follow_up_cases, record_outcomes
from linkreview.review.outside_decisions import NeedsOverrule, decide
from linkreview.review.project_review import outstanding
from tests.project.made import say, statuses, write_rows
from tests.review.made import listed, messy

IDS = messy().a["id"], messy().b["id"]


@pytest.fixture
def cases(linkage, desk):
    """A pair, and five records of B that have no link."""
    pair = desk.subject
    unlinked = sorted(set(range(500)) - set(linkage.links().b.tolist()) - {b for _, b in listed(desk)})
    for subject in (pair, *((-1, b) for b in unlinked[:5])):
        desk.go_to(subject)
        desk.decide(desk.rule("follow_up"), note="<b>Ask</b> next door")
    return pair, unlinked


def filled(desk, path, answers):
    table = follow_up_table(desk.review)
    rows = [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]
    write_rows(path, [row | answers.get(row["id_b"], {}) for row in rows])
    return path


def test_answers_come_back_into_the_log_once_and_undo_as_one(linkage, desk, cases, tmp_path):
    pair, rows = cases
    free = min(set(range(700)) - set(linkage.links().a.tolist()) - {pair[0]})
    assert pair not in listed(desk) and "Cases awaiting field follow-up: 6." in outstanding(linkage)
    answers = [
        {"answer": "Same person", "residence": "in mover"},
        {"answer": "same person", "other_id": IDS[0][free]},
        {"answer": "duplicate", "other_id": IDS[1][rows[9]]},
        {"answer": "FICTITIOUS", "field_note": "A dog"},
        {"residence": "Visitor"},
    ]
    path = filled(desk, tmp_path / "a.csv", {IDS[1][b]: x for b, x in zip((pair[1], *rows), answers, strict=False)})
    assert "stay on the list: 1." in import_answers(desk.review, path, "Flo").warnings[0]
    assert {statuses(linkage)[each] for each in (pair, (free, rows[0]))} == {"accepted"}
    residence = {pair[1]: "in_mover", rows[3]: "non_resident"}
    assert record_outcomes(desk.journal, 1) == (residence, {rows[1]: rows[9]}, {rows[2]: "Fictitious"})
    assert follow_up_cases(desk.journal) == [(-1, rows[4])]
    assert log_rows(desk.journal)["role"][-1] == "field follow-up"
    assert import_answers(desk.review, path, "Flo").saved == 0
    linkage.record([desk.journal.draft_undo("Flo")])
    assert len(follow_up_cases(desk.journal)) == 6 and record_outcomes(desk.journal, 1) == ({}, {}, {})


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"answer": "perhaps"}, "not an answer"),
        ({"residence": "Fictitious"}, "not a residence status"),
        ({"answer": "same person"}, "other_id"),
        ({"other_id": "nobody"}, "no record with the id"),
    ],
)
def test_a_bad_answer_imports_nothing(linkage, desk, cases, tmp_path, answer, message):
    steps, answers = len(linkage.log), {IDS[1][cases[1][0]]: {"answer": "no match"}, IDS[1][cases[1][1]]: answer}
    with pytest.raises(InputError, match=message):
        import_answers(desk.review, filled(desk, tmp_path / "a.csv", answers), "Flo")
    assert len(linkage.log) == steps


def test_the_sheets_show_each_case_with_its_text_as_text(desk, cases):
    sheets = follow_up_sheets(desk.review)
    assert sheets.count("<article>") == sheets.count("&lt;b&gt;Ask&lt;/b&gt; next door") == 6
    assert all(IDS[1][row] in sheets for row in cases[1][:5])


def test_displacing_a_near_certain_link_needs_overruling_and_names_it(linkage, desk, cases):
    links = linkage.links().final()
    (a, b), other = (int(links.a[0]), int(links.b[0])), cases[1][0]
    for displacing in (Decision(a, other, "accept"), Decision(-1, b, "no_match")):
        assert [each.link for each in desk.overturned([displacing])] == [(a, b)]
        with pytest.raises(NeedsOverrule, match=f"undoes the link of the pair {IDS[0][a]} and {IDS[1][b]}"):
            decide(linkage, [displacing], "Ann", False, "The file")
    assert not desk.overturned([Decision(a, b, "accept"), Decision(a, other, "reject")])
    assert "near-certain" in decide(linkage, [Decision(a, b, "reject")], "Ann", False, "The file").warnings[0]
    say(linkage, a, b, "clear")
    assert decide(linkage, [Decision(a, other, "accept")], "Ann", True, "The file").overturned == 1


def test_a_sheet_keeps_the_question_as_asked_and_names_the_area_on_every_case(desk, cases):
    desk.go_to((-1, cases[1][6]))
    desk.decide(desk.rule("follow_up"), note="Did she move?")
    sheets = follow_up_sheets(desk.review)
    assert "Did she move?</b>" in sheets and "next door.</b>" in sheets
    assert sheets.count("Confidential. Case ") == 7 and sheets.count("Too little information") == 6
