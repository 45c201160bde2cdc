"""Splitting every name of a column. One name of each shape is split, and shows which words of the rest go where."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkreview.core.arrays import Ints, Texts
from linkreview.engine.records.builder import ColumnBuilder
from linkreview.engine.records.checksums import sample
from linkreview.engine.records.names.name_words import bare, column_habits
from linkreview.engine.records.names.shapes import MOST_WORDS, Batch, NameWords
from linkreview.engine.records.names.split import THRESHOLDS, Layout, Parts, Vocabulary, name_key
from linkreview.engine.records.names.written import Written, read_name
from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Column

_HABITS_LEARNED_FROM = 100_000
# For each part, the places of its words in the name, and then -1.
_Template = list[list[int]]


def split_names(names: Strings, layout: Layout, vocabulary: Vocabulary) -> list[Column]:
    """A column for each of `Parts`, with a row for each name."""
    words, rewritten = NameWords(names), _habits(names)
    keys = _keys(words.words)
    leans = vocabulary.leans(keys)
    bands = np.searchsorted(THRESHOLDS, leans)
    templates: dict[int, _Template | None] = {0: None}
    builders = [ColumnBuilder() for _ in Parts._fields]
    for batch in words.batches():
        traits = [bands[batch.words]]
        if layout.order == "either":
            own = np.where(batch.words >= 0, leans[batch.words], np.inf)
            traits.append((own[:, :, None] > own[:, None, :]).sum(axis=2))
        # Words that may be one name between them are no longer judged one by one.
        batch.alone[_may_be_compound(batch, keys, vocabulary)] = True
        shapes, examples, places = words.shapes(batch, *traits)
        new = [place for place, shape in enumerate(shapes) if shape not in templates]
        for place, name in zip(new, batch.names[examples[new]], strict=True):
            written = read_name(rewritten(name))
            templates[shapes[place]] = _template(name, written, vocabulary.parts(written, layout))
        found = [templates[shape] for shape in shapes]
        alone = np.array([template is None for template in found])[places]
        singly = [vocabulary.parts(read_name(rewritten(name)), layout) for name in batch.names[alone]]
        table = np.array([template or [[-1] * MOST_WORDS] * len(builders) for template in found], np.int8)
        for part, builder in enumerate(builders):
            texts = _joined(words.words, batch.words, table[:, part][places])
            builder.add(texts.replaced(alone, [own[part] for own in singly]))
    return [builder.column() for builder in builders]


def beside_name(column: Column, what: str) -> Column:
    """The `suffix` of each name, or the `sex` that its title tells."""
    words, rewritten, builder = NameWords(column.values), _habits(column.values), ColumnBuilder()

    def told(names: Texts) -> Strings:
        return Strings.of(getattr(bare(rewritten(name)), what) for name in names)

    for batch in words.batches():
        _, examples, places = words.shapes(batch)
        texts = told(batch.names[examples]).take(places)
        builder.add(texts.replaced(batch.alone, told(batch.names[batch.alone])))
    return builder.column().at(column.codes)


def _habits(names: Strings) -> Callable[[str], str]:
    return column_habits(sample(names, _HABITS_LEARNED_FROM))


def _keys(words: Strings) -> Strings:
    others = ~words.matching("^[A-Za-z][a-z]+$|^[A-Z]{4,}$")
    return words.lower().replaced(others, map(name_key, words[others]))


def _may_be_compound(batch: Batch, keys: Strings, vocabulary: Vocabulary) -> Ints:
    """The names of over two words in which two neighbours make a known name."""
    rows, places = np.nonzero((batch.words[:, 1:] >= 0) & (batch.words[:, 2:3] >= 0).any(axis=1, keepdims=True))
    both = keys.take(batch.words[rows, places]).joined("", keys.take(batch.words[rows, places + 1]))
    return rows[vocabulary.are_compounds(both)]


def _template(name: str, written: Written, parts: Parts) -> _Template | None:
    """None if the parts cannot be told from the shape: if words were joined, cut, rewritten, moved or repeated."""
    words = [word.removesuffix(",") for word in name.split(" ")]
    place_of = {word: place for place, word in enumerate(words)}
    free = [place_of.get(word, -9) for word in written.names[written.marked :]]
    in_a_row = all(place >= 0 and place == free[0] + step for step, place in enumerate(free))
    pieces = [part.split() for part in parts]
    if len(place_of) < len(words) or not in_a_row or (written.marked and not free):
        return None
    if not all(word in place_of for piece in pieces for word in piece):
        return None
    return [[*map(place_of.__getitem__, piece), *[-1] * (MOST_WORDS - len(piece))] for piece in pieces]


def _joined(words: Strings, codes: Ints, places: Ints) -> Strings:
    """For each row of `codes`, its words in these places, with spaces between them."""
    rows, slots = np.nonzero(places >= 0)
    chosen = words.take(codes[rows, places[rows, slots]])
    offsets = np.append(0, np.bincount(rows, minlength=len(codes)).cumsum())
    kind = pa.large_list(pa.large_string())
    lists = pa.Array.from_buffers(kind, len(codes), [None, pa.py_buffer(offsets)], children=[chosen.arrow()])
    return Strings.from_arrow(pc.binary_join(lists, Strings.of([" "]).arrow()[0]))
