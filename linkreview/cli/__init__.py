"""Each command is a module with `run(args)` and any `add_arguments(parser)`, imported only when it is named."""

import argparse
import gc
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from linkreview.cli.common import say
from linkreview.core.allocator import reuse_freed_memory
from linkreview.core.errors import Cancelled, InputError
from linkreview.core.version import version

# name: (module, what it does). One with no description is for linkreview's own use.
COMMANDS = {
    "demo": ("demo", "open the window on the example census and survey"),
    "link": ("link", "link two files, with no window"),
    "decide": ("decide", "import decisions into a project"),
    "follow-up": ("follow_up", "write the cases for field follow-up, or import their answers"),
    "update": ("update", "take a new delivery of either file; decisions are kept"),
    "refresh": ("refresh", "run the stages of a project that are out of date"),
    "export": ("export", "write a project's accepted links"),
    "table": ("table", "write joined links, outcomes, the queue, the log or plausible link sets"),
    "bounds": ("bounds", "bound the number of links without the model"),
    "population": ("population", "estimate coverage and the size of the population"),
    "regress": ("regress", "regress a column of one file on columns of the other"),
    "sign-off": ("sign_off", "freeze the accepted links as a numbered release"),
    "releases": ("releases", "list the releases, or write one"),
    "report": ("report", "write the report, as one HTML file"),
    "score-pairs": ("score_pairs", "score given pairs of records"),
    "duplicates": ("duplicates", "find the duplicates within one file"),
    "fetch-model": ("fetch_model", "download a model for the optional embedding comparator"),
    "check": ("check", "try out this copy: link the demo and show every page"),
    "warm-up": ("warm_up", ""),
}
INPUT_FAULT, OWN_FAULT, INTERRUPTED = 2, 1, 130


def main() -> NoReturn:
    """The entry point of the process."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    reuse_freed_memory()
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # jobs use no more, and starting the others takes time
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in COMMANDS or arguments[0] == "demo":
        sys.exit(execute(arguments))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that unfinished files are removed
    gc.set_threshold(200_000)  # the imports make many objects and no garbage
    code = execute(arguments)
    # Every file is closed and every line flushed by now; freeing the records and unloading LLVM would only take time.
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, AttributeError):
            stream.flush()
    os._exit(code)


def execute(arguments: Sequence[str]) -> int:
    """Run one command line, and return its exit code."""
    try:
        args = parse(arguments)
        return int(args.run(args) or 0)
    except SystemExit as stop:
        return int(stop.code or 0)
    except InputError as error:
        return _failed(str(error), INPUT_FAULT)
    except OSError as error:
        return _failed(f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.", INPUT_FAULT)
    except MemoryError:
        return _failed("The memory ran out. Close other programs, or compare fewer pairs by blocking.", INPUT_FAULT)
    except (KeyboardInterrupt, Cancelled):
        return _failed("Stopped.", INTERRUPTED)
    except Exception as error:
        if os.environ.get("LINKREVIEW_DEBUG"):
            raise
        # The exception's own text is left out, because it may quote a record.
        advice = "Run it again with LINKREVIEW_DEBUG=1 set to see where."
        return _failed(
            f"A fault in linkreview itself stopped the command ({type(error).__name__}). {advice}", OWN_FAULT
        )


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    if arguments and arguments[0] in COMMANDS:
        module_name, description = COMMANDS[arguments[0]]
        module = import_module(f"{__name__}.{module_name}")
        parser = _Parser(prog=f"linkreview {arguments[0]}", description=description, allow_abbrev=False)
        if hasattr(module, "add_arguments"):
            module.add_arguments(parser)
        parser.set_defaults(run=module.run)
        return parser.parse_args(arguments[1:])
    listed = "\n".join(f"  {name:<13}{description}" for name, (_, description) in COMMANDS.items() if description)
    parser = _Parser(
        prog="linkreview",
        usage="linkreview [PROJECT]\n       linkreview COMMAND ...",
        description="Link two files of people, and review the doubtful pairs. With no command, the window opens.",
        epilog=f"commands:\n{listed}\n\n`linkreview COMMAND --help` lists the options of each.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("project", metavar="PROJECT", nargs="?", type=Path, help="a project or batch to open")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    parser.set_defaults(run=_open_window)
    args, extra = parser.parse_known_args(arguments)
    if args.project and not args.project.is_file():
        parser.error(f"'{args.project}' is neither a command nor a project file")
    if extra:
        parser.error(f"unrecognized arguments: {' '.join(extra)}")
    return args


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def _open_window(args: argparse.Namespace) -> int:
    if args.version:
        print(f"linkreview {version()}")
        return 0
    from linkreview.gui.app import main as window

    return window(args.project)


def _failed(message: str, code: int) -> int:
    say(f"linkreview: {message}")
    return code
