"""How many pairs some blocking passes would compare, and how long that would take."""

from collections.abc import Sequence
from dataclasses import dataclass

from linkreview.core.progress import Progress
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import are_large, plan
from linkreview.engine.compare.comparison import Comparison
from linkreview.gui.widgets.text import count, duration

# Where the smaller file has more records than this, the pairs are estimated from a sample of it.
_MOST_COUNTED, _SAMPLED = 100_000, 10_000


@dataclass(frozen=True)
class Workload:
    """`never` counts the records of A and of B that no pass would compare, which a sample cannot tell.

    Settling the plain links of large files first leaves fewer pairs, so there the time is an `upper_limit`.
    """

    pairs_by_pass: tuple[int, ...]
    pairs: int
    all_pairs: int
    seconds: float
    never: tuple[int, int] | None
    upper_limit: bool

    @classmethod
    def of(cls, comparison: Comparison, passes: Sequence[Pass], progress: Progress) -> "Workload":
        n_a, n_b = comparison.n_a, comparison.n_b
        if min(n_a, n_b) < _MOST_COUNTED:
            made = plan(comparison, passes, progress)
            never: tuple[int, int] | None = len(made.never_compared_a), len(made.never_compared_b)
        else:
            rows = (comparison.shuffled_a[:_SAMPLED], None) if n_a < n_b else (None, comparison.shuffled_b[:_SAMPLED])
            made, never = plan(comparison, passes, progress, *rows), None
        each = n_a * n_b / made.all_pairs
        by_pass, limited = tuple(round(each * pairs) for pairs in made.pairs_by_pass), are_large(comparison)
        return cls(by_pass, round(each * made.pairs), n_a * n_b, each * made.expected_seconds, never, limited)

    def __str__(self) -> str:
        return f"{'' if self.never else 'About '}{count(self.pairs, 'pair')}, {self.time}"

    @property
    def time(self) -> str:
        return ("" if self.seconds < 1 else "at most " if self.upper_limit else "about ") + duration(self.seconds)
