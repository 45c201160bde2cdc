import numpy as np

from linkreview.core.progress import Progress
from linkreview.engine.suggest.passes import suggest_passes
from tests.engine.compare.made import compared, field, record_keys


def test_records_with_many_blanks_meet_through_whatever_fields_they_share():
    rng, size = np.random.default_rng(1), 20_000
    values = rng.integers(1, [[150], [200], [250], [300], [350]], (5, size)).astype(str)
    filled = rng.random((2, 5, size)) > 0.4
    a, b = ({f"x{n}": cells.tolist() for n, cells in enumerate(np.where(own, values, ""))} for own in filled)
    comparison, rows = compared(a, b, *(field(name, "code") for name in a)), np.arange(size)
    met = np.zeros(size, bool)
    for blocking in suggest_passes(comparison, Progress()):
        met |= (record_keys(comparison, blocking.keys, "a", rows) != 0) & (
            record_keys(comparison, blocking.keys, "b", rows) != 0
        )
    shared = filled.all(axis=0).sum(axis=0)
    assert met[shared >= 2].all()
    assert met[shared == 1].mean() > 0.9
