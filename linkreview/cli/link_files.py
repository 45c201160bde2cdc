"""The files that both `link` and `export` write."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from linkreview.cli.common import json_text

if TYPE_CHECKING:
    from linkreview.core.progress import Progress
    from linkreview.project.linkage import Linkage
    from linkreview.project.links import FinishedRun, Links
    from linkreview.results.writers.outputs import Outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    formats = "where to write the links: .csv, .xlsx, .parquet, .dta or .sav"
    parser.add_argument("-o", "--output", metavar="LINKS", type=Path, required=True, help=formats)
    parser.add_argument("--candidates", metavar="FILE", type=Path, help="write every candidate pair too")
    parser.add_argument("--summary", metavar="FILE.json", type=Path, help="write the figures of the run")


def write(
    args: argparse.Namespace,
    outputs: "Outputs",
    linkage: "Linkage",
    finished: "FinishedRun",
    links: "Links",
    progress: "Progress",
) -> None:
    from linkreview.results.exports.links import candidates_table, links_with_review
    from linkreview.results.run_results import Results

    outputs.table(args.output, links_with_review(Results(linkage), links), progress)
    if args.candidates:
        outputs.table(args.candidates, candidates_table(finished), progress)
    if args.summary:
        from linkreview.results.summary import summary

        outputs.text(args.summary, json_text(summary(linkage, links)))


def report(args: argparse.Namespace, links: "Links") -> str:
    return f"Links written to {args.output}: {len(links):,}. Pairs that await review: {len(links.awaiting):,}."
