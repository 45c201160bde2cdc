"""The report's sections for a methodologist: the blocks, the sampler, the fields' weights and the bounds."""

import numpy as np

from linkreview.engine import blocks
from linkreview.engine.compare.levels import Agreement
from linkreview.results.bounds.link_count import Bounds
from linkreview.results.report.charts import chart
from linkreview.results.report.html_page import Section
from linkreview.results.run_results import Results
from linkreview.results.sheets import FIGURES, Sheet, figure, percent, span, whole

_AGREEMENTS = (Agreement.SAME, Agreement.CLOSE, Agreement.DIFFERENT, Agreement.MISSING)


def blocks_section(results: Results) -> Section:
    fit, made, truth = results.finished_run.fit, results.finished_run.blocks, results.linkage.truth
    curves = blocks.curves(fit, results.linkage.truth_mask, 0 if truth is None else len(truth))
    w0 = np.linspace(min(curves.w0[-1], made.w0), max(curves.w0[0], made.w0), 200)
    steps = [curves.step(each) for each in w0]
    completeness = "Pairs completeness, " + ("from the truth" if curves.from_truth else "an estimate")
    rows = (
        ("Pairs compared", whole(fit.pairs_compared)),
        ("Threshold w₀", figure(made.w0)),
        ("Candidate pairs", whole(made.candidates)),
        ("Blocks (of a single pair)", f"{made.count:,} ({made.single_pair:,})"),
        ("Largest block", " × ".join(map(whole, made.largest))),
        ("Reduction ratio", percent(made.reduction_ratio, 2)),
        (completeness, percent(curves.completeness[curves.step(made.w0)], 2)),
    )
    sizes = {f"{share:.0%}": curves.size_quantiles[steps, place] for place, share in enumerate(blocks.QUANTILES)}
    nines = -np.log10(np.maximum(1 - curves.reduction_ratio[steps], 1 / max(fit.pairs_compared, 1)))
    band = {"Estimate": curves.completeness[steps]}
    if (curves.completeness_low < curves.completeness).any():
        band |= {"At least": curves.completeness_low[steps], "At most": curves.completeness_high[steps]}
    charts = (
        chart("Number of blocks", "w₀", w0, {"": curves.blocks[steps].astype(float)}, made.w0, whole_y=True),
        chart(
            "Records in a block, by quantile",
            "w₀",
            w0,
            {name: np.log10(np.maximum(size, 1)) for name, size in sizes.items()},
            made.w0,
            lambda power: whole(10**power),
            whole_y=True,
        ),
        chart("Reduction ratio", "w₀", w0, {"": nines}, made.w0, lambda n: percent(1 - 10**-n, 0), whole_y=True),
        chart(completeness, "w₀", w0, band, made.w0, lambda y: f"{100 * y:.4g}%"),
    )
    text = (
        "Only pairs that weigh more than w₀ are candidates for a link. The dashed line marks the value that was used."
    )
    return Section("Blocks", (text,), charts, (Sheet("", FIGURES, rows),))


def sampler_section(results: Results) -> Section:
    posterior = results.finished_run.posterior
    traces, diagnostics = posterior.traces, posterior.diagnostics
    figures = zip(diagnostics.names, diagnostics.rhat, diagnostics.ess, strict=True)
    rows = tuple((name, f"{rhat:.3f}", whole(ess)) for name, rhat, ess in figures)
    note = (
        f"{traces.chains} chains, each of {traces.sweeps:,} sweeps after {traces.burn_in:,} of burn-in. The largest "
        f"Monte Carlo error of a probability is {diagnostics.largest_error:.3f}."
    )
    sweeps = np.arange(1.0, traces.sweeps + 1)
    charts = tuple(
        chart(name, "Sweep", sweeps, {f"Chain {n}": chain[traces.burn_in :] for n, chain in enumerate(trace[:3], 1)})
        for name, trace in list(traces.named().items())[:2]
    )
    sheet = Sheet("", ("Quantity", "R-hat", "Effective sample size"), rows, (note,))
    return Section("Sampler", (diagnostics.verdict,), charts, (sheet,))


def weights_section(results: Results) -> Section:
    model, rows = results.finished_run.fit.model, []
    for place, table in enumerate(model.tables):
        kinds = model.layout.agreement[model.layout.span(place)]
        shares = (percent(table.m[kinds == kind].sum() / table.m.sum()) for kind in _AGREEMENTS)
        rows.append((table.name, *shares, span(f"{table.weights.min():+.1f}", f"{table.weights.max():+.1f}")))
    notes = ["How true pairs compare on each field. A weight is the log of the odds that a level gives."]
    if model.dependencies:
        pairs = "; ".join(f"{one} and {another}" for one, another, _ in model.dependencies)
        notes.append(f"The model allows for these fields agreeing together: {pairs}.")
    sheet = Sheet("", ("Field", "Same", "Close", "Different", "Blank", "Weights"), tuple(rows), tuple(notes))
    return Section("What each field contributes", sheets=(sheet,))


def bounds_section(bounds: Bounds) -> Section:
    rates, highs = bounds.across_error_rates()
    lines = {"Upper end": highs, "Lower end": np.full(len(rates), bounds.safe.links_interval[0])}
    lines["Bayesian"] = np.full(len(rates), np.mean(bounds.bayesian))
    asked = 100 * bounds.as_asked.error_rate
    drawn = chart("Number of links", "Error rate, %", 100 * rates, lines, asked, whole_y=True)
    return Section("Bounds without the model", charts=(drawn,), sheets=(bounds.sheet(),))
