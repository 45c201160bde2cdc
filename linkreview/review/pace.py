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
    own = (step for step in recent if step.reviewer == reviewer and step.kind == "decide" and not step.automatic)
    gaps = [(later - sooner).total_seconds() for later, sooner in pairwise(datetime.fromisoformat(s.time) for s in own)]
    working = [gap for gap in gaps if 0 <= gap < _BREAK_SECONDS]
    return sum(working) / len(working) if len(working) >= _FEWEST_GAPS else None
