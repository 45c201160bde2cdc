"""Accuracy on the public sets, with no settings."""

import pytest

from linkreview.core.resources import resource
from linkreview.core.settings import read_settings
from tests.engine.model.outcomes import linked, read_set, with_overlap
from tests.public_sets import public_set

# The most errors, and how far the expected number of links may be from the truth.
TARGETS = {
    "sadinle_50k": (850, 0.01),
    "ons_census_cis": (6, 0.01),
    "pseudopeople_census_2020_2030": (25, 0.01),
    "union_army": (2250, 0.03),
    "winkler_census": (7, 0.1),
    "febrl4": (2, 0.1),
    "sadinle_500_e1_o10": (3, 0.1),
    "sadinle_500_e3_o100": (5, 0.1),
    "dblp_acm": (87, 0.1),
    "ons_pes_mock": (2, 0.1),
}


@pytest.mark.parametrize("name", TARGETS)
def test_errors_and_calibration(name):
    outcome = linked(*read_set(public_set(name)))
    most_errors, tolerance = TARGETS[name]
    false, promised = outcome.false_auto
    assert outcome.errors <= most_errors
    assert outcome.count.expected == pytest.approx(len(outcome.truth), rel=tolerance)
    assert outcome.calibration <= 0.1
    assert false <= 2 * promised + 5


@pytest.mark.parametrize("share", [0, 0.05])
@pytest.mark.parametrize("name", ["ons_census_cis", "pseudopeople_census_2020_2030"])
def test_housemates_are_not_linked_at_low_overlap(name, share):
    a, b, truth = with_overlap(*read_set(public_set(name)), share)
    outcome = linked(a, b, truth)
    assert outcome.false < 0.005 * min(len(a), len(b))
    assert outcome.missed <= 0.1 * len(truth)


def test_the_papers_settings_give_the_papers_result():
    outcome = linked(*read_set(public_set("sadinle_50k")), read_settings(resource("settings", "paper.toml")))
    fit, blocks = outcome.linkage.fit, outcome.linkage.blocks
    found = 25_000 - outcome.missed
    assert fit.pairs_compared == 160_620_919
    assert outcome.is_true(fit.a[: blocks.candidates], fit.b[: blocks.candidates]).sum() >= 0.994 * 25_000
    assert 2 * found / (2 * found + outcome.errors) >= 0.95
