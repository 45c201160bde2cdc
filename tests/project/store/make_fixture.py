"""python -m tests.project.store.make_fixture: a small project in today's format, which every later version must open.

Run it when the format version goes up. The fixture of a version that has been released is never made again.
"""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path
from unittest import mock

from linkreview.core.progress import Progress
from linkreview.core.settings.review import ReviewSettings
from linkreview.engine.records.readers import read_table
from linkreview.engine.records.source import Source
from linkreview.example import Recipe, generate
from linkreview.project import jobs
from linkreview.project.journal.decisions import NO_ROW, RECORD_CODES, WORDS, Decision
from linkreview.project.linkage import Linkage
from linkreview.project.store.schema import current_version
from linkreview.results.link_totals import Results
from linkreview.results.releases.sign_off import released_links, releases, sign_off
from linkreview.review.audit.project_audits import draw_audit, latest_audit
from linkreview.review.batches import team
from linkreview.review.batches.batch_file import BatchReview
from linkreview.review.batches.shares import Plan
from linkreview.review.project_review import ProjectReview
from tests.project.made import QUICK, read_rows, say, statuses, write_pairs, write_rows

FIXTURES = Path(__file__).with_name("fixtures")


def contents(linkage):
    """What a later version must still find."""
    ids = linkage.records("a").ids, linkage.records("b").ids

    def named(subject):
        return " ".join("-" if row == NO_ROW else own[row] for own, row in zip(ids, subject, strict=True))

    return {
        "actions": [f"{action.time} {action.reviewer} {action.kind}" for action in linkage.log],
        "states": {state: sorted(map(named, linkage.journal.subjects(state))) for state in WORDS},
        "links": {named(pair): str(status) for pair, status in statuses(linkage).items()},
        "true pairs": len(linkage.truth),
        "batches": [handout.reviewer for handout in team.handouts(linkage)],
        "audit": latest_audit(linkage).sample.links_mark,
        "releases": [list(released_links(linkage, one.number).texts["id_a"].cells()) for one in releases(linkage)],
    }


def make():
    """In the current folder, as job.linkreview."""
    example = generate(Recipe(size_a=90, size_b=70))
    a, b, truth = example.write(Path(), ("census.csv", "survey.csv"))
    with Linkage() as linkage:
        linkage.choose(QUICK)
        linkage.set_file("a", a)
        linkage.set_file("b", b)
        linkage.run()
        sure = [pair for pair, status in statuses(linkage).items() if status == "auto"]
        prior = [(example.a["id"][row_a], example.b["id"][row_b]) for row_a, row_b in (sure.pop(), sure.pop())]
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
        rows[changed[1]]["occupation"] = "astronaut"
        linkage.accept_delivery(linkage.delivery(b=write_rows(Path("survey-v2.csv"), rows[::-1])).run())
        _disagree_in_batches(linkage)
        draw_audit(linkage, 5, 3)
        sign_off(linkage, Results(linkage), "Ann", "The first release")
        linkage.save_as(Path("job.linkreview"))
        return contents(linkage)


def _disagree_in_batches(linkage):
    linkage.need_comparison()
    linkage.choose(linkage.chosen.replace(review=ReviewSettings(0.05, 1.0)))
    plan = Plan(("Bo", "Cy"), (("last_name",), ("last_name",)), twice=1.0, most_pairs=2)
    handouts = team.write_batches(ProjectReview(linkage), plan, Path(), Progress())
    team.note_handouts(linkage, handouts)
    for handout, verdict in zip(handouts, ("accept", "reject"), strict=True):
        with BatchReview.open(Path(handout.name)) as review:
            review.record([review.journal.draft([Decision(*review.awaiting()[0].tolist(), verdict)], handout.reviewer)])
    team.merge(linkage, [team.read_returned(Path(handout.name)) for handout in handouts])
    linkage.choose(linkage.chosen.replace(review=ReviewSettings()))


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
        shutil.copyfile("job.linkreview", target)
    target.with_suffix(".json").write_text(json.dumps(expected, indent=1) + "\n")
    print(f"Wrote {target.name} and its contents.")
