"""Bringing the log and the known links over to records that have been prepared again."""

from collections.abc import Iterator, Sequence

from linkreview.core.settings.design import Side
from linkreview.core.settings.files import FileSettings
from linkreview.engine.records.prepare import Records, prepare
from linkreview.project.aliases import aliases_after, logged_marks
from linkreview.project.journal.decisions import Action
from linkreview.project.record_map import RecordMap, RecordMaps
from linkreview.project.stage_results import Prepared
from linkreview.project.state import State
from linkreview.project.usable_columns import usable_columns


def record_maps(old: Prepared, state: State) -> RecordMaps:
    """From the records of an earlier preparation to the state's latest."""
    new, settings = state.prepared, old.settings.replace(design=state.chosen.design)
    assert new

    def one(side: Side, own: Records, other: Records, now: Records) -> RecordMap:
        read = state.last_read(side)
        kept_out = set(read.source.understood.all_columns if read else ()) - set(now.source.columns)
        return RecordMap(side, own, now, usable_columns(settings, side, own.source, other.source), kept_out)

    return one("a", old.a, old.b, new.a), one("b", old.b, old.a, new.b)


def rekeyed(before: State, after: State, log: Sequence[Action]) -> State:
    """`after`, whose records have been prepared again, with the log and the known links following their people."""
    old, known = before.prepared, before.aliases or ()
    if not (old and (log or before.truth or before.prior_links)):
        return after
    maps = record_maps(old, after)
    aliases = aliases_after([*maps, *_merged_away(before, old, maps)], logged_marks(log), known)
    return after.replace(
        aliases=before.aliases if aliases == known else aliases,
        truth=before.truth and before.truth.rekeyed(maps),
        prior_links=before.prior_links and before.prior_links.rekeyed(maps),
    )


def _merged_away(state: State, old: Prepared, maps: RecordMaps) -> Iterator[RecordMap]:
    """Maps for the records that a merge kept out of `old`."""
    for moves, merged in zip(maps, (state.merged_a, state.merged_b), strict=True):
        if merged and merged.removed and merged.token in old.data and moves.changes_marks:
            ids = moves.old.id_columns
            records = prepare(merged.removed, FileSettings(id=ids if set(ids) <= set(merged.removed.columns) else ()))
            yield RecordMap(moves.side, records, moves.new, moves.usable, moves.kept_out)
