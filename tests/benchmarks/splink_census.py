"""Splink 5 on a generated census, set up as a careful user would: PYTHON splink_census.py FOLDER LINKS.csv

It runs in an environment of its own. Every personal column is compared, with term frequencies. The blocking rules
reach a pair through any two of name, birth date and place, and keep the blocks small.
"""

import sys

import duckdb
import splink.comparison_level_library as level
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

# Address and postcode say much the same, so they make one comparison; as two, Splink makes more errors.
PLACE = [
    level.And(level.NullLevel("address"), level.NullLevel("postcode")).configure(is_null_level=True),
    level.And(level.ExactMatchLevel("address"), level.ExactMatchLevel("postcode")),
    level.And(level.LevenshteinLevel("address", 5), level.LevenshteinLevel("postcode", 1)),
    level.ExactMatchLevel("address", term_frequency_adjustments=True),
    level.ExactMatchLevel("postcode"),
    level.ElseLevel(),
]
COMPARISONS = [
    compare.NameComparison("first_name"),
    compare.NameComparison("last_name"),
    compare.DateOfBirthComparison("birth_date", input_is_string=True).configure(term_frequency_adjustments=True),
    compare.CustomComparison(output_column_name="place", comparison_levels=PLACE),
    compare.ExactMatch("sex"),
    compare.ExactMatch("occupation").configure(term_frequency_adjustments=True),
]
BLOCKING = [
    block_on("postcode", "address"),
    block_on("postcode", "first_name"),
    block_on("postcode", "last_name"),
    block_on("postcode", "birth_date"),
    block_on("address", "first_name"),
    block_on("address", "last_name"),
    block_on("birth_date", "first_name"),
    block_on("birth_date", "last_name"),
    block_on("first_name", "last_name", "substr(birth_date, 1, 4)"),
]
SURE = [block_on("first_name", "last_name", "birth_date"), block_on("first_name", "birth_date", "postcode")]
TRAINING = [block_on("first_name", "last_name", "substr(birth_date, 1, 4)"), block_on("birth_date", "postcode")]


def link(folder, output):
    connection = duckdb.connect()
    database = DuckDBAPI(connection)
    for side in "ab":
        connection.read_csv(f"{folder}/{side}.csv", all_varchar=True).create(side)
    settings = SettingsCreator(
        link_type="link_only",
        unique_id_column_name="id",
        comparisons=COMPARISONS,
        blocking_rules_to_generate_predictions=BLOCKING,
        retain_matching_columns=False,
    )
    linker = Linker([database.register(side, dataset_display_name=side) for side in "ab"], settings)
    linker.training.estimate_probability_two_random_records_match(SURE, recall=0.7)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e7, seed=1)
    for rule in TRAINING:
        linker.training.estimate_parameters_using_expectation_maximisation(rule, estimate_without_term_frequencies=True)
    pairs = linker.inference.predict(threshold_match_probability=0.5)
    # Each record's best partner, where the choice is mutual: cheaper than Splink's clustering.
    connection.sql(f"""
        select id_l as id_a, id_r as id_b from {pairs.physical_name}
        qualify row_number() over (partition by id_l order by match_weight desc, id_r) = 1
            and row_number() over (partition by id_r order by match_weight desc, id_l) = 1""").write_csv(output)


if __name__ == "__main__":
    link(*sys.argv[1:])
