"""python -m tests.project.store.make_fixture: a small project and batch in today's format, for later versions to open.

Run it when the format version goes up. The fixture of a version that has been released is never made again.
"""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from linkreview.core.progress import Progress
from linkreview.core.settings.design import Design
from linkreview.core.settings.files import FileSettings
from linkreview.core.settings.review import ReviewSettings
from linkreview.duplicates.resolution import Duplicates, search
from linkreview.engine.records.readers import read_table
from linkreview.engine.records.source import Source
from linkreview.example import Recipe, generate
from linkreview.project import jobs
from linkreview.project.journal.decisions import NO_ROW, RECORD_CODES, Decision
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from linkreview.project.store.project_file import Project
from linkreview.project.store.schema import current_version
from linkreview.review.audit.project_audits import audit_job, keep_audit
from linkreview.review.batches import team
from linkreview.review.batches.shares import Plan, needed_columns
from linkreview.review.project_review import ProjectReview
from tests.project.made import QUICK, read_rows, say, say_within, statuses, write_pairs, write_rows, written
from tests.project.store import shown
from tests.results.made import sign_off

FIXTURES = Path(__file__).with_name("fixtures")


def make():
    """In the current folder, as job.linkreview and out.linkbatch. Returns what they show."""
    a, b, truth = generate(Recipe(size_a=130, size_b=90, noise=2.5)).write(Path(), ("census.csv", "survey.csv"))
    rows = read_rows(a)
    write_rows(a, rows + [row | {"id": f"D{n}", "occupation": ""} for n, row in enumerate(rows[:40:8])])
    write_rows(b, [row | {"form": f"F{900 - n}"} for n, row in enumerate(read_rows(b))])
    keyed = FileSettings(id=("id",), household=("household",))
    with Linkage() as linkage:
        linkage.choose(QUICK.replace(a=keyed, b=keyed, design=Design("two_lists", group_by=("sex",))))
        linkage.set_file("a", a)
        linkage.set_file("b", b)
        _merge_duplicates(linkage)
        _decide(linkage, b, truth)
        out = _hand_out(linkage)
        _audit(linkage)
        sign_off(linkage, "Ann", "The first release")
        linkage.choose(linkage.chosen.replace(b=keyed.replace(id=("form",))))
        linkage.run()
        say(linkage, *linkage.links().awaiting[-1], "reject")
        say(linkage, *min(pair for pair, status in statuses(linkage).items() if status == "auto"), "unsure")
        linkage.save_as(Path("job.linkreview"))
    shutil.copyfile(out, "out.linkbatch")
    with Linkage.open(Path("job.linkreview"), read_only=True) as linkage, team.open_batch(linkage, out) as review:
        expected = shown.work(linkage) | shown.more_work(linkage) | shown.results(linkage)
        expected |= {"review page": shown.project_review_page(linkage), "report": shown.report_rows(linkage)}
        linkage.save_as(Path("merged.linkreview"))
        team.merge(linkage, [team.read_returned(linkage, out)])
        return expected | {"batch": shown.batch(review), "states once merged": shown.states(linkage.journal)}


def _merge_duplicates(linkage):
    linkage.run(Stage.PREPARE)
    duplicates = Duplicates(linkage, "a", search(linkage, "a")(Progress()))
    pairs = [tuple(pair) for pair in duplicates.found.pairs[:4].tolist()]
    for pair, verdict in zip([*pairs, pairs[3]], ("accept", "reject", "unsure", "reject", "clear"), strict=True):
        say_within(duplicates, pair, verdict, "Ann")
    duplicates.keep(pairs[0][0], duplicates.propose()(Progress()))
    duplicates.adopt(duplicates.propose()(Progress()))


def _decide(linkage, b, truth):
    linkage.run()
    sure = [pair for pair, status in statuses(linkage).items() if status == "auto"]
    prior = [shown.named(linkage.journal, sure.pop()).split() for _ in range(2)]
    linkage.set_prior_links(write_pairs(Path("prior.csv"), prior))
    linkage.set_truth(truth)
    linkage.run()
    for verdict in ("accept", "reject", "unsure", "refer", "reopen"):
        say(linkage, *sure.pop(), verdict, probability=0.6, reason="A reason", note="A note, née ß")
    for code in RECORD_CODES:
        say(linkage, sure.pop()[0], NO_ROW, code)
    withdrawn, changed = sure.pop(), sure.pop()
    for pair, verdict in ((withdrawn, "reject"), (withdrawn, "clear"), (changed, "accept"), (sure.pop(), "reject")):
        say(linkage, *pair, verdict)
    for step in (linkage.journal.draft_undo, linkage.journal.draft_redo, linkage.journal.draft_undo):
        linkage.record([step("Ann")])
    rows = [row | {"remark": ""} for row in read_rows(b)]
    rows[changed[1]]["first_name"] += "e"
    linkage.accept_delivery(linkage.delivery(b=write_rows(Path("survey-v2.csv"), rows[::-1])).run())


def _hand_out(linkage):
    """Two reviewers disagree, and their batches are merged. Returns a third batch, which is begun and stays out."""
    linkage.run(Stage.COMPARE)
    linkage.choose(linkage.chosen.replace(review=ReviewSettings(0.05, 1.0)))
    columns = needed_columns(ProjectReview(linkage))
    handouts = []
    for plan in Plan(("Bo", "Cy"), columns, twice=1.0, most_pairs=2), Plan(("Di",), columns, twice=0, most_pairs=7):
        handouts += (made := written(ProjectReview(linkage), plan, Path()))
        team.note_handouts(linkage, made)
    for handout, verdicts in zip(handouts, (["accept"], ["reject"], ["accept", "reject", "unsure"]), strict=True):
        with team.open_batch(linkage, Path(handout.name)) as review:
            for pair, verdict in zip(review.awaiting().tolist(), verdicts, strict=False):
                review.record([review.journal.draft([Decision(*pair, verdict)], handout.reviewer)])
    team.merge(linkage, [team.read_returned(linkage, Path(handout.name)) for handout in handouts[:2]])
    linkage.choose(linkage.chosen.replace(review=ReviewSettings()))
    return Path(handouts[2].name)


def _audit(linkage):
    audit = keep_audit(linkage, audit_job(linkage, 5, 3)())
    for row, partner in zip(audit.rows[:4].tolist(), audit.partners.tolist(), strict=False):
        decision = Decision(partner, row, "no_match" if partner == NO_ROW else "accept")
        linkage.record([linkage.journal.draft([decision], "Zoe", audit=1)])


def _read_with_no_folder(path, *arguments):
    source = read_table(path, *arguments)
    return Source(source.table, source.understood.replace(path=path.name))


if __name__ == "__main__":
    target = FIXTURES.resolve() / f"format-{current_version()}.linkreview"
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        # The files' names are kept relative, so that the fixture says nothing of the machine that made it.
        with (
            mock.patch.object(Path, "absolute", lambda path: path),
            mock.patch.object(jobs, "read_table", _read_with_no_folder),
        ):
            expected = make()
        with Project.open(Path("job.linkreview")) as project:
            project.put_document("linkage/encoded", None)  # no later version reads it
        shutil.copyfile("job.linkreview", target)
        shutil.copyfile("out.linkbatch", target.with_suffix(".linkbatch"))
    target.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")
    print(f"Wrote {target.name} and its contents.")
