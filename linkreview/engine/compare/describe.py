"""From a field's values to all that comparing and blocking need to know of each."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from linkreview.core.arrays import Ints, Levels
from linkreview.core.progress import Progress
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.compare.comparators import comparator_of, levels_of, with_complete_priors
from linkreview.engine.compare.crossings import Crossing, Sides, crossing_keys
from linkreview.engine.compare.encoded_field import EncodedField
from linkreview.engine.compare.matcher import NO_MEMO, Matcher, build_matcher, joined_matchers
from linkreview.engine.compare.scale import build_scale, frequency_bands
from linkreview.engine.compare.spans import Batch, Spans
from linkreview.engine.compare.sure_pairs import learned_variants
from linkreview.engine.compare.values import Values, in_batches
from linkreview.engine.compare.words import Members, Words

# A table of levels of up to this many cells pays for itself in any scan.
_SMALL_MEMO = 4_000_000


class _Part(NamedTuple):
    """A batch of values, with what the whole field shows of them."""

    field: Field
    outcomes: Levels
    batch: Batch
    bands: Ints
    tags: dict[str, Ints]
    sets: dict[str, Members]


def encode_field(
    field: Field, values: Values, main_counts: Ints, sure_values: Sides | None, by_frequency: bool, progress: Progress
) -> EncodedField:
    """`sure_values` are the field's values on sure pairs, if it learns variants from them."""
    size, items = len(values.texts), max(len(values.a), len(values.b))
    counts = sum(map(values.counts, range(1, items)), main_counts).sum(axis=0)
    bands, masses = frequency_bands(counts if by_frequency else np.ones_like(counts))
    scale, outcomes = build_scale(levels_of(field), masses)
    tags = comparator_of(field).column_tags(values.texts)
    sets = {"variants": learned_variants(*sure_values, counts, values.hashes)} if sure_values else {}
    keys: dict[str, Ints] = {name: np.empty(size, np.int64) for name in comparator_of(field).keys}

    def part(batch: Batch) -> _Part:
        own_tags = {name: tag[batch.places] for name, tag in tags.items()}
        own_sets = {name: members.of(batch.places) for name, members in sets.items()}
        return _Part(field, outcomes, batch, bands[batch.places], own_tags, own_sets)

    def matcher_of(described: tuple[slice, Matcher, list[Ints]]) -> Matcher:
        places, matcher, hashes = described
        for whole, own in zip(keys.values(), hashes, strict=True):
            whole[places] = own
        return matcher

    described = in_batches(_described, values.texts, field, progress, part)
    matcher = joined_matchers(map(matcher_of, described), size, field.name)
    rows, columns = values.memo_shape
    memo = np.zeros((rows, columns), np.uint8) if rows * columns <= _SMALL_MEMO else NO_MEMO
    return EncodedField(with_complete_priors(field), values, scale, matcher, memo, keys)


def _described(part: _Part) -> tuple[slice, Matcher, list[Ints]]:
    comparator, texts = comparator_of(part.field), Spans.of(part.batch.texts)
    features = comparator.describe(texts, part.field).adding(part.tags, part.sets)
    matcher = build_matcher(levels_of(part.field), features, part.bands, part.outcomes)
    return part.batch.places, matcher, [key(texts) for key in comparator.keys.values()]


def with_crossings(fields: list[EncodedField]) -> list[EncodedField]:
    """The first given name is set against the first middle name, and the first family name against the last."""
    by_name, first = {field.name: field for field in fields}, {field.kind: field for field in reversed(fields)}

    @cache
    def keys(values: Values, word: int | None = None) -> Ints:
        texts = Spans.of(values.texts)
        if word is None:
            return crossing_keys(texts)
        words = Words(texts)
        return crossing_keys(words.spans.take(words.lasts if word else words.firsts))

    def crossing(own: Values, other: Values, other_keys: Ints) -> Crossing:
        return Crossing(keys(own), other_keys, other.a[0], other.b[0])

    for kind, word in (("given_name", 0), ("family_name", -1)):
        if "middle_name" in first and (field := first.get(kind)):  # type: ignore[call-overload]
            middles = first["middle_name"].values
            by_name[field.name] = replace(field, middles=crossing(field.values, middles, keys(middles, word)))
    return [
        replace(field, swaps=crossing(field.values, other.values, keys(other.values)))
        if (other := by_name.get(field.settings.swaps_with or ""))
        else field
        for field in by_name.values()
    ]
