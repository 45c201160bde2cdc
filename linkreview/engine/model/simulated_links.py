"""True pairs drawn from the model, which show how many links the passes miss or the weights cannot tell from chance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from linkreview.core.arrays import Flags, Floats, Ints, Levels
from linkreview.core.constraints import pair_keys
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import key_source
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.model.band_dependence import own_levels
from linkreview.engine.model.error_chain import ErrorChain
from linkreview.engine.model.level_index import LevelIndex

# Equal shares are drawn from m, from m with its log odds of error raised, and with independent errors at two rates, so
# that every degree of messiness is drawn. The first of those rates also has this share of the links that are simulated.
_RAISED, _ERROR_RATES, _SHARE_AT_RANDOM = 1.5, (0.15, 0.45), 0.003
_DONORS, _MOST_RECORDS = 6000, 100_000


@dataclass(frozen=True, eq=False)
class SimulatedLinks:
    """An importance sample, in which each stands for `shares` of all links. `met`: a blocking pass would compare it.

    Each is given the blanks of two real records, taken at random, and the rarity of one's values, so those need no
    model. `as_a` and `as_b` are the patterns that it would have with no error and with one record's blanks alone.
    """

    patterns: Levels
    shares: Floats
    met: Flags
    as_a: Levels
    as_b: Levels


def simulate_links(
    comparison: Comparison, passes: Sequence[Pass], layout: LevelIndex, chain: ErrorChain, found: Ints, count: int
) -> SimulatedLinks:
    """`found` holds (n, 2) rows of likely links."""
    rng, n_a, n_b = np.random.default_rng(comparison.settings.seed), comparison.n_a, comparison.n_b
    count -= count % 4
    a = comparison.shuffled_a[_drawn(count, n_a, rng)]
    b = comparison.shuffled_b[_drawn(count, n_b, rng)]
    blank = comparison.levels(a, b) == 0
    own_a, own_b = own_levels(comparison, "a", a), own_levels(comparison, "b", b)
    # More of the smaller file's records have a link, so they are more like the linked.
    own = np.where(rng.random((count, 1)) * (n_a**2 + n_b**2) < n_b**2, own_a, own_b)
    own = np.where(own > 0, own, np.maximum(own_a, own_b))

    proposals = [chain, chain.messier(_RAISED), *map(chain.with_independent_errors, _ERROR_RATES)]
    parts = np.split(blank, len(proposals))
    places = layout.places(np.vstack([one.draw(layout, part, rng) for one, part in zip(proposals, parts, strict=True)]))
    bands = layout.bands
    band = np.where(bands[layout.places(own)] > 1, layout.band[layout.places(own)], layout.band[places])
    places += np.minimum(band, bands[places] - 1) - layout.band[places]
    patterns = (places - layout.starts[:-1]).astype(np.uint8)
    log_densities = [one.log_state_density(chain.states_of(layout, patterns)) for one in proposals]
    ratios = np.exp(log_densities - np.logaddexp.reduce(log_densities))
    shares = ratios[0] + _SHARE_AT_RANDOM * ratios[2]
    met = _met(comparison, passes, layout, patterns, found, rng)
    return SimulatedLinks(patterns, shares / shares.sum(), met, own * (own_a > 0), own * (own_b > 0))


def _drawn(count: int, records: int, rng: np.random.Generator) -> Ints:
    """Places in the shuffled order, each as often as any other. Its first few are already a sample of a large file."""
    return rng.permutation(max(count, min(records, _MOST_RECORDS)))[:count] % records


def _met(
    comparison: Comparison,
    passes: Sequence[Pass],
    layout: LevelIndex,
    patterns: Levels,
    found: Ints,
    rng: np.random.Generator,
) -> Flags:
    """A level does not say which keys agree, so each field borrows that from a found link at the same level.

    A pass is one bit. A key of a field that is not compared is taken to agree.
    """
    if not passes:
        return np.ones(len(patterns), bool)
    ranks = pair_keys(comparison.ranks_a[found[:, 0]], comparison.ranks_b[found[:, 1]])
    first = np.argpartition(ranks, _DONORS)[:_DONORS] if len(ranks) > _DONORS else np.arange(len(ranks))
    a, b = found[first[np.argsort(ranks[first])]].T
    plain, fields = layout.without_bands, {field.name: number for number, field in enumerate(comparison.fields)}
    fails, uses = np.zeros((layout.fields, len(a)), np.uint64), np.zeros(layout.fields, np.uint64)
    for key in dict.fromkeys(key for blocking in passes for key in blocking.keys):
        field, part = key_source(comparison, key)
        if field.name in fields:
            bits = np.uint64(sum(1 << number for number, blocking in enumerate(passes) if key in blocking.keys))
            left = field.key(part, "a", a)
            fails[fields[field.name]] |= bits * ((left != field.key(part, "b", b)) | (left == 0))
            uses[fields[field.name]] |= bits
    failed = np.zeros(len(patterns), np.uint64)
    lent, wanted = layout.bands_dropped(comparison.levels(a, b)), layout.bands_dropped(patterns)
    for number in range(layout.fields):
        # At a level that no found link has, every key agrees if the values are the same, and otherwise none does.
        otherwise = uses[number] * ~plain.same[plain.span(number)]
        sizes = np.bincount(lent[:, number], minlength=len(otherwise))
        levels = np.append(lent[:, number], np.flatnonzero(sizes == 0))
        pool = np.append(fails[number], otherwise[sizes == 0])[np.argsort(levels, kind="stable")]
        sizes, own = np.maximum(sizes, 1), wanted[:, number]
        failed |= pool[(np.cumsum(sizes) - sizes)[own] + (rng.random(len(own)) * sizes[own]).astype(np.int64)]
    return failed != np.uint64((1 << len(passes)) - 1)
