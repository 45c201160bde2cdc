"""`linkreview demo`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    from linkreview.gui.app import main

    return main(demo=True)
