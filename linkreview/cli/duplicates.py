"""`linkreview duplicates FILE -o CLUSTERS`."""

import argparse
from pathlib import Path
from typing import get_args

from linkreview.cli.common import add_workers, column_names, console_progress, say, warn
from linkreview.core.settings import Settings, checked, read_settings
from linkreview.duplicates.clusters import cluster, pairs_table, surplus
from linkreview.duplicates.detection import find_duplicates
from linkreview.duplicates.merge import Keep, MergeRules, Rule, kept_rows, merge, way_back
from linkreview.engine.records.readers import read_table
from linkreview.results.unattended import overridden
from linkreview.results.writers.outputs import Outputs

_RULES = get_args(Rule)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", type=Path, help="a file of people")
    add("-o", "--output", metavar="CLUSTERS", type=Path, required=True, help="every record's id,cluster")
    add("--id", metavar="COL,COL", type=column_names, help="the record id (default: suggested, else row numbers)")
    add("--settings", metavar="FILE.toml", type=Path, help="settings, of which those for file A apply")
    add("--pairs", metavar="FILE", type=Path, help="write every likely pair, with its probability and status")
    add("--merged", metavar="FILE", type=Path, help="write the file with one record for each cluster")
    add("--keep", choices=get_args(Keep), default="most_complete", help="which record of a cluster is kept")
    add(
        "--rule",
        metavar="[COLUMN=]RULE",
        type=_rule,
        action="append",
        default=[],
        help=f"how --merged fills one column, or all: {', '.join(_RULES)} (default: kept)",
    )
    add("--dated-by", metavar="COLUMN", help="the date that most_recent goes by")
    add("--summary", metavar="FILE.json", type=Path, help="write the counts")
    add("--seed", metavar="N", type=int, help="the seed of the random numbers (default: 1)")
    add_workers(parser)


def _rule(text: str) -> tuple[str, str]:
    column, _, rule = text.rpartition("=")
    if rule not in _RULES:
        raise argparse.ArgumentTypeError(f"'{rule}' is not one of {', '.join(_RULES)}")
    return column, rule


def run(args: argparse.Namespace) -> None:
    outputs = Outputs([args.file, args.settings], [args.output, args.pairs, args.merged], [args.summary])
    settings = read_settings(args.settings) if args.settings else Settings()
    settings = checked(overridden(settings, args.id, None, args.seed))
    by_column = dict(args.rule)
    rules = MergeRules(args.keep, by_column.pop("", "kept"), by_column, args.dated_by)
    progress = console_progress(args.workers)
    source = read_table(args.file, settings.a, progress)
    found = find_duplicates(source.table, settings, "a", progress)
    kept = kept_rows(found, cluster(found, 0.5), rules)
    pairs = pairs_table(found, kept)
    counts = {
        "records": len(kept),
        "duplicates": surplus(kept),
        "people": len(kept) - surplus(kept),
        "doubtful_pairs": int((pairs["status"] != "clustered").sum()),
    }
    warnings = [*source.understood.notes(), *found.warnings]
    with outputs:
        outputs.table(args.output, way_back(found.records.ids, kept), progress)
        if args.pairs:
            outputs.table(args.pairs, pairs, progress)
        if args.merged:
            merged = merge(found, kept, rules)
            assert merged.origin is not None
            numbers = {} if found.records.id_columns else {"source_row": merged.origin + 1}
            outputs.table(args.merged, {**numbers, **merged.columns}, progress)
        if args.summary:
            outputs.json(args.summary, counts | {"warnings": warnings})
    warn(warnings)
    say(
        f"Wrote {args.output}: {counts['duplicates']:,} of {len(kept):,} records repeat another "
        f"({counts['duplicates'] / len(kept):.2%}). {counts['doubtful_pairs']:,} doubtful pairs were left apart."
    )
