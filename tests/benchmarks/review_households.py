"""A simulated reviewer who answers from the truth, going through the queue by pair and by household."""

import argparse
import time

import numpy as np

from linkreview.project.journal.decisions import DEFINITE, Decision
from linkreview.review.lists import ListName, View
from linkreview.review.project_review import open_desk
from tests.benchmarks.review_order import decisions_to_halve, linked
from tests.public_sets import public_set
from tests.review.made import pair_truly


def errors(review, truth, is_true):
    """False links and missed people. Where a file has someone twice, a link to either record is right."""
    likely, accepted = review.probability > 0.5, review.journal.constraints().accepted
    others = list(map(tuple, accepted[review.candidates.find(accepted) < 0].tolist()))
    right = np.count_nonzero(likely & is_true) + sum(pair in truth for pair in others)
    return np.count_nonzero(likely) + len(others) - 2 * right


def sitting(linkage, view, until_halved):
    """The errors after each decision, the keys pressed by then, and each decision's seconds. It is all withdrawn."""
    desk, truth = open_desk(linkage, "simulated", view), set(map(tuple, linkage.truth.tolist()))
    people = min(len(set(rows)) for rows in linkage.truth.T.tolist())
    is_true = np.array(
        [pair in truth for pair in zip(*(rows.tolist() for rows in desk.review.candidates.rows), strict=True)]
    )
    queue, left, keys, seconds = len(desk.items), [people + errors(desk.review, truth, is_true)], [0], []
    while desk.subject and not (until_halved and left[-1] <= left[0] / 2):
        same, corrections = pair_truly(desk, truth) if desk.by_household else (desk.pair in truth, 0)
        started = time.process_time()
        desk.decide(desk.rule("accept" if same else "reject"))
        desk.case()
        seconds.append(time.process_time() - started)
        left.append(people + errors(desk.review, truth, is_true))
        keys.append(keys[-1] + corrections + 1)
    withdrawn = [Decision(*subject, "clear") for subject in desk.journal.subjects(*DEFINITE)]
    linkage.record([desk.journal.draft(withdrawn, desk.reviewer)])
    return queue, left, keys, seconds


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="review_households", description=__doc__)
    parser.add_argument("sets", nargs="*", default=["pes_movers", "shiw_households"])
    parser.add_argument("--until-halved", action="store_true", help="stop there, and not at the end of the queue")
    options = parser.parse_args(argv)
    headings = ("queue", "errors", "to halve", "keys", "decisions", "errors left", "median ms")
    print(f"{'':<44}" + "".join(f"{heading:>12}" for heading in headings))
    for name in options.sets:
        linkage = linked(public_set(name))
        for way, useful in ((way, useful) for useful in (False, True) for way in (ListName.QUEUE, ListName.HOUSEHOLDS)):
            queue, left, keys, seconds = sitting(linkage, View(way, useful), options.until_halved)
            halved = decisions_to_halve(left)
            figures = (queue, left[0], halved or "never", keys[halved] if halved else "-", len(seconds), left[-1])
            title = f"{name}, {'households' if way == ListName.HOUSEHOLDS else 'pairs'}{', useful first' * useful}"
            print(
                f"{title:<44}" + "".join(f"{x:>12}" for x in (*figures, f"{1000 * np.median(seconds):.1f}")), flush=True
            )
