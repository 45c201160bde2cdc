"""What the tests of the facade and of the commands share."""

import csv

import numpy as np

from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.estimation import SamplerSettings
from linkreview.project.journal.decisions import Decision
from linkreview.project.linkage import Linkage
from linkreview.project.links import STATUSES
from linkreview.project.store.project_file import Project
from linkreview.review.audit.project_audits import audit_job, keep_audit
from linkreview.review.hand_out import make_batches, write_batches

QUICK = Settings(sampler=SamplerSettings(burn_in=20, sweeps=60))


def sampled(folder, settings=QUICK, project=None):
    """A finished run on the folder's a.csv and b.csv."""
    linkage = Linkage()
    linkage.choose(settings)
    linkage.set_file("a", folder / "a.csv")
    linkage.set_file("b", folder / "b.csv")
    linkage.run()
    if project:
        linkage.save_as(project)
    return linkage


def create(path, kind="project"):
    with Project.in_memory(kind) as empty:
        return empty.copy_to(path)


def say(linkage, a, b, verdict, reviewer="Ann", **details):
    linkage.record([linkage.journal.draft([Decision(int(a), int(b), verdict, **details)], reviewer)])


def statuses(linkage):
    """{(row of A, row of B): status}."""
    links = linkage.links()
    return dict(
        zip(zip(links.a.tolist(), links.b.tolist(), strict=True), np.array(STATUSES)[links.status], strict=True)
    )


def awaiting(linkage):
    return set(map(tuple, linkage.links().awaiting.tolist()))


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(path, rows, columns=None):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns or list(rows[0]), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def write_pairs(path, rows, columns=("id_a", "id_b")):
    return write_rows(path, [dict(zip(columns, row, strict=True)) for row in rows], columns)


def write_decisions(path, rows):
    return write_pairs(path, rows, ("id_a", "id_b", "decision"))


def read_links(path):
    """{(id_a, id_b): status}, having checked that no id is there twice."""
    rows = read_rows(path)
    assert len({row["id_a"] for row in rows}) == len({row["id_b"] for row in rows}) == len(rows)
    return {(row["id_a"], row["id_b"]): row["status"] for row in rows}


def draw_audit(linkage, links, unlinked):
    return keep_audit(linkage, audit_job(linkage, links, unlinked)())


def written(review, plan, folder):
    return write_batches(make_batches(review, plan, Progress()), folder, plan.encrypted, Progress())


def say_within(duplicates, pair, verdict, reviewer):
    duplicates.linkage.record([duplicates.log.draft([Decision(*pair, verdict, kind=duplicates.kind)], reviewer)])
