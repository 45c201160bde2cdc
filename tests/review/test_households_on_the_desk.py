from itertools import groupby

import numpy as np
import pytest

from linkreview.core.progress import Progress
from linkreview.engine.compare.levels import Agreement
from linkreview.engine.records.table import Table
from linkreview.review.batches.team import open_batch
from linkreview.review.copies import is_copy
from linkreview.review.evidence import HOUSEHOLDS_SHARE
from linkreview.review.household_pairs import household_pairs
from linkreview.review.lists import Filter, ListName, View
from linkreview.review.outcomes import record_outcomes
from linkreview.review.project_review import open_desk
from tests.project.made import awaiting, statuses
from tests.review.batches.test_team import hand_out, in_project
from tests.review.made import edited, linked, listed, messy, pair_truly, true_pairs


def homes_of(pairs):
    return {(messy().a["household"][a], messy().b["household"][b]) for a, b in pairs}


def test_the_household_queue_is_the_queue_and_a_true_reviewer_empties_it_rightly(linkage):
    desk, pairs, decisions = open_desk(linkage, "Ann", View(ListName.HOUSEHOLDS)), len(awaiting(linkage)), 0
    while desk.subject:
        assert homes_of(listed(desk)) == homes_of(awaiting(linkage))
        same, _ = pair_truly(desk, true_pairs())
        desk.decide(desk.rule("accept" if same else "reject"))
        decisions += 1
    assert not awaiting(linkage) and decisions < pairs
    assert desk.journal.subjects("accept") <= true_pairs() and not desk.journal.subjects("reject") & true_pairs()
    assert len(desk.journal.said["households"]) == decisions


def test_two_members_are_paired_anew_and_undo_returns_to_their_households(linkage):
    desk = open_desk(linkage, "Ann", View(ListName.HOUSEHOLDS))
    while len(ticked := [place for place, line in enumerate(desk.household()) if line.ticked]) < 2:
        desk.move(1)
    case, (one, other) = desk.subject, (desk.household()[place].subject for place in ticked[:2])
    desk.join(*ticked[:2])
    decisions = desk.rule("accept")
    desk.decide(decisions)
    assert statuses(linkage)[one[0], other[1]] == statuses(linkage)[other[0], one[1]] == "accepted"
    assert not {one, other} & statuses(linkage).keys()
    desk.undo()
    assert (desk.subject, desk.journal.count("accept", "reject")) == (case, 0)


def test_the_leftovers_are_the_unlinked_of_matched_households(linkage):
    desk, links = open_desk(linkage, "Ann", View(ListName.LEFTOVERS)), linkage.links()
    homes = desk.review.homes
    pairs = household_pairs(homes, links.a, links.b, np.ones(len(links)))
    in_a = np.setdiff1d(np.flatnonzero(np.isin(homes[0], pairs.a[pairs.matched])), links.a)
    in_b = np.setdiff1d(np.flatnonzero(np.isin(homes[1], pairs.b[pairs.matched])), links.b)
    assert set(listed(desk)) == {(a, -1) for a in in_a} | {(-1, b) for b in in_b} != set()
    left = desk.items.left
    desk.decide(desk.none_of_them())
    assert desk.items.left == left - 1


def test_every_list_can_be_filtered_by_a_value_or_a_place(linkage):
    desk = open_desk(linkage, "Ann", View(ListName.UNLINKED_B, filter=Filter(holds=("sex", "F"))))
    assert {messy().b["sex"][b] for _, b in listed(desk)} == {"F"}
    address = next(text for _, b in listed(desk) if (text := messy().b["address"][b])[:1].isdigit())
    desk.show(desk.listing_for(View(ListName.UNLINKED_B, filter=Filter(address))))
    assert listed(desk) and all(address.split()[0] in messy().b["address"][b].split() for _, b in listed(desk))


def person(table, row, **cells):
    return {name: column[row] for name, column in table.columns.items()} | cells


def with_people(table, *people):
    return Table.of(
        table.name, {name: [*x.cells(), *(one[name] for one in people)] for name, x in table.columns.items()}
    )


@pytest.fixture(scope="module")
def planted():
    """Rows 700 on of A and 500 on of B: a person entered twice, her twin, a lodger, and someone at an empty address."""
    home = {"household": "X1", "address": "7 Quince Walk", "postcode": "QQ1 1QQ", "last_name": "Zebedee", "sex": "F"}
    ella = person(messy().a, 0, id="x1", first_name="Ella", birth_date="1990-02-03", **home)
    census = [ella, ella | {"id": "x2", "household": "X2"}, ella | {"id": "x3", "first_name": "Emma"}]
    census[1]["last_name"] = "Zebedea"
    seen = person(messy().b, 0, **{name: ella[name] for name in ("id", "first_name", "birth_date", *home)})
    stranger = {"first_name": "Xaver", "last_name": "Quill", "sex": "M", "birth_date": "1931-01-09"}
    survey = [seen, seen | stranger | {"id": "y2", "household": "Y2"}]
    survey.append(survey[1] | {"id": "y3", "household": "Y3", "first_name": "Yorick", "address": "9 Quince Walk"})
    with linked(with_people(messy().a, *census), with_people(messy().b, *survey)) as linkage:
        yield linkage


def test_an_unlinked_person_comes_with_the_household_at_their_address_or_with_none(planted):
    desk = open_desk(planted, "Ann", View(ListName.UNLINKED_B))
    for row, note, at_home in ((501, "The household at 7 Quince Walk", True), (502, "Nobody in", False)):
        desk.go_to((-1, row))
        desk.offer(desk.subject, desk.look_for(desk.subject, "", Progress()))
        case = desk.case()
        shown = {line.subject[0] for line in case.household.lines} - {-1}
        assert case.household_note.startswith(note) and shown <= {700, 701, 702} and bool(shown) == at_home
    found = desk.look_for(desk.subject, "9 Quince Walk", Progress())
    assert (sorted(found.rows), found.note[:9]) == ([700, 701, 702], "Nobody in")


def test_accepting_one_copy_marks_the_other_as_its_duplicate_and_leaves_the_twin(planted):
    desk = open_desk(planted, "Ann")
    assert [is_copy(desk.review, 0, 700, other) for other in (701, 702, 0)] == [True, False, False]
    desk.go_to((700, 500))
    desk.decide(desk.rule("accept"))
    assert record_outcomes(desk.journal, 0).duplicate_of == {701: 700}
    desk.undo()
    assert record_outcomes(desk.journal, 0).duplicate_of == {}


def test_ages_far_apart_are_different_and_an_alternative_that_counted_is_named():
    a, b = min(true_pairs())
    census, survey = (
        Table.of(x.name, {**{n: c.cells() for n, c in x.columns.items() if n != "birth_date"}, "age": ages})
        for x in (messy().a, messy().b)
        for ages in [[str(2021 - int(day[:4])) if day[:4].isdigit() else "" for day in x["birth_date"].cells()]]
    )
    survey = Table.of("b", {**{n: c.cells() for n, c in survey.columns.items()}, "maiden_name": [""] * 500})
    survey = edited(survey, b, age="31", last_name="Hagrid", maiden_name="Potter")
    with linked(edited(census, a, age="20", last_name="Potter"), survey) as linkage:
        fields = [x.replace(or_b=(("maiden_name",),)) if x.a == ("last_name",) else x for x in linkage.settings.fields]
        linkage.choose(linkage.chosen.replace(fields=tuple(fields)))
        linkage.run()
        desk = open_desk(linkage, "Ann")
        desk.go_to((a, b))
        lines = {line.texts[0]: line for line in desk.case().lines}
    assert lines["20"].agreement == Agreement.DIFFERENT
    assert lines["Potter"].finding.endswith("by maiden name in B") and "Hagrid" in lines["Potter"].texts[1]


def test_a_decision_moves_the_housemates_in_a_project_and_in_a_batch_alike(linkage, desk, tmp_path):
    (path,) = hand_out(desk, tmp_path, ("Bo",), twice=0, encrypted=False)
    with open_batch(linkage, path) as review:
        theirs, moved = review.desk(), []
        for pair in sorted(listed(theirs), key=lambda pair: review.probability_of(np.array([pair]))[0]):
            theirs.go_to(pair)
            mates = np.array([line.subject for line in theirs.household() if line.open and line.subject != pair])
            if len(mates) and len(moved) < 8:
                here = np.array(in_project(desk, review.batch, np.array([pair, *mates])))
                before = review.probability_of(mates)
                desk.go_to(tuple(here[0].tolist()))
                assert dict(desk.case().weighing.other_parts).keys() == dict(theirs.case().weighing.other_parts).keys()
                for each in (desk, theirs):
                    each.decide(each.rule("accept"))
                assert review.probability_of(mates) == pytest.approx(desk.review.probability_of(here[1:]), abs=0.1)
                moved.append((review.probability_of(mates) - before).max())
                desk.undo(), theirs.undo()
    assert max(moved) > 0.1 and desk.review.remainder == HOUSEHOLDS_SHARE


def test_the_unlinked_lead_with_the_household_likeliest_to_hide_a_link(linkage):
    desk, count = open_desk(linkage, "Ann", View(ListName.UNLINKED_B)), linkage.blocks.candidates
    chance = linkage.link_count().hidden_b + np.bincount(linkage.fit.b[:count], linkage.probability, 500)
    rows = desk.items.subjects[:, 1]
    likeliest = [chance[list(own)].max() for _, own in groupby(rows, desk.review.homes[1].__getitem__)]
    assert likeliest == sorted(likeliest, reverse=True) and likeliest[0] > 2 * likeliest[-1]


def test_a_census_lists_its_likeliest_unlinked_records_and_a_search_reaches_the_rest(linkage, monkeypatch):
    whole = open_desk(linkage, "Ann", View(ListName.UNLINKED_A)).items.subjects.tolist()
    monkeypatch.setattr("linkreview.review.list_rules.MOST_UNLINKED", 20)
    desk = open_desk(linkage, "Ann", View(ListName.UNLINKED_A))
    assert 20 <= len(desk.items) < len(whole) / 2 and len(desk.items) + desk.listing.rule.left_out == len(whole)
    assert desk.items.subjects.tolist() == whole[: len(desk.items)]
    wanted = Filter(text=linkage.records("a").ids[whole[-1][0]])
    assert desk.listing_for(View(ListName.UNLINKED_A, filter=wanted)).items.subjects.tolist() == whole[-1:]
