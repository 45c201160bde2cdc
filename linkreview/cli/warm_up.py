"""`linkreview warm-up`, which the window starts on first use."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> None:
    from linkreview.linkage.warmup import warm_up

    warm_up()
