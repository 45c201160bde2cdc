"""The links and the candidates as columns, ready to be written."""

import numpy as np

from linkreview.core.arrays import Ints
from linkreview.export.tables import Cells
from linkreview.linkage.links import PRELINKED, STATUSES, Links, Ready
from linkreview.records.table import Column

PROBABILITY_DIGITS = 6
WEIGHT_DIGITS = 4


def links_table(ready: Ready, links: Links) -> dict[str, Cells]:
    """Where any link was made beforehand, a last column `rule` says by what."""
    table: dict[str, Cells] = {
        "id_a": ready.records_a.ids[links.a],
        "id_b": ready.records_b.ids[links.b],
        "probability": links.probability.round(PROBABILITY_DIGITS),
        "status": Column(links.status.astype(np.int32), np.array(STATUSES, object)),
    }
    if ready.prelinks.names:
        table["rule"] = _rules(ready, links)
    return table


def candidates_table(ready: Ready) -> dict[str, Cells]:
    """Heaviest first. Blocks are numbered from 1."""
    fit, count = ready.fit, ready.blocks.candidates
    return {
        "id_a": Column(fit.a[:count], ready.records_a.ids),
        "id_b": Column(fit.b[:count], ready.records_b.ids),
        "weight": fit.pattern_weights.round(WEIGHT_DIGITS)[fit.pattern[:count]],
        "probability": ready.probability.round(PROBABILITY_DIGITS),
        "block": ready.blocks.block + 1,
    }


def _rules(ready: Ready, links: Links) -> Cells:
    prelinks = ready.prelinks
    rule: Ints = np.zeros(len(ready.records_a), np.int32)
    rule[prelinks.pairs[:, 0]] = prelinks.rule + 1
    return np.array(["", *prelinks.names], object)[np.where(links.status == PRELINKED, rule[links.a], 0)]
