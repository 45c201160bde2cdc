"""Tables of pairs: the links, the candidates, the pairs that await review, and plausible sets of links."""

from collections.abc import Sequence

import numpy as np

from linkreview.core.arrays import Floats, Ints
from linkreview.core.constraints import pair_keys
from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES
from linkreview.engine.records.prepare import Records
from linkreview.engine.records.table import Column
from linkreview.project.journal.decisions import WORDS, is_pair
from linkreview.project.journal.subject_arrays import as_pairs
from linkreview.project.links import ACCEPTED, PRELINKED, STATUSES, FinishedRun, Links
from linkreview.results.run_results import FEWEST_DRAWS, Results
from linkreview.results.writers.cells import Cells

Table = dict[str, Cells]
PROBABILITY_DIGITS = 6
WEIGHT_DIGITS = 4


def links_table(finished: FinishedRun, links: Links) -> Table:
    """Where any link was made beforehand, a last column `rule` says by what."""
    table: Table = {
        "id_a": _ids(finished.records_a, links.a),
        "id_b": _ids(finished.records_b, links.b),
        "probability": links.probability.round(PROBABILITY_DIGITS),
        "status": Column(links.status.astype(np.int32), np.array(STATUSES, object)),
    }
    if (prelinks := finished.prelinks).names:
        rule = np.zeros(len(finished.records_a), np.int32)
        rule[prelinks.pairs[:, 0]] = prelinks.rule + 1
        table["rule"] = Column.of(["", *prelinks.names]).at(np.where(links.status == PRELINKED, rule[links.a], 0))
    return table


def _ids(records: Records, rows: Ints) -> Column:
    """Of these records alone, because a release keeps the column."""
    return Column(np.arange(len(rows), dtype=np.int32), records.ids.take(rows))


def candidates_table(finished: FinishedRun) -> Table:
    """Heaviest first. Blocks are numbered from 1."""
    fit, count = finished.fit, finished.blocks.candidates
    return {
        "id_a": Column(fit.a[:count], finished.records_a.ids),
        "id_b": Column(fit.b[:count], finished.records_b.ids),
        "weight": fit.pattern_weights.round(WEIGHT_DIGITS)[fit.pattern[:count]],
        "probability": finished.probability.round(PROBABILITY_DIGITS),
        "block": finished.blocks.block + 1,
    }


def links_with_review(results: Results, links: Links) -> Table:
    """Once anything has been decided: the probability before review, and who accepted each link, when and why."""
    finished, table = results.finished_run, links_table(results.finished_run, links)
    if not results.linkage.log:
        return table
    prelinks, pairs = finished.prelinks, np.column_stack([links.a, links.b])
    beforehand = _look_up(links.a, links.b, prelinks.pairs[:, 0], prelinks.pairs[:, 1], prelinks.probability)
    before = np.where(links.status == PRELINKED, beforehand, probability_before_review(results, pairs, np.nan))
    reviewer, time, reason = (np.full(len(links), "", object) for _ in range(3))
    for place in np.flatnonzero(links.status == ACCEPTED).tolist():
        status = results.journal.status((int(links.a[place]), int(links.b[place])))
        assert status
        entries = status.entries
        reviewer[place] = "; ".join(dict.fromkeys(entry.action.reviewer for entry in entries))
        time[place] = max(entry.action.time for entry in entries)
        reason[place] = "; ".join(dict.fromkeys(filter(None, (entry.decision.reason for entry in entries))))
    review = {"reviewer": reviewer, "time": time, "reason": reason}
    return {**table, "probability_before_review": before.round(PROBABILITY_DIGITS), **review}


def probability_before_review(results: Results, pairs: Ints, no_candidate: float = 0) -> Floats:
    """What the first reviewer of each of these (n, 2) pairs saw, or else what the sampler found.

    The sampler says nothing (NaN) of a pair that it was told the answer to.
    """
    finished, (a, b) = results.finished_run, pairs.T
    count, posterior = finished.blocks.candidates, finished.posterior
    before = _look_up(a, b, finished.fit.a[:count], finished.fit.b[:count], posterior.probability)
    before[np.isnan(before)] = no_candidate
    before[~posterior.constraints.open(a, b)] = np.nan
    decided = as_pairs(filter(is_pair, results.journal.subjects("accept", "reject")))
    for place in np.flatnonzero(np.isin(pair_keys(a, b), pair_keys(decided[:, 0], decided[:, 1]))).tolist():
        status = results.journal.status((int(a[place]), int(b[place])))
        if status and (seen := status.entries[0].decision.probability) is not None:
            before[place] = seen
    return before


def _look_up(a: Ints, b: Ints, among_a: Ints, among_b: Ints, values: Floats) -> Floats:
    """The value of each pair; NaN for one that is not among those that have values."""
    found = np.full(len(a), np.nan)
    _, wanted, known = np.intersect1d(pair_keys(a, b), pair_keys(among_a, among_b), True, return_indices=True)
    found[wanted] = values[known]
    return found


def joined_table(results: Results, columns_a: Sequence[str] = (), columns_b: Sequence[str] = ()) -> Table:
    """The accepted links with these columns, as they were read, headed a_NAME and b_NAME."""
    table = links_with_review(results, results.accepted)
    for side, names, rows in zip(SIDES, (columns_a, columns_b), results.accepted_pairs.T, strict=True):
        table |= {f"{side}_{name}": results.records(side).table[name].take(rows) for name in names}
    return table


def awaiting_table(results: Results) -> Table:
    """Likeliest first. `state` is what a reviewer has said of the pair, if anything."""
    finished, pairs = results.finished_run, results.accepted.awaiting
    probability = _look_up(pairs[:, 0], pairs[:, 1], *results.likely_pairs).round(PROBABILITY_DIGITS)
    order = np.argsort(-probability, kind="stable")
    a, b = pairs[order].T
    state = np.full(len(a), "", object)
    for place in np.flatnonzero(np.isin(a, finished.pending.pairs[:, 0])).tolist():
        if said := results.journal.state((int(a[place]), int(b[place]))):
            state[place] = WORDS[said]
    ids = {"id_a": finished.records_a.ids[a], "id_b": finished.records_b.ids[b]}
    return {**ids, "probability": probability[order], "state": state}


def draws_table(results: Results, progress: Progress, count: int = FEWEST_DRAWS) -> Table:
    """Plausible sets of links, one after another, numbered from 1."""
    results.check_draws(count)
    draws = results.draw(count, progress)
    a, b = np.concatenate(draws).T
    return {
        "id_a": Column(a, results.finished_run.records_a.ids),
        "id_b": Column(b, results.finished_run.records_b.ids),
        "draw": np.repeat(np.arange(1, count + 1, dtype=np.int32), [len(links) for links in draws]),
    }
