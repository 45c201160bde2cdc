import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkreview.engine.records import dictionary
from linkreview.engine.records.checksums import checksums
from linkreview.engine.records.strings import Strings

TEXTS = st.lists(st.text("ab é\0", max_size=3) | st.text("ab", min_size=7, max_size=18), max_size=40)
QUICK = settings(max_examples=60, deadline=None, derandomize=True)


@QUICK
@given(TEXTS)
def test_packed_texts_behave_as_an_array_of_objects(texts):
    packed, plain = Strings.of(texts), np.array(texts, object)
    assert list(packed) == [packed[place] for place in range(-len(texts), 0)] == texts
    for which in (slice(1, None, 2), np.arange(len(texts))[::-3], packed != "", np.empty(0, int)):
        assert packed[which].tolist() == plain[which].tolist()
    assert (packed == "a").tolist() == [text == "a" for text in texts]
    assert checksums(packed).tolist() == [zlib.crc32(text.encode()) for text in texts]
    assert packed.lengths().tolist() == list(map(len, texts))
    assert packed.starting(b"a ").tolist() == [text.startswith(("a", " ")) for text in texts]
    assert packed.ending(b"b").tolist() == [text.endswith("b") for text in texts]
    assert Strings.together([packed, Strings.from_arrow(packed.arrow()[2:])]).tolist() == texts + texts[2:]


@QUICK
@given(st.lists(TEXTS, max_size=4), TEXTS)
def test_a_dictionary_numbers_texts_as_they_first_come(blocks, ordered):
    blocks = [sorted(ordered, key=lambda text: (len(text.encode()), text.encode())), *blocks]
    seen, numbering = {}, dictionary.Dictionary()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dictionary, "STEP", 30)
        for block in blocks:
            assert numbering.encode(Strings.of(block)).tolist() == [seen.setdefault(text, len(seen)) for text in block]
    assert numbering.values().tolist() == list(seen)
