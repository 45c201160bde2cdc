"""How fast a reviewer works, from the times in the log."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice, pairwise

from linkreview.project.journal.decisions import Action

ASSUMED_SECONDS = 10.0
_BREAK_SECONDS = 120
_RECENT_STEPS = 100
_FEWEST_GAPS = 5


def seconds_a_decision(actions: Sequence[Action], reviewer: str) -> float | None:
    """Over their recent work, leaving out breaks. None until there is enough to tell."""
    recent = islice(reversed(actions), _RECENT_STEPS)
    gaps = working_gaps([step for step in recent if step.reviewer == reviewer][::-1])
    return sum(gaps) / len(gaps) if len(gaps) >= _FEWEST_GAPS else None


def working_gaps(actions: Sequence[Action]) -> list[float]:
    """The seconds between one reviewer's decisions, oldest first, without the breaks."""
    times = (datetime.fromisoformat(step.time) for step in actions if step.kind == "decide" and not step.automatic)
    gaps = ((later - sooner).total_seconds() for sooner, later in pairwise(times))
    return [gap for gap in gaps if 0 <= gap < _BREAK_SECONDS]
