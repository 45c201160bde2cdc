"""How many links there are in all, seen or not: the one count that the page, the summary and the report give."""

from dataclasses import dataclass

from linkreview.core.estimate import Estimate, Z
from linkreview.results.audit_correction import corrected_total
from linkreview.results.run_results import Results
from linkreview.results.sheets import count_cells, whole


@dataclass(frozen=True)
class LinkFigures:
    """`found` and `hidden` add up to the model's `total`. `audited` is the total by a finished audit, if there is one.

    `false` and `missed` are the errors that the model expects of the accepted links. `cautions` come before any figure.
    """

    found: float
    hidden: float
    total: Estimate
    audited: Estimate | None
    false: float
    missed: float
    cautions: tuple[str, ...]

    def __str__(self) -> str:
        value, ends = count_cells(self.total)
        hidden = f"about {whole(self.hidden)} more" if self.hidden >= 0.5 else "none"
        text = (
            f"The model has found about {whole(self.found)} links, and expects {hidden} to be still hidden. "
            f"That makes {value} in all, with a 95% range of {ends}."
        )
        return text + (" The audit makes it {} ({}).".format(*count_cells(self.audited)) if self.audited else "")


def link_figures(results: Results) -> LinkFigures:
    count, most = results.link_count, len(results.records(results.smaller))
    correction, audited = corrected_total(results), None
    if correction and correction.is_audited:
        value, margin = float(correction.matches.amount.sum()), Z * correction.matches.standard_error
        audited = Estimate(value, max(value - margin, 0), min(value + margin, most))
    right = float(results.accepted.probability.sum())
    errors = len(results.accepted) - right, max(count.expected - right, 0)
    cautions = tuple(filter(None, (count.caveat, *(correction.contradictions if correction else ()))))
    return LinkFigures(count.found, count.hidden, Estimate(count.expected, *count.interval), audited, *errors, cautions)
