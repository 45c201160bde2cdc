import numpy as np

from linkreview.engine.records.strings import Strings
from linkreview.engine.records.table import Table
from linkreview.engine.suggest import row_sample
from linkreview.engine.suggest.sketch import fold, folded_hashes


def test_hashes_are_alike_where_folded_values_are():
    values = ["", "0", "00", "0.0", "7", "007", "7.00", "70", "7.5", "07a", "Ann", "ANN", "Zoë", "ZOË", "ΟΔΟΣ", "οδος"]
    hashes, folded = folded_hashes(Strings.of(values)), np.array([fold(value) for value in values])
    assert np.array_equal(hashes[:, None] == hashes, folded[:, None] == folded)
    assert hashes[0] == 0


def test_the_sample_depends_on_neither_the_order_of_rows_nor_the_size_of_steps(monkeypatch):
    monkeypatch.setattr(row_sample, "SAMPLE_ROWS", 50)
    table = Table.of("a", {"n": map(str, range(900)), "code": (str(number % 7) for number in range(900))})
    expected = table["n"].cells(row_sample.sample_rows(table)).tolist()
    monkeypatch.setattr(row_sample, "STEP", 64)
    shuffled = table.take(np.random.default_rng(1).permutation(900))
    assert shuffled["n"].cells(row_sample.sample_rows(shuffled)).tolist() == expected
    assert len(set(expected)) == 50
