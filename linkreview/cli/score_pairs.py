"""`linkreview score-pairs PAIRS.jsonl -o SCORES`."""

import argparse
from dataclasses import asdict
from pathlib import Path

from linkreview.cli.common import add_workers, console_progress, say, show
from linkreview.duplicates.given_pairs import NO_LABEL, score_pairs
from linkreview.engine.evaluate.thresholds import across_thresholds
from linkreview.results.writers.outputs import Outputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("pairs", metavar="PAIRS.jsonl", type=Path, help="one pair of profiles a line")
    add("-o", "--output", metavar="SCORES", type=Path, required=True, help="one row a line, in order: score,match")
    add("--summary", metavar="FILE.json", type=Path, help="counts and, for labelled pairs, accuracy at each threshold")
    add_workers(parser)


def run(args: argparse.Namespace) -> None:
    outputs = Outputs([args.pairs], [args.output], [args.summary])
    progress = console_progress(args.workers)
    scored = score_pairs(args.pairs, progress)
    scores, labelled = scored.scores.round(6), scored.labels != NO_LABEL
    matches = scores > 0.5
    accuracy = across_thresholds(scores[labelled], scored.labels[labelled] == 1) if labelled.any() else []
    summary = {"pairs": len(scores), "matches": int(matches.sum()), "labelled": int(labelled.sum())}
    with outputs:
        outputs.table(args.output, {"score": scores, "match": matches}, progress)
        if args.summary:
            outputs.json(args.summary, summary | {"thresholds": list(map(asdict, accuracy))})
    say(f"Wrote {args.output}: {summary['matches']:,} of {len(scores):,} pairs match.")
    if accuracy:
        show(f"On the {summary['labelled']:,} labelled pairs:\nthreshold  precision  recall      F1")
        for at in accuracy:
            show(f"{at.threshold:9.2f}  {at.precision:9.3f}  {at.recall:6.3f}  {at.f1:6.3f}")
