"""Who is reviewing."""

import getpass

from linkreview.core.errors import InputError
from linkreview.project.journal.decisions import Subject
from linkreview.project.journal.ledger import Ledger

LONGEST_NAME = 60


def login_name() -> str:
    """The name that decisions carry until the reviewer gives another."""
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # an account with no name, as in some containers
        return "reviewer"


def checked_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"Give the reviewer a name of 1 to {LONGEST_NAME} characters.")
    return name


def same_person(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()


def is_team(ledger: Ledger) -> bool:
    return not ledger.batch and len({name.casefold() for name in ledger.reviewers}) > 1


def is_own_case(ledger: Ledger, subject: Subject, reviewer: str) -> bool:
    """Whether this is a referral or a dispute that, in a team, the reviewer is a party to and so may not settle."""
    if ledger.state(subject) not in ("refer", "disputed") or not is_team(ledger):
        return False
    standings = filter(None, map(ledger.standing, [subject, *ledger.claims_on(subject)]))
    return any(same_person(entry.action.reviewer, reviewer) for each in standings for entry in each.entries)
