"""The project's documents that name records by their keys, and how they follow the records when the keys change."""

from dataclasses import replace

import numpy as np

from linkreview.project.record_map import RecordMap
from linkreview.project.state import Prepared
from linkreview.project.store.project_file import Project
from linkreview.results.releases.release import ReleasedLinks
from linkreview.review.audit.audit_sample import AuditSample
from linkreview.review.batches.batch import Handout, Marks

HANDOUTS = "batches"
AUDIT = "audit/"
RELEASED_LINKS = "released-links/"


def moved_documents(project: Project, old: Prepared, new: Prepared) -> dict[str, object]:
    """The documents to write along with the new records."""
    names = [name for name in project.document_names() if name.startswith((HANDOUTS, AUDIT, RELEASED_LINKS))]
    a, b = moves = RecordMap(old.a, new.a), RecordMap(old.b, new.b)
    moved: dict[str, object] = {}
    for name in names if names and (a.renames_records or b.renames_records) else ():
        if name == HANDOUTS:
            moved[name] = tuple(_handout(each, moves) for each in project.document(name, tuple[Handout, ...]))
        elif name.startswith(AUDIT):
            moved[name] = _audit(project.document(name, AuditSample), moves)
        else:
            links = project.document(name, ReleasedLinks)
            moved[name] = replace(links, keys_a=a.keys(links.keys_a), keys_b=b.keys(links.keys_b))
    return moved


def _handout(handout: Handout, moves: tuple[RecordMap, RecordMap]) -> Handout:
    now = tuple(Marks(*own.marks(*marks)) for own, marks in zip(moves, handout.now or handout.sent, strict=False))
    return replace(handout, keys_a=moves[0].keys(handout.keys_a), now=now)


def _audit(sample: AuditSample, moves: tuple[RecordMap, RecordMap]) -> AuditSample:
    keys = moves[sample.side].keys(np.array([item.key for item in sample.items], object))
    partners = moves[1 - sample.side].keys(np.array([item.partner or "" for item in sample.items], object))
    items = (
        item._replace(key=key, partner=None if item.partner is None else partner)
        for item, key, partner in zip(sample.items, keys, partners, strict=True)
    )
    return replace(sample, items=tuple(items))
