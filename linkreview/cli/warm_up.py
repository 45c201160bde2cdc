"""`linkreview warm-up`: a tiny job that passes through every kernel, so that all are compiled and cached."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> None:
    from linkreview.blocks import curves
    from linkreview.blocks.raster import Raster
    from linkreview.example import Recipe, generate
    from linkreview.linkage.facade import Linkage
    from linkreview.linkage.warmup import mark_warm
    from linkreview.review.decisions import Ruling
    from linkreview.settings import Settings
    from linkreview.settings.comparison import Pass
    from linkreview.settings.estimation import SamplerSettings

    example = generate(Recipe(size_a=300, size_b=200))
    with Linkage() as linkage:
        linkage.choose(Settings(sampler=SamplerSettings(burn_in=10, sweeps=20)))
        linkage.set_table("a", example.a)
        linkage.set_table("b", example.b)
        linkage.run()
        fit, ledger = linkage.ready.fit, linkage.ledger
        assert ledger is not None
        curves(fit)
        raster = Raster(fit.a, fit.b, (fit.n_a, fit.n_b))
        raster.least(raster.whole(0, 0))
        linkage.record([ledger.draft([Ruling(int(fit.a[0]), int(fit.b[0]), "reject")], "linkreview")])
        # A file this small is not blocked unless it is told to be.
        passes = tuple(Pass((field.name,)) for field in linkage.settings.fields or () if field.use != "off")
        linkage.choose(linkage.chosen.replace(passes=passes[:2]))
        linkage.run()
    mark_warm()
