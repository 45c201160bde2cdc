"""The duplicates among the records that are being linked, searched for once and shared by all who ask."""

from threading import Lock
from weakref import WeakKeyDictionary

from linkreview.core.progress import Progress
from linkreview.core.settings.design import Side
from linkreview.duplicates.detection import Found, find_duplicates
from linkreview.engine.records.prepare import Records
from linkreview.project.view import LinkageView

_found: WeakKeyDictionary[Records, dict[int, Found]] = WeakKeyDictionary()
_searching = Lock()


def duplicates_in_use(linkage: LinkageView, side: Side, progress: Progress) -> Found | None:
    """In the rows of `linkage.records(side)`, so what has been merged is not found again. None with under 2 records."""
    records, settings = linkage.records(side), linkage.chosen
    if records is None or len(records) < 2:
        return None
    with _searching:
        by_seed = _found.setdefault(records, {})
        if settings.seed not in by_seed:
            by_seed[settings.seed] = find_duplicates(records.source, settings, side, progress)
        return by_seed[settings.seed]
