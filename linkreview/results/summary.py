"""The figures of a run, under the keys that users' scripts rely on."""

from typing import Any

import numpy as np

from linkreview.core.progress import Progress
from linkreview.engine.evaluate.scores import pairs_completeness, score_links
from linkreview.project.linkage import Linkage
from linkreview.project.links import STATUSES, Links
from linkreview.results.link_figures import link_figures
from linkreview.results.run_results import Results


def summary(linkage: Linkage, written: Links | None = None) -> dict[str, Any]:
    """`written` are the links that were exported; by default all of them, unreviewed ones too."""
    finished, truth = linkage.finished_run, linkage.truth
    fit, blocks, posterior = finished.fit, finished.blocks, finished.posterior
    written = finished.links if written is None else written
    results = Results(linkage)
    count = link_figures(results)
    completeness = blocks.completeness_estimate
    if truth is not None:
        completeness = pairs_completeness(fit.a[: blocks.candidates], fit.b[: blocks.candidates], truth)
    by_status = np.bincount(written.status, minlength=len(STATUSES)).tolist()
    figures: dict[str, Any] = {
        "records": {"a": fit.n_a, "b": fit.n_b},
        "pairs_compared": int(fit.pairs_compared),
        "never_compared": {"a": len(fit.never_compared_a), "b": len(fit.never_compared_b)},
        "blocks": {
            "w0": float(blocks.w0),
            "count": int(blocks.count),
            "single_pair": int(blocks.single_pair),
            "largest": [int(size) for size in blocks.largest],
            "candidate_pairs": int(blocks.candidates),
            "reduction_ratio": float(blocks.reduction_ratio),
            "pairs_completeness": float(completeness),
            "pairs_completeness_source": "estimate" if truth is None else "truth",
        },
        "links": {
            "written": len(written),
            "expected": float(count.total.value),
            "interval": [int(end) for end in count.total[1:]],
            "found": float(count.found),
            "hidden": float(count.hidden),
            "expected_missed": float(max(count.total.value - written.probability.sum(), 0)),
            "audited": count.audited and {"estimate": count.audited.value, "interval": list(count.audited[1:])},
            "awaiting_review": len(written.awaiting),
            "by_status": dict(zip(STATUSES, by_status, strict=True)),
        },
        "sampler": {
            "chains": int(posterior.traces.chains),
            "sweeps": int(posterior.traces.sweeps),
            "max_rhat": float(posterior.diagnostics.max_rhat),
            "min_ess": float(posterior.diagnostics.min_ess),
        },
        "population": _population(results) if linkage.settings.design else None,
        "warnings": list(dict.fromkeys([*count.cautions, *linkage.warnings])),
        "seconds": {stage: round(seconds, 3) for stage, seconds in linkage.seconds.items()},
    }
    if truth is not None:
        figures["truth"] = score_links(written.a, written.b, truth).figures()
    return figures


def _population(results: Results) -> dict[str, Any]:
    # Imported here, so that a run with no design does not wait for it.
    from linkreview.results.population.coverage import estimate_coverage
    from linkreview.results.population.numbers import coverage_summary

    return coverage_summary(estimate_coverage(results, Progress()))
