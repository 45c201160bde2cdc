"""`linkreview demo`."""

import argparse


def run(args: argparse.Namespace) -> int:
    from linkreview.gui.app import main

    return main(demo=True)
