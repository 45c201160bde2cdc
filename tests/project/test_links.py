"""Statuses, live probabilities and links made beforehand."""

import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.core.settings import Settings
from linkreview.core.settings.fields_and_passes import Field
from linkreview.core.settings.files import FileSettings
from linkreview.core.settings.review import PrelinkRule, ReviewSettings
from linkreview.engine.records.prepare import prepare
from linkreview.engine.records.table import Table
from linkreview.example import Recipe, generate
from linkreview.project.journal.decisions import NO_ROW
from linkreview.project.linkage import Linkage
from linkreview.project.prelinks import find_prelinks
from linkreview.project.state import Stage
from linkreview.results.exports.links import links_table
from tests.project.made import QUICK, awaiting, say, statuses, write_pairs

EXAMPLE = generate(Recipe(size_a=300, size_b=200))
STRANGERS = min(set(range(300)) - set(EXAMPLE.truth[:, 0])), min(set(range(200)) - set(EXAMPLE.truth[:, 1]))


def run(a=EXAMPLE.a, b=EXAMPLE.b, stage=Stage.SAMPLE):
    linkage = Linkage()
    linkage.choose(QUICK)
    linkage.set_table("a", a)
    linkage.set_table("b", b)
    linkage.run(stage)
    return linkage


def with_row(table, **cells):
    return Table.of(
        table.name, {name: [*column.cells(), cells.get(name, "")] for name, column in table.columns.items()}
    )


def ids(pairs):
    return [(EXAMPLE.a["id"][a], EXAMPLE.b["id"][b]) for a, b in pairs]


@pytest.fixture
def linkage():
    with run() as linkage:
        yield linkage


def surest(linkage):
    return int(linkage.fit.a[0]), int(linkage.fit.b[0])


@pytest.mark.parametrize("band", [ReviewSettings(), ReviewSettings(0.0, 1.0), ReviewSettings(0.5, 0.5)])
def test_statuses_and_the_queue_follow_the_band(linkage, band):
    linkage.choose(linkage.chosen.replace(review=band))
    fit, probability = linkage.fit, linkage.probability
    alone = fit.model.stands_alone(fit.patterns)[fit.pattern]
    expected, queue = {}, set()
    for a, b, p, enough in zip(fit.a.tolist(), fit.b.tolist(), probability, alone, strict=False):
        auto = p >= band.high and p > 0.5 and enough
        if p > 0.5:
            expected[a, b] = "auto" if auto else "unreviewed"
        if p >= band.low and not auto:
            queue.add((a, b))
    assert statuses(linkage) == expected and awaiting(linkage) == queue
    for candidates in (np.arange(len(probability)), np.arange(len(probability))[-5:]):
        assert linkage.live.awaits(candidates, band).tolist() == [
            (fit.a[pair], fit.b[pair]) in queue for pair in candidates
        ]


def test_deciding_one_of_two_identical_rivals_settles_the_other(linkage):
    a, b = surest(linkage)
    twin = {name: column[b] for name, column in EXAMPLE.b.columns.items()} | {"id": "twin"}
    with run(b=with_row(EXAMPLE.b, **twin)) as tied:
        rivals = {(a, b), (a, 200)}
        assert rivals <= awaiting(tied) and not rivals & set(statuses(tied))
        frozen = tied.finished_run
        say(tied, a, 200, "accept")
        assert statuses(tied)[a, 200] == "accepted" and not rivals & awaiting(tied)
        assert rivals <= set(zip(tied.fit.a[tied.live.moved], tied.fit.b[tied.live.moved], strict=True))
        assert a not in frozen.links.a
        tied.record([tied.journal.draft_undo("Ann")])
        np.testing.assert_array_equal(tied.probability, frozen.probability)
        assert len(tied.log) == 2


def test_two_records_that_hold_only_a_first_name_are_never_linked_unseen():
    a, b = (table.take(rows) for table, rows in zip((EXAMPLE.a, EXAMPLE.b), EXAMPLE.truth.T, strict=True))
    with run(with_row(a, id="x", first_name="John"), with_row(b, id="y", first_name="John")) as linkage:
        assert statuses(linkage).get((len(a), len(b)), "unreviewed") == "unreviewed"


def test_an_unsure_pair_is_not_exported_however_likely(linkage):
    pair = surest(linkage)
    say(linkage, *pair, "unsure")
    assert statuses(linkage)[pair] == "unreviewed" and pair in awaiting(linkage)
    assert pair[0] not in linkage.links().final().a


def test_a_record_with_a_question_over_it_gets_no_automatic_link(linkage):
    pair = surest(linkage)
    say(linkage, pair[0], NO_ROW, "refer")
    assert statuses(linkage)[pair] == "unreviewed"
    say(linkage, pair[0], NO_ROW, "no_match")
    assert pair not in statuses(linkage) and pair not in awaiting(linkage)


def test_an_accepted_pair_need_not_be_a_candidate_and_counts_as_a_link(linkage):
    counted = linkage.link_count()
    expected, _ = counted.expected, counted.interval
    say(linkage, *STRANGERS, "accept")
    assert statuses(linkage)[STRANGERS] == "accepted"
    assert linkage.link_count().expected == pytest.approx(expected + 1, abs=0.3)


def test_the_same_action_is_logged_once(linkage):
    say(linkage, *STRANGERS, "accept")
    linkage.record(list(linkage.log))
    assert len(linkage.log) == 1


def test_links_made_beforehand_stand_unless_the_model_doubts_them(linkage, tmp_path):
    sure = [pair for pair, status in statuses(linkage).items() if status == "auto"]
    crossed = sure[20][0], sure[90][1]
    linkage.set_prior_links(write_pairs(tmp_path / "prior.csv", ids([*sure[:10], STRANGERS, crossed])))
    assert linkage.is_current(Stage.BLOCKS) and linkage.is_stale(Stage.SAMPLE)
    linkage.run()
    found = statuses(linkage)
    assert [pair for pair, status in found.items() if status == "prelinked"] == sure[:10]
    assert {found[STRANGERS], found[sure[20]], found[sure[90]]} == {"unreviewed"}
    assert {STRANGERS, crossed} <= awaiting(linkage)
    assert any("doubts 2 of the links" in warning for warning in linkage.warnings)
    assert set(links_table(linkage.finished_run, linkage.links())["rule"]) == {"", "prior.csv"}

    for pair, verdict in ((crossed, "reject"), (STRANGERS, "accept"), (sure[0], "reject"), (sure[1], "accept")):
        say(linkage, *pair, verdict)
    found = statuses(linkage)
    assert [found.get(pair) for pair in (sure[20], STRANGERS, sure[0], sure[1])] == [
        "auto",
        "accepted",
        None,
        "accepted",
    ]


def test_a_record_cannot_be_linked_beforehand_twice(tmp_path):
    twice = write_pairs(tmp_path / "prior.csv", ids([(0, 0), (0, 0), (0, 1)]))
    with run(stage=Stage.PREPARE) as linkage, pytest.raises(InputError, match=r"prior.csv links id_a 'C001' to more"):
        linkage.set_prior_links(twice)


def test_a_rule_links_only_keys_that_are_filled_and_alone_in_each_file():
    a = Table.of("a", {"no": ["1", "2", "2", "", "999", "6", "7"], "name": ["Zoë", "B", "C", "D", "E", "", "G"]})
    b = Table.of("b", {"key": ["6", "999", "", "2", "1", "8"], "name": ["", "X", "Y", "c", "ZOE", "G"]})
    rules = PrelinkRule("both", ("no", "name"), ("key", "name")), PrelinkRule("number", ("no",), ("key",))
    settings = Settings(fields=(Field("no", ("no",), ("key",), missing=("999",)),), prelink_rules=rules)
    found = find_prelinks(prepare(a, FileSettings()), prepare(b, FileSettings()), None, settings)
    assert found.pairs.tolist() == [[0, 4], [2, 3], [5, 0]]
    assert [found.names[rule] for rule in found.rule] == ["both", "both", "number"]
