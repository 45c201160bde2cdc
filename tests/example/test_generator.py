import csv
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from linkreview.core.errors import InputError
from linkreview.example import AreaSample, Recipe, generate

PERSONAL = ("first_name", "last_name", "sex", "birth_date", "address", "postcode", "occupation")


def rows(table, columns=PERSONAL):
    return list(zip(*(table[name].cells() for name in columns), strict=True))


def agreement(example, column):
    return np.mean(example.a[column].cells(example.truth[:, 0]) == example.b[column].cells(example.truth[:, 1]))


@pytest.mark.parametrize(
    ("size_a", "size_b", "overlap", "links"),
    [(300, 200, 0.9, 180), (100, 400, 0.5, 50), (50, 50, 1, 50), (80, 60, 0, 0), (1, 1, 1, 1)],
)
def test_sizes_and_links_are_exact_and_one_to_one(size_a, size_b, overlap, links):
    example = generate(Recipe(size_a, size_b, overlap))
    assert (len(example.a), len(example.b), example.population) == (size_a, size_b, size_a + size_b - links)
    assert len(set(example.truth[:, 0])) == len(set(example.truth[:, 1])) == len(example.truth) == links


def test_the_seed_fixes_everything():
    first, again, other = (rows(generate(Recipe(200, 100, seed=seed)).b) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("language", ["english", "german"])
def test_without_noise_true_pairs_are_copies(language):
    example = generate(Recipe(500, 400, noise=0, movers=0, language=language))
    assert [agreement(example, column) for column in PERSONAL] == [1] * len(PERSONAL)


def test_with_noise_every_column_has_errors_and_blanks_and_distinct_values(example):
    for name in PERSONAL:
        column = example.a[name]
        assert 0.55 < agreement(example, name) < 1
        assert "" in column.values
        assert sorted(column.values) == sorted(set(column.cells()))


def test_row_order_says_nothing_about_links(example):
    assert abs(np.corrcoef(example.truth.T)[0, 1]) < 0.25


def test_names_have_a_long_tail_that_grows_with_size():
    small, large = (generate(Recipe(size, 1, noise=0)).a["last_name"] for size in (3000, 60_000))
    assert len(large.values) > 5 * len(small.values)
    assert large.values[large.counts().argmax()] == "Smith"
    assert 0.008 < large.counts().max() / len(large) < 0.02


def test_households_hold_twins_and_juniors():
    table = generate(Recipe(5000, 1, noise=0)).a
    for shared in ("birth_date", "first_name"):
        assert sum(n > 1 for n in Counter(rows(table, ("household", "last_name", shared))).values()) > 10


def test_split_households_put_different_people_at_one_address():
    shares = []
    for split in (0, 1):
        example = generate(Recipe(1000, 1000, overlap=0, noise=0, movers=0, split_households=split))
        homes = set(rows(example.a, ("address", "postcode")))
        shares.append(np.mean([home in homes for home in rows(example.b, ("address", "postcode"))]))
    assert shares[0] < 0.01 and shares[1] > 0.5


def test_the_weighted_match_rate_of_an_area_sample_is_unbiased_and_the_plain_one_is_not():
    weighted, plain = [], []
    for seed in range(12):
        example = generate(Recipe(12_000, seed=seed, noise=0, areas=AreaSample(households_missed=(0.02, 0.06, 0.3))))
        found = np.isin(np.arange(len(example.b)), example.truth[:, 1])
        coverage = len(example.a) / example.population
        weighted.append(np.average(found, weights=example.b["weight"].cells().astype(float)) - coverage)
        plain.append(found.mean() - coverage)
    assert abs(np.mean(weighted)) < 0.012
    assert np.mean(plain) < -0.04


def test_written_files_read_back(example, example_files):
    def read(name):
        with (example_files / name).open(encoding="utf-8", newline="") as file:
            return [tuple(row) for row in csv.reader(file)]

    assert read("b.csv") == [tuple(example.b.columns), *rows(example.b, example.b.columns)]
    assert read("truth.csv")[1:] == [(example.a["id"][a], example.b["id"][b]) for a, b in example.truth]


def test_an_impossible_recipe_is_refused():
    with pytest.raises(InputError, match="from 0 to 1"):
        Recipe(overlap=1.5)


def test_each_hardship_shows_in_the_files():
    recipe = Recipe(2000, 2000, 0.6, noise=0, movers=0.2, leavers=0.1, successors=1, proxies=0.1, minority=0.1)
    example = generate(replace(recipe, home_details=True))
    a, b, (rows_a, rows_b) = example.a, example.b, example.truth.T

    def differs(column, group):
        return (a[column].cells(rows_a) != b[column].cells(rows_b))[group[rows_b]].mean()

    movers, proxies, minority = (example.groups[name] for name in ("movers", "proxy answers", "minority"))
    assert min(differs(column, movers) for column in ("address", "postcode", "district", "tenure")) > 0.6
    assert differs("address", ~movers) == differs("birth_date", ~proxies) == 0
    assert differs("birth_date", proxies) > 0.9
    assert differs("last_name", minority) > 0.2 and differs("last_name", ~minority) == 0
    new = np.setdiff1d(np.arange(len(b)), rows_b)
    gone = np.setdiff1d(np.arange(len(a)), rows_a)
    assert np.isin(b["address"].cells(new), a["address"].cells(gone)).mean() > 0.5
    blank = generate(replace(recipe, blanks=0.4, initials_only=True))
    assert np.array_equal(blank.truth, example.truth)
    assert (blank.a["last_initial"].cells() == "").mean() == pytest.approx(0.4, abs=0.04)
    assert max(map(len, blank.a["birth_year"].values)) == 4


def test_a_coverage_survey_has_second_returns_movers_and_a_minority_that_is_missed_more():
    recipe = Recipe(20_000, noise=0, movers=0.08, minority=0.2, areas=AreaSample(fractions=(1, 1, 1)))
    clean, made = generate(recipe), generate(replace(recipe, duplicates=0.02))
    assert len(made.a) / len(clean.a) == pytest.approx(1.02, abs=0.004) and len(made.truth) == len(clean.truth)
    moved = made.a["cluster"].cells(made.truth[:, 0]) != made.b["cluster"].cells(made.truth[:, 1])
    assert moved.mean() == pytest.approx(0.08, abs=0.015)
    assert set(made.b["residence"].cells(made.truth[moved, 1])) == {"In-mover"}
    for table in clean.a, clean.b:
        minority = (table["ethnicity"].cells() == "Minority").sum()
        missed = 1 - minority / made.minority_population
        assert missed > 2 * (1 - (len(table) - minority) / (made.population - made.minority_population))
