"""What a project or a batch shows, as plain values. A fixture's JSON holds what the version that saved it showed."""

import re

import numpy as np

from linkreview.api import Result
from linkreview.core.progress import Progress
from linkreview.duplicates.resolution import Duplicates, merged_count, search, source_ids
from linkreview.project.journal.decisions import NO_ROW, RESIDENCE, WORDS
from linkreview.project.state import Stage
from linkreview.results.releases.release import released_links, releases
from linkreview.results.report.content import report_html
from linkreview.results.run_results import Results
from linkreview.review.audit.project_audits import latest_audit
from linkreview.review.batches import team
from linkreview.review.case import lay_out
from linkreview.review.project_review import ProjectReview
from tests.project.made import statuses

# Those that format 1 had.
_STATES = [state for state in WORDS if state not in ("follow_up", "erroneous", *RESIDENCE)]


def named(journal, subject):
    return " ".join("-" if row == NO_ROW else own.ids[row] for own, row in zip(journal.records, subject, strict=True))


def states(journal):
    return {state: sorted(named(journal, subject) for subject in journal.subjects(state)) for state in _STATES}


def work(linkage):
    """The decisions, and what else people have put into the project."""
    return {
        "actions": [f"{action.time} {action.reviewer} {action.kind}" for action in linkage.log if not action.role],
        "states": states(linkage.journal),
        "links": {named(linkage.journal, pair): str(status) for pair, status in statuses(linkage).items()},
        "true pairs": len(linkage.truth),
        "batches": [handout.reviewer for handout in team.handouts(linkage)],
        "audit": latest_audit(linkage).sample.links_mark,
        "releases": [list(released_links(linkage, one.number).texts["id_a"].cells()) for one in releases(linkage)],
    }


def more_work(linkage):
    duplicates = Duplicates(linkage, "a", search(linkage, "a")(Progress()))
    ids, merged = duplicates.found.records.ids, source_ids(linkage, "a")
    audit, design = latest_audit(linkage), linkage.settings.design
    return {
        "duplicate verdicts": {f"{ids[one]} {ids[two]}": said for (one, two), said in duplicates.answers.items()},
        "kept": list(duplicates.choices.kept),
        "merged": [
            merged_count(linkage, "a"),
            {a: b for a, b in zip(*(x.cells() for x in merged.values()), strict=True) if a != b},
        ],
        "out": [handout.reviewer for handout in team.handouts(linkage) if handout.out],
        "away": linkage.records("a").ids[team.rows_away(linkage)].tolist(),
        "audited": linkage.records("b").ids[audit.rows].tolist(),
        "audit outcomes": audit.outcomes(),
        "signed": [f"{one.time} {one.signer} {one.note} {one.links}" for one in releases(linkage)],
        "households": [list(linkage.settings.a.household), list(linkage.settings.b.household)],
        "design": [design.kind, *design.group_by],
    }


def results(linkage):
    counted = linkage.link_count()
    expected, interval = counted.expected, counted.interval
    candidates = Result(linkage).candidates()
    pairs = zip(*(candidates[name] for name in ("id_a", "id_b", "weight", "probability")), strict=True)
    return {
        "candidates": {f"{a} {b}": f"{weight:.3f} {probability:.4f}" for a, b, weight, probability in pairs},
        "link count": f"{expected:.2f} ({interval[0]} to {interval[1]})",
        "awaiting": sorted(named(linkage.journal, pair) for pair in linkage.links().awaiting),
    }


def review_page(review, pairs):
    """For each pair its weight, and each field's finding and weight."""
    cases = {}
    for pair in np.asarray(pairs).tolist():
        lines, _, weighing = lay_out(review, tuple(pair))
        fields = "; ".join(f"{line.name}: {line.finding} {line.weight:+.2f}" for line in lines)
        cases[named(review.journal, pair)] = f"{weighing.weight:+.2f} = {fields}"
    return cases


def project_review_page(linkage):
    linkage.run(Stage.COMPARE)
    count = linkage.blocks.candidates
    return review_page(ProjectReview(linkage), np.column_stack([linkage.fit.a[:count], linkage.fit.b[:count]]))


def report_rows(linkage):
    """The text of each row of the report's tables."""
    rows = re.findall(r"<tr.*?</tr>", report_html(Results(linkage), Progress()), re.DOTALL)
    return [" ".join(re.sub(r"<[^>]*>", " ", row).split()) for row in rows]


def batch(review):
    pairs = review.batch.pairs
    return {
        "states": states(review.journal),
        "awaiting": sorted(named(review.journal, pair) for pair in review.awaiting()),
        "probabilities": {
            named(review.journal, pair): f"{p:.4f}" for pair, p in zip(pairs, review.probability, strict=True)
        },
        "review page": review_page(review, pairs),
    }
