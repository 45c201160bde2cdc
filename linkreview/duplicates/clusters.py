"""From likely pairs, and what reviewers said of them, to groups of records that are one person each."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.duplicates.detection import Found
from linkreview.project.journal.subject_arrays import as_subjects

Pair = tuple[int, int]
# A reviewer's verdicts, "accept", "reject" or "unsure", on pairs of rows with the lower row first.
Answers = Mapping[Pair, str]


def is_sure(found: Found, threshold: float) -> Flags:
    return (found.probability > threshold) & ~found.needs_review


def cluster(found: Found, threshold: float, answers: Answers | None = None) -> Ints:
    """For each record, the lowest row of its cluster.

    Accepted pairs join first, then sure ones from the likeliest down. Being like the same third record is not enough:
    two clusters stay apart if a pair across them was rejected, or, short of a reviewer's word, if it could be
    relatives or half such pairs are unlikely.
    """
    answers = answers or {}

    def pairs(which: Flags) -> list[Pair]:
        return as_subjects(found.pairs[which])

    accepted = [pair for pair, verdict in answers.items() if verdict == "accept"]
    rejected = {pair for pair, verdict in answers.items() if verdict == "reject"}
    doubted = {*pairs(found.relatives), *answers} - set(accepted)
    sure, likely = pairs(is_sure(found, threshold)), {*accepted, *pairs(found.probability > 0.5)}

    members: dict[int, list[int]] = {}
    for number, (a, b) in enumerate(accepted + sure):
        one, other = members.setdefault(a, [a]), members.setdefault(b, [b])
        if one is other:
            continue
        across = {(min(pair), max(pair)) for pair in product(one, other)}
        if number < len(accepted):
            joins = rejected.isdisjoint(across)
        else:
            joins = doubted.isdisjoint(across) and 2 * len(likely & across) > len(across)
        if joins:
            one += other
            members.update(dict.fromkeys(other, one))
    lowest = np.arange(len(found.records), dtype=np.int32)
    lowest[list(members)] = [min(group) for group in members.values()]
    return lowest


def pairs_table(found: Found, clusters: Ints) -> dict[str, np.ndarray]:
    a, b = found.pairs.T
    statuses = np.array(["clustered", "could be relatives", "too little to go on", "doubtful"], object)
    status = np.argmax([clusters[a] == clusters[b], found.relatives, found.needs_review, np.ones(len(a), bool)], axis=0)
    ids = found.records.ids
    return {"id_a": ids[a], "id_b": ids[b], "probability": found.probability.round(6), "status": statuses[status]}


def surplus(clusters: Ints) -> int:
    """How many records merging removes: the file's overcount."""
    return int(np.count_nonzero(clusters != np.arange(len(clusters))))
