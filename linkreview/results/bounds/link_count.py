"""Hall & Fienberg's bounds on the number of links, with their assumptions checked against the links."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from linkreview.core.arrays import Floats
from linkreview.core.constraints import pair_keys
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings.design import SIDES
from linkreview.project.links import AUTO
from linkreview.results.bounds.close_pairs import ClosePairs, find_close_pairs, looks_deduplicated
from linkreview.results.bounds.confidence_set import (
    TEST_SIZE,
    ConfidenceSet,
    Membership,
    confidence_set,
    error_rate_limit,
    membership,
)
from linkreview.results.bounds.key import key_codes
from linkreview.results.bounds.permutation import MOST_PAIRS, permutation_test
from linkreview.results.run_results import Results
from linkreview.results.sheets import FIGURES, Sheet, percent, span, whole

BOUNDS_ASSUME = (
    "The confidence set does not use the model. It assumes that both files come from one population with the same "
    "kinds of error, that neither was de-duplicated on the key, and that the error rate is not too low."
)
MODEL_ASSUMES = "The Bayesian interval assumes that the model is right, which an audit can check."
_NOT_EXCLUDED = (
    "Pairs that differ on the whole key are usually excluded. Here the other fields link some beyond doubt, so they "
    "are allowed. The interval is the same either way."
)
# The bounds are a check on the model, so beyond its own range they allow for this multiple of the links that it loses.
_LOST_FOR_EACH_SEEN = 2


@dataclass(frozen=True, eq=False)
class Bounds:
    """`safe` is `as_asked` without any end that the links contradict, and `cautions` give the reasons."""

    key: tuple[str, ...]
    close: ClosePairs
    as_asked: ConfidenceSet
    safe: ConfidenceSet
    error_rate_limit: float
    limit_source: str
    cautions: tuple[str, ...]
    accepted: Membership
    exact_p_value: float | None
    bayesian: tuple[int, int]

    def across_error_rates(self, steps: int = 40) -> tuple[Floats, Floats]:
        """Error rates on either side of the limit, and the upper end that each would give."""
        rates = np.linspace(0, min(max(2 * self.error_rate_limit, 1.2 * self.as_asked.error_rate), 1), steps + 1)
        return rates, np.array([replace(self.as_asked, error_rate=rate).links_interval[1] for rate in rates], float)

    def summary(self) -> dict[str, Any]:
        return {
            "unique_pairs": self.as_asked.unique_pairs,
            "within_file_pairs": self.as_asked.within_file_pairs,
            "links_interval": list(self.safe.links_interval),
            "key": list(self.key),
            "epsilon": self.close.epsilon,
            "close_matching": self.as_asked.close_matching,
            "t_max": self.as_asked.most_left_out,
            "s_max": self.as_asked.most_far,
            "error_rate": self.as_asked.error_rate,
            "error_rate_limit": self.error_rate_limit,
            "links_in_set": self.accepted.inside,
            "exact_p_value": self.exact_p_value,
            "bayesian_interval": list(self.bayesian),
            "across_error_rates": [
                {"error_rate": round(rate, 4), "links_interval": [self.safe.links_interval[0], int(high)]}
                for rate, high in zip(*self.across_error_rates(8), strict=True)
            ],
            "warnings": list(self.cautions),
        }

    def sheet(self) -> Sheet:
        asked, safe, accepted, p_value = self.as_asked, self.safe, self.accepted, self.exact_p_value
        if p_value is None:
            exact = f"not run: over {MOST_PAIRS} pairs"
        else:
            exact = f"p = {p_value:.2g}, " + ("too many left out" if p_value <= TEST_SIZE else "passed")
        allowed = "none allowed" if safe.excludes else "allowed"
        rows = (
            ("Links, by the confidence set (95% or more)", span(*map(whole, safe.links_interval))),
            ("Links, by the Bayesian model (95%)", span(*map(whole, self.bayesian))),
            ("The accepted links lie in the set", "yes" if accepted.inside else "no"),
            ("Unique pairs that they leave out", f"{accepted.left_out:,} (at most {safe.most_left_out:,})"),
            ("Their pairs that are not close", f"{accepted.far:,} (at most {safe.most_far:,})"),
            ("Their pairs that differ on the whole key", f"{accepted.disagree_everywhere:,} ({allowed})"),
            ("Exact test for missed links", exact),
            ("Unique close pairs across the files (X)", whole(asked.unique_pairs)),
            ("Unique close pairs within a file (s)", whole(asked.within_file_pairs)),
            ("Most links among close pairs (c)", whole(asked.close_matching)),
            ("Error rate: true pairs that are not close (ξ)", percent(asked.error_rate)),
            (f"Upper limit of that rate, from {self.limit_source}", percent(self.error_rate_limit)),
        )
        closeness = f"differing on at most {self.close.epsilon} of" if self.close.epsilon else "agreeing on"
        title = f"Number of links, with close pairs {closeness} {', '.join(self.key)}"
        excluded = () if safe.excludes else (_NOT_EXCLUDED,)
        return Sheet(title, FIGURES, rows, (*self.cautions, BOUNDS_ASSUME, MODEL_ASSUMES, *excluded))

    def error_rates_sheet(self) -> Sheet:
        low = whole(self.safe.links_interval[0])
        rows = tuple(
            (percent(rate), span(low, whole(high)), "" if rate >= self.error_rate_limit else "too low")
            for rate, high in zip(*self.across_error_rates(8), strict=True)
        )
        return Sheet("Across error rates", ("Error rate", "Links", ""), rows)


def find_bounds(
    results: Results, key: Sequence[str], progress: Progress, epsilon: int = 0, error_rate: float | None = None
) -> Bounds:
    """With no `error_rate`, its upper limit is taken from the fitted links, or from the audit if that is higher."""
    if error_rate is not None and not 0 <= error_rate <= 1:
        raise InputError(f"The error rate is a share from 0 to 1, such as 0.15, not {error_rate}.")
    progress.report("Reading the key")
    close = find_close_pairs(*key_codes(results, key), epsilon, progress)
    codes = np.split(close.codes, [close.n_a])
    progress.report("Counting close pairs")
    limit, source = _error_rate_limit(results, close)
    safe = asked = confidence_set(close, limit if error_rate is None else error_rate)
    cautions = []
    if asked.error_rate < limit:
        safe = replace(safe, error_rate=1.0)
        cautions.append(
            f"An error rate of {percent(asked.error_rate)} is below the {percent(limit)} that {source} allow for this "
            "key, so the upper end is the size of the smaller file. Raise the error rate, or leave it to be estimated."
        )
    if thinned := [results.name(side) for side, own in zip(SIDES, codes, strict=True) if looks_deduplicated(own)]:
        a, b, probability = results.likely_pairs
        unique = np.isin(pair_keys(a, b), pair_keys(*close.unique_pairs.T), assume_unique=True)
        withdrawn = asked.unique_pairs - probability[unique].sum() > asked.most_left_out
        safe = replace(safe, within_file_pairs=asked.unique_pairs) if withdrawn else safe
        cautions.append(
            f"No key repeats in {' or '.join(thinned)}, though chance would repeat some, which suggests de-duplication "
            f"on this key. The lower end is therefore {'0' if withdrawn else 'less certain'}. Choose another key."
        )
    a, b = results.accepted.a, results.accepted.b
    safe = replace(safe, excludes=not close.disagree_everywhere(a, b)[results.accepted.status == AUTO].any())
    exact, standing = permutation_test(close, a, b), membership(close, safe, a, b)
    p_value, bayesian = exact.p_value if exact else None, results.link_count.interval
    return Bounds(tuple(key), close, asked, safe, limit, source, tuple(cautions), standing, p_value, bayesian)


def _error_rate_limit(results: Results, close: ClosePairs) -> tuple[float, str]:
    a, b, probability = results.likely_pairs
    finished, audit, (_, most_links) = results.finished_run, results.audit, results.link_count.interval
    lost = finished.fit.links_beyond + float(finished.fit.rough_probability[finished.blocks.candidates :].sum())
    unfound = _LOST_FOR_EACH_SEEN * lost + max(most_links - probability.sum(), 0)
    limit = error_rate_limit(close, a, b, probability, unfound)
    if audit and audit.complete and audit.recall and audit.recall.low > 0:
        links = results.accepted
        missed = len(links) * (1 / audit.recall.low - 1)
        audited = error_rate_limit(close, links.a, links.b, np.ones(len(links)), missed)
        if audited > limit:
            return audited, "the audited links"
    return limit, "the fitted links"
