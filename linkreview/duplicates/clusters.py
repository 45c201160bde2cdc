"""From likely pairs, and what reviewers said of them, to groups of records that are one person each."""

from collections.abc import Mapping
from itertools import product

import numpy as np

from linkreview.core.arrays import Flags, Ints
from linkreview.duplicates.finding import Found

# A reviewer's verdict, "accept", "reject" or "unsure", by the pair's place in `Found.pairs`.
Answers = Mapping[int, str]


def is_sure(found: Found, threshold: float) -> Flags:
    return (found.probability > threshold) & ~found.needs_review


def cluster(found: Found, threshold: float, answers: Answers | None = None) -> Ints:
    """For each record, the lowest row of its cluster.

    Accepted pairs join first, then sure ones from the likeliest down. Being like the same third record is not enough:
    two clusters stay apart if a pair across them was rejected, or, short of a reviewer's word, if it could be
    relatives or most such pairs are unlikely.
    """
    answers = answers or {}
    pairs = [(min(pair), max(pair)) for pair in found.pairs.tolist()]
    accepted = [pairs[place] for place in sorted(answers) if answers[place] == "accept"]
    rejected = {pairs[place] for place, verdict in answers.items() if verdict == "reject"}
    doubted = {pairs[place] for place in (*np.flatnonzero(found.relatives).tolist(), *answers)} - set(accepted)
    sure = [pairs[place] for place in np.flatnonzero(is_sure(found, threshold)).tolist()]
    likely = {*accepted, *(pairs[place] for place in np.flatnonzero(found.probability > 0.5).tolist())}

    members: dict[int, list[int]] = {}
    for number, (a, b) in enumerate(accepted + sure):
        one, other = members.setdefault(a, [a]), members.setdefault(b, [b])
        if one is other:
            continue
        across = {(min(pair), max(pair)) for pair in product(one, other)}
        if number < len(accepted):
            joins = rejected.isdisjoint(across)
        else:
            joins = doubted.isdisjoint(across) and 2 * len(likely & across) >= len(across)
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
