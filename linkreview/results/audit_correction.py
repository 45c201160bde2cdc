"""What a finished audit says of the number of links, in place of what the model says.

This is the two-phase (double sampling) estimator: the links of each stratum of the audit are its size times the audited
share that has a partner. Each error that was found stands for its stratum's size over its sample, in its own record's
groups, so links that are missed mostly in one group are put back there.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from linkreview.core.arrays import Floats, Ints, sums_by
from linkreview.core.settings.design import SIDES, Side
from linkreview.project.journal.decisions import NO_ROW
from linkreview.results.matches import Matches, modelled_matches
from linkreview.results.run_results import Results, facing
from linkreview.results.sheets import whole
from linkreview.review.audit.audit_sample import PlacedSample
from linkreview.review.audit.project_audits import latest_audit

# A smaller sample that agrees with the model would add only noise.
FEWEST_ANSWERS = 100
# Even against the model, an audit is not believed if one slip would change more than this share of the records.
_MOST_FOR_ONE_ANSWER = 1 / 30
_UNLIKELY = 0.01


@dataclass(frozen=True, eq=False)
class Correction:
    """`method` says how the audit was used, and `contradictions` where it cannot be squared with the model."""

    modelled: Matches
    matches: Matches
    method: tuple[str, ...] = ()
    contradictions: tuple[str, ...] = ()

    @property
    def is_audited(self) -> bool:
        return self.matches is not self.modelled


@dataclass(frozen=True, eq=False)
class _Part:
    """The audit of the linked records, whose errors are false links, or of the unlinked, whose errors are missed links.

    `errors` are the (n, 2) pairs that were found to be so, each with its `weight`. `heaviest` is the most records that
    any one answer stands for.
    """

    linked: bool
    size: int
    answers: int
    errors: Ints
    weight: Floats
    heaviest: float


def corrected_total(results: Results) -> Correction | None:
    """For the number of links in all, which either file gives. None, at no cost, if there is no audit."""
    return corrected_matches(results, results.smaller) if results.audit else None


def corrected_matches(results: Results, side: Side) -> Correction:
    """The model's matches, with those of each part that the latest audit has measured replaced."""
    modelled, audit = modelled_matches(results, side), latest_audit(results.linkage)
    if not (audit and results.audit and results.audit.complete):
        return Correction(modelled, modelled)
    audited, number = SIDES[audit.sample.side], audit.sample.number
    if sum(audit.sample.sizes) != len(results.records(audited)):
        return Correction(modelled, modelled, (f"Audit {number} is not used, because it was of other records.",))
    is_linked = results.holding(audited, results.accepted_pairs)
    of_linked = np.append(is_linked, False)[modelled.rows(audited)]
    gained = len(results.accepted) - sum(audit.sample.sizes[:-1])
    parts = {linked: modelled.where(of_linked == linked) for linked in (True, False)}
    method, contradictions, used = [], [], False
    for part in _parts(audit):
        own = parts[part.linked]
        # Review since the audit has already mended this many of the errors that it measured.
        mended = max(-gained if part.linked else gained, 0)
        expected = mended + abs(part.linked * len(results.accepted) - float(own.amount.sum()))
        kind, among = ("false", "links") if part.linked else ("missed", "unlinked records")
        found = f"Audit {number} found {len(part.errors):,} {kind} links in {part.answers:,} {among}"
        is_enough = part.heaviest <= max(_MOST_FOR_ONE_ANSWER * part.size, 2)
        if contradicts := _contradicts(part, expected, own.standard_error):
            advice = " That sample is too small to correct the figures. Draw a larger one." * (not is_enough)
            expects = expected * part.answers / part.size
            contradictions.append(f"{found}, where the model expects {expects:,.1f}.{advice}")
        if is_enough and (contradicts or part.answers >= min(FEWEST_ANSWERS, part.size / 2)):
            parts[part.linked], used = _measured(results, part, own, mended), True
            method.append(f"{found}, which stand for {whole(part.weight.sum())} and replace the model's figure.")
        else:
            agreeing = ", with which they agree" * (not contradicts)
            method.append(f"{found}: too few to replace the model's figure{agreeing}.")
    return Correction(modelled, parts[True] + parts[False] if used else modelled, tuple(method), tuple(contradictions))


def _parts(audit: PlacedSample) -> Iterator[_Part]:
    """Unsure answers are left out. A part is measured only if each of its strata has an answer."""
    sample, outcome = audit.sample, np.array(audit.outcomes(), object)
    sizes, stratum = np.array(sample.sizes), np.array([item.stratum for item in sample.items], np.intp)
    answers = np.bincount(stratum[outcome != "unsure"], minlength=len(sizes))
    holds_links = np.arange(len(sizes)) < len(sizes) - 1
    for linked, error in (True, "no_partner"), (False, "other_partner"):
        strata = (holds_links == linked) & (sizes > 0)
        if not (strata.any() and answers[strata].all()):
            continue
        items = np.flatnonzero(strata[stratum] & (outcome == error))
        if linked:
            pairs = facing(np.column_stack([audit.rows[items], audit.partners[items]]), SIDES[sample.side])
        else:
            pairs = np.array([answer[0] for row in audit.rows[items].tolist() if (answer := audit.answer(row))])
        weight = sizes[stratum[items]] / answers[stratum[items]]
        errors = pairs.reshape(-1, 2).astype(np.intp)
        heaviest = float((sizes[strata] / answers[strata]).max())
        yield _Part(linked, int(sizes[strata].sum()), int(answers[strata].sum()), errors, weight, heaviest)


def _contradicts(part: _Part, expected: float, standard_error: float) -> bool:
    """An exact binomial test, at whichever end of the model's own range suits the audit best."""
    from scipy.special import bdtr

    low, high = np.clip((expected + 2 * standard_error * np.array([-1, 1])) / part.size, 0, 1)
    found = len(part.errors)
    too_many = found > 0 and 1 - bdtr(found - 1, part.answers, high) < _UNLIKELY
    return bool(too_many or bdtr(found, part.answers, low) < _UNLIKELY)


def _measured(results: Results, part: _Part, modelled: Matches, mended: int) -> Matches:
    """The part's matches by the audit: its accepted links, less or plus the weighted errors not yet `mended`."""
    side = modelled.side
    weight = part.weight * max(1 - mended / (part.weight.sum() or 1), 0)
    variance = part.weight * (part.weight - 1) * (1 - len(part.weight) / (part.answers + 1))
    errors = replace(Matches.certain(side, part.errors), amount=-weight if part.linked else weight, variance=variance)
    errors = errors.where(errors.row != NO_ROW)

    # A sample that shows no error does not prove that there is none, so the variance allows for one more. It would
    # lie where the model has its doubts, or anywhere.
    members = results.holding(side, results.accepted_pairs) == part.linked
    rows = np.flatnonzero(members)
    doubt = sums_by(modelled.row, modelled.variance, len(members))[rows]
    share = doubt + (doubt.sum() or 1) / max(len(rows), 1)
    each = part.size / part.answers
    nothing = np.zeros(len(rows))
    unseen = Matches(side, rows, np.full(len(rows), NO_ROW), nothing, each * (each - 1) * share / share.sum(), nothing)
    return errors + unseen + Matches.certain(side, results.accepted_pairs[: None if part.linked else 0])
