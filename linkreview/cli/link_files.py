"""The files that both `link` and `export` write."""

import argparse

from linkreview.core.progress import Progress
from linkreview.project.links import Links
from linkreview.results.exports.links import candidates_table, links_with_review
from linkreview.results.run_results import Results
from linkreview.results.summary import summary
from linkreview.results.writers.outputs import Outputs


def write_links(args: argparse.Namespace, outputs: Outputs, results: Results, links: Links, progress: Progress) -> str:
    """Returns what to say once they are in place."""
    outputs.table(args.output, links_with_review(results, links), progress)
    if args.candidates:
        outputs.table(args.candidates, candidates_table(results.finished_run), progress)
    if args.summary:
        outputs.json(args.summary, summary(results.linkage, links))
    return f"Links written to {args.output}: {len(links):,}. Pairs that await review: {len(links.awaiting):,}."
