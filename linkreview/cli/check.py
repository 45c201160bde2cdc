"""linkreview check: try out an installed copy."""

import argparse

from linkreview.cli.common import say
from linkreview.core.errors import InputError


def run(args: argparse.Namespace) -> None:
    from linkreview.gui.system import obstacle

    if message := obstacle():
        raise InputError(message)
    from linkreview.gui.self_check import check

    check()
    say("This copy of linkreview works: it linked the demo and showed every page.")
