"""The links and the candidates as columns, ready to be written."""

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.engine.records.table import Column
from linkreview.project.links import PRELINKED, STATUSES, FinishedRun, Links
from linkreview.results.writers.table_file import Cells

PROBABILITY_DIGITS = 6
WEIGHT_DIGITS = 4


def links_table(finished: FinishedRun, links: Links) -> dict[str, Cells]:
    """Where any link was made beforehand, a last column `rule` says by what."""
    table: dict[str, Cells] = {
        "id_a": finished.records_a.ids[links.a],
        "id_b": finished.records_b.ids[links.b],
        "probability": links.probability.round(PROBABILITY_DIGITS),
        "status": Column(links.status.astype(np.int32), np.array(STATUSES, object)),
    }
    if finished.prelinks.names:
        table["rule"] = _rules(finished, links)
    return table


def candidates_table(finished: FinishedRun) -> dict[str, Cells]:
    """Heaviest first. Blocks are numbered from 1."""
    fit, count = finished.fit, finished.blocks.candidates
    return {
        "id_a": Column(fit.a[:count], finished.records_a.ids),
        "id_b": Column(fit.b[:count], finished.records_b.ids),
        "weight": fit.pattern_weights.round(WEIGHT_DIGITS)[fit.pattern[:count]],
        "probability": finished.probability.round(PROBABILITY_DIGITS),
        "block": finished.blocks.block + 1,
    }


def _rules(finished: FinishedRun, links: Links) -> Cells:
    prelinks = finished.prelinks
    rule: Ints = np.zeros(len(finished.records_a), np.int32)
    rule[prelinks.pairs[:, 0]] = prelinks.rule + 1
    return np.array(["", *prelinks.names], object)[np.where(links.status == PRELINKED, rule[links.a], 0)]
