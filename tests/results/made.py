"""What the tests of the results share."""

import pandas as pd

from linkreview.core.progress import Progress
from linkreview.core.settings.fields_and_passes import Field
from linkreview.engine.records.table import Column, Table
from linkreview.project.journal.decisions import NO_ROW, Decision, record_subject
from linkreview.project.linkage import Linkage
from linkreview.results.releases.sign_off import proposal, sign
from linkreview.results.run_results import Results
from linkreview.review.audit.project_audits import audit_job, keep_audit
from tests.project.made import QUICK

KEY = ("first_name", "last_name", "birth_date")
FIELDS = tuple(Field(name, (name,), (name,)) for name in (*KEY, "address"))
READERS = {
    ".csv": lambda path: pd.read_csv(path, dtype=str, keep_default_na=False),
    ".xlsx": lambda path: pd.read_excel(path, dtype=str, keep_default_na=False, engine="openpyxl"),
    ".parquet": pd.read_parquet,
    ".dta": pd.read_stata,
    ".sav": pd.read_spss,
}


def run_on(a, b, /, **settings):
    linkage = Linkage()
    linkage.set_table("a", a)
    linkage.set_table("b", b)
    linkage.choose(QUICK.replace(**settings))
    linkage.run()
    return linkage


def with_columns(table, **cells):
    return Table(table.name, {**table.columns, **{name: Column.of(map(str, each)) for name, each in cells.items()}})


def frame(table):
    return pd.DataFrame({name: cells.cells() if isinstance(cells, Column) else cells for name, cells in table.items()})


def sign_off(linkage, signer, note=""):
    return sign(linkage, proposal(Results(linkage), Progress()), signer, note)


def audit_truthfully(linkage, truth, links, unlinked):
    """Draw an audit, and answer it as somebody who knows the truth would."""
    audit = keep_audit(linkage, audit_job(linkage, links, unlinked)())
    side = audit.sample.side
    partner = dict(truth[:, :: -1 if side else 1].tolist())
    answers = [
        Decision(*record_subject(side, row, partner.get(row, NO_ROW)), "accept" if row in partner else "no_match")
        for row in audit.rows.tolist()
    ]
    linkage.record([linkage.journal.draft(answers, "Auditor", audit=audit.sample.number)])
