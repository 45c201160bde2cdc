"""`linkreview warm-up`: a tiny job that passes through every kernel, so that all are compiled and cached."""

import argparse

import numpy as np

from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.design import SIDES
from linkreview.core.settings.estimation import SamplerSettings
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.core.warmup import mark_warm
from linkreview.engine.blocks import curves
from linkreview.engine.blocks.raster import Raster
from linkreview.engine.model.belief_propagation import strongest_rivals
from linkreview.engine.records.table import Table
from linkreview.example import Recipe, generate
from linkreview.project.journal.decisions import Decision
from linkreview.project.linkage import Linkage
from linkreview.review.search import SearchIndex


def run(args: argparse.Namespace) -> None:
    example = generate(Recipe(size_a=300, size_b=200))
    with Linkage() as linkage:
        linkage.choose(Settings(sampler=SamplerSettings(burn_in=10, sweeps=20)))
        for side, table in zip(SIDES, (example.a, example.b), strict=True):
            # Middle names have a kernel of their own. Any names will do for them.
            middles = table["first_name"].take(np.arange(len(table))[::-1])
            linkage.set_table(side, Table(table.name, {**table.columns, "middle_name": middles}))
        linkage.run()
        fit, journal = linkage.finished_run.fit, linkage.journal
        assert journal is not None
        curves(fit)
        strongest_rivals(fit.a, fit.b, fit.weights)  # which only large files need
        raster = Raster(fit.a, fit.b, (fit.n_a, fit.n_b))
        raster.least(raster.whole(0, 0))
        linkage.record([journal.draft([Decision(int(fit.a[0]), int(fit.b[0]), "reject")], "linkreview")])
        SearchIndex(example.b, Progress()).search("anna", 1)
        # A file this small is not blocked unless it is told to be.
        passes = tuple(Pass((field.name,)) for field in linkage.settings.fields or () if field.use != "off")
        linkage.choose(linkage.chosen.replace(passes=passes[:2]))
        linkage.run()
    mark_warm()
