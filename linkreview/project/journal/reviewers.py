"""Who is reviewing."""

import getpass

from linkreview.core.errors import InputError
from linkreview.project.journal.decisions import Subject
from linkreview.project.journal.replay import Journal

LONGEST_NAME = 60


def login_name() -> str:
    """The name that decisions carry until the reviewer gives another."""
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # an account with no name, as in some containers and Windows services
        return "reviewer"


def checked_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"Give the reviewer a name of 1 to {LONGEST_NAME} characters.")
    return name


def same_person(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()


def is_team(journal: Journal) -> bool:
    return not journal.batch and len({name.casefold() for name in journal.reviewers}) > 1


def is_own_case(journal: Journal, subject: Subject, reviewer: str) -> bool:
    """Whether this is a referral or a dispute that, in a team, the reviewer is a party to and so may not settle."""
    if journal.state(subject) not in ("refer", "disputed") or not is_team(journal):
        return False
    statuses = filter(None, map(journal.status, [subject, *journal.claims_on(subject)]))
    return any(same_person(entry.action.reviewer, reviewer) for each in statuses for entry in each.entries)
