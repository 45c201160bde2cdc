"""`linkreview link A B -o LINKS`."""

import argparse
from pathlib import Path

from linkreview.cli.common import add_link_outputs, add_machine_options, column_names, console_progress, say, warn
from linkreview.core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("a", metavar="A", type=Path, help="the first file of people")
    add("b", metavar="B", type=Path, help="the second")
    add_link_outputs(parser)
    add("--id", metavar="COLUMN", type=column_names, help="the id in both files (default: suggested, else row numbers)")
    add("--id-a", metavar="COL,COL", type=column_names, help="the id in A, if it differs or has several parts")
    add("--id-b", metavar="COL,COL", type=column_names, help="the id in B")
    add("--prior-links", metavar="FILE", type=Path, help="links made beforehand (id_a,id_b)")
    add("--settings", metavar="FILE.toml", type=Path, help="settings; what they leave out is suggested from the data")
    add("--save-settings", metavar="FILE.toml", type=Path, help="write the settings that were used, ready to edit")
    add("--truth", metavar="FILE", type=Path, help="known links (id_a,id_b), for reporting only")
    add("--project", metavar="FILE.linkreview", type=Path, help="keep everything, to review in the window")
    add("--encrypt", action="store_true", help="encrypt it, with a passphrase from LINKREVIEW_PASSPHRASE or a prompt")
    add("--seed", metavar="N", type=int, help="the seed of the random numbers (default: 1)")
    add_machine_options(parser)


def run(args: argparse.Namespace) -> None:
    # Imported here, so that the first `--help` that anyone asks for comes at once.
    from linkreview.cli.link_files import write_links
    from linkreview.core.settings import Settings, read_settings, to_toml
    from linkreview.engine.evaluate.scores import score_links
    from linkreview.project.linkage import Linkage
    from linkreview.project.store.passphrases import NO_RECOVERY, asked_to_encrypt
    from linkreview.project.store.project_file import check_place
    from linkreview.results.run_results import Results
    from linkreview.results.unattended import estimate, overridden
    from linkreview.results.writers.outputs import Outputs

    if args.encrypt and not args.project:
        raise InputError("--encrypt is for the project, and none is named. Add --project FILE.linkreview.")
    protected = [args.a, args.b, args.prior_links, args.settings, args.truth, args.project]
    outputs = Outputs(protected, [args.output, args.candidates], [args.summary, args.save_settings])
    passphrase = asked_to_encrypt() if args.encrypt else ""
    if args.project:
        check_place(args.project, passphrase)
    settings = read_settings(args.settings) if args.settings else Settings()
    progress = console_progress(args.workers)
    with Linkage() as linkage:
        linkage.choose(overridden(settings, args.id_a or args.id, args.id_b or args.id, args.seed))
        linkage.set_file("a", args.a)
        linkage.set_file("b", args.b)
        estimate(linkage, progress, args.truth, args.prior_links, args.scheduler)
        finished = linkage.finished_run
        with outputs:
            written = write_links(args, outputs, Results(linkage), finished.links, progress)
            if args.save_settings:
                outputs.text(args.save_settings, to_toml(linkage.used_settings))
            if args.project:
                linkage.save_as(args.project, passphrase, progress)
        warn(linkage.warnings)
        say(written)
        if args.encrypt:
            say(f"{args.project} is encrypted, but the other files are not. {NO_RECOVERY}")
        if (truth := linkage.truth) is not None:
            score = score_links(finished.links.a, finished.links.b, truth)
            say(
                f"Against {args.truth.name}: {score.false_links:,} false and {score.missed_links:,} missed links; "
                f"precision {score.precision:.4f}, recall {score.recall:.4f}, F1 {score.f1:.4f}."
            )
