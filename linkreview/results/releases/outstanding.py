"""What is unfinished, or does not add up, when the links are about to be signed off."""

import numpy as np

from linkreview.project.journal.decisions import State, is_pair
from linkreview.results.audit_correction import corrected_total
from linkreview.results.exports.links import probability_before_review
from linkreview.results.run_results import Results
from linkreview.results.scope import who_counts
from linkreview.review import project_review

# A pair beyond these probabilities is one of which the model is sure.
_SURE = 0.99
_UNLIKELY = 0.01


def outstanding(results: Results) -> list[str]:
    """In sentences."""
    awaiting = len(results.accepted.awaiting)
    found = [f"Pairs that await review, and are left out: {awaiting:,}."] if awaiting else []
    if not results.finished_run.posterior.diagnostics.converged:
        found.append("The sampler has not converged.")
    found += project_review.outstanding(results.linkage)
    if correction := corrected_total(results):
        found += correction.contradictions
    return found + _contrary_decisions(results) + _unconfirmed(results)


def _contrary_decisions(results: Results) -> list[str]:
    """Reviewers will overrule a few sure answers. A Poisson test says whether they have overruled too many."""
    from scipy.special import pdtrc

    sampled, count = results.finished_run.posterior.probability, results.link_count
    # The model's own range for the number of links says how many more it could have overlooked.
    overlooked = sampled[sampled < 1 - _SURE].sum() + count.interval[1] - count.found
    found = []
    overruled: tuple[tuple[State, float, str], ...] = (
        ("reject", (1 - sampled[sampled > _SURE]).sum(), "rejected {:,} pairs that the model was sure were links"),
        ("accept", overlooked, "accepted {:,} pairs that the model was sure were not links"),
    )
    for state, allowed, what in overruled:
        pairs = np.array(sorted(filter(is_pair, results.journal.subjects(state))), np.int32).reshape(-1, 2)
        before = probability_before_review(results, pairs)
        contrary = np.count_nonzero(before > _SURE if state == "reject" else before < 1 - _SURE)
        if contrary > 1 and pdtrc(contrary - 1, allowed) < _UNLIKELY:
            found.append(f"Reviewers {what.format(contrary)}, where it allows for about {allowed:,.1f}.")
    return found


def _unconfirmed(results: Results) -> list[str]:
    """Each unmatched record of a survey adds its whole weight to the undercount, so somebody should have searched."""
    design = results.finished_run.settings.design
    if not (design and design.kind == "survey"):
        return []
    side, paired = design.survey, np.concatenate([results.accepted_pairs, results.accepted.awaiting])
    settled = results.holding(side, paired) | results.coded(side, "no_match", "too_little")
    unconfirmed = np.count_nonzero(who_counts(results, side) & ~settled)
    return [f"Survey records that nobody has confirmed as unmatched: {unconfirmed:,}."] if unconfirmed else []
