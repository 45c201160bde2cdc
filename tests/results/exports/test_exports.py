from collections import Counter

import numpy as np
import pandas as pd
import pytest

from linkreview.core.progress import Progress
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.core.settings.files import Condition, FileSettings
from linkreview.project.journal.decisions import Decision
from linkreview.results.exports.catalogue import EXPORTS
from linkreview.results.exports.households import households_sheet
from linkreview.results.exports.links import draws_table, joined_table
from linkreview.results.releases.release import released_links
from linkreview.results.run_results import Results
from linkreview.review.outcomes import as_duplicate
from tests.results.made import READERS, frame, run_on, sign_off, with_columns
from tests.tables import write_table


@pytest.mark.parametrize("extension", READERS)
def test_every_export_is_read_back_by_another_reader(reviewed, tmp_path, extension):
    results = Results(reviewed[0])
    sign_off(results.linkage, "Ann")
    tables = [each.make(results) for each in EXPORTS.values()]
    tables += [joined_table(results, ["first_name", "id"], ["postcode"]), draws_table(results, Progress(), 2)]
    for table in [*tables, released_links(results.linkage, 1).columns]:
        write_table(tmp_path / f"t{extension}", table)
        read, written = READERS[extension](tmp_path / f"t{extension}"), frame(table)
        assert list(read.columns) == list(written.columns) and len(read) == len(written) > 0
        for name, cells in written.items():
            if pd.api.types.is_numeric_dtype(cells):
                np.testing.assert_array_equal(pd.to_numeric(read[name]).astype(float), cells)
            else:
                assert read[name].tolist() == cells.tolist()


def test_joined_links_carry_the_review_and_the_original_values(reviewed, example_files):
    linkage, (accepted, rejected, unsure), _ = reviewed
    table = frame(joined_table(Results(linkage), ["last_name"], ["address"])).set_index("id_a")
    row = table.loc[accepted]
    assert (row.status, row.probability, row.probability_before_review) == ("accepted", 1, 0.625)
    assert (row.reviewer, row.reason, row.time) == ("Ann", "Moved house", linkage.log[0].time)
    assert rejected not in table.index and unsure not in table.index
    assert table.probability_before_review.drop(accepted).min() > 0.5
    a, b = (READERS[".csv"](example_files / f"{side}.csv").set_index("id") for side in "ab")
    assert table.a_last_name.tolist() == a.last_name[table.index].tolist()
    assert table.b_address.tolist() == b.address[table.id_b].tolist()


def test_each_record_has_one_outcome(reviewed):
    linkage, decided, coded = reviewed
    table = frame(EXPORTS["outcomes"].make(Results(linkage)))
    assert Counter(table.file) == {"a": 600, "b": 400}
    outcome = table[table.file == "a"].set_index("id").outcome
    assert outcome[decided].tolist() == ["linked", "not linked", "unresolved"]
    assert outcome[coded[:3]].tolist() == ["confirmed no match", "out of scope", "unresolved"]
    linked = table[table.outcome == "linked"]
    seen_from = [set(zip(each.id, each.partner_id, strict=True)) for _, each in linked.groupby("file")]
    assert seen_from[0] == {pair[::-1] for pair in seen_from[1]} and len(seen_from[0]) == len(linkage.links().final())
    awaiting = frame(EXPORTS["awaiting"].make(Results(linkage))).set_index("id_a")
    assert awaiting.state[decided[2]] == "unsure" and awaiting.probability.is_monotonic_decreasing


def test_records_that_were_filtered_out_or_never_compared_are_listed(example):
    blank = {name: ["", *column.cells()[1:]] for name, column in example.b.columns.items() if name != "id"}
    women = FileSettings(filter=(Condition("sex", "is", ("F",)),))
    linkage = run_on(example.a, with_columns(example.b, **blank), a=women, passes=(Pass(("postcode",)),))
    table = frame(EXPORTS["outcomes"].make(Results(linkage)))
    assert (
        table.id[table.detail == "filtered out"].tolist()
        == example.a["id"].cells()[example.a["sex"].cells() != "F"].tolist()
    )
    assert table.outcome[table.file == "b"].iloc[0] == "never compared"


def test_plausible_link_sets_honour_decisions(reviewed):
    linkage, (accepted, rejected, _), coded = reviewed
    table = frame(draws_table(Results(linkage), Progress(), 8))
    assert not table.duplicated(["draw", "id_a"]).any() and not table.duplicated(["draw", "id_b"]).any()
    assert (table.id_a == accepted).sum() == 8 and not table.id_a.isin(coded[:2]).any()
    partner = linkage.records("b").ids[linkage.constraints.rejected[0, 1]]
    assert not ((table.id_a == rejected) & (table.id_b == partner)).any()
    assert len(table) / 8 == pytest.approx(linkage.link_count().found, abs=3)


def test_household_links_are_those_of_the_accepted_links(linkage, example):
    results = Results(linkage)
    table = frame(EXPORTS["households"].make(results)).set_index(["household_a", "household_b"])
    homes = example.a["household"].cells(), example.b["household"].cells()
    linked = Counter(zip(homes[0][results.accepted.a], homes[1][results.accepted.b], strict=True))
    assert table.members_linked[table.members_linked > 0].to_dict() == linked and table.probability.min() > 0
    assert table.members_a.tolist() == [Counter(homes[0])[home] for home, _ in table.index]
    assert not table[table.matched].index.get_level_values(1).duplicated().any()
    rate = len({home for _, home in linked}) / len(set(homes[1]))
    assert households_sheet(results).rows[-1][2] == f"{rate:.1%}"


def test_outcomes_give_what_reviewers_found_out(linkage):
    assert "residence" not in EXPORTS["outcomes"].make(Results(linkage))
    first, second, third = np.setdiff1d(np.arange(600), linkage.links().a)[:3].tolist()
    said = [*as_duplicate((first, -1), second), Decision(third, -1, "erroneous", reason="Fictitious")]
    linkage.record([linkage.journal.draft([*said, Decision(-1, 0, "in_mover", kind="residence")], "Ann")])
    table = frame(EXPORTS["outcomes"].make(Results(linkage)))
    assert table.duplicate_of[first] == table.id[second] and table.residence[600] == "in-mover"
    assert table.loc[third, ["outcome", "detail", "reason"]].tolist() == [
        "out of scope",
        "erroneous enumeration",
        "Fictitious",
    ]
