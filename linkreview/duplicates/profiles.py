"""Reading given pairs of profiles: one JSON object a line, in the format of the BPID benchmark."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from linkreview.core.errors import InputError

BATCH = 10_000
MOST_LINE_BYTES = 1_000_000
MOST_ITEMS = 100
_LABELS = {"true": True, "false": False, "1": True, "0": False, "": None, "none": None}

Item = str | int | None


class Profile(msgspec.Struct, gc=False):
    fullname: str | None = None
    email: list[str | None] | str | None = None
    phone: list[Item] | Item = None
    addr: list[str | None] | str | None = None
    dob: Item = None


class Pair(msgspec.Struct, gc=False):
    profile1: Profile
    profile2: Profile
    match: bool | Item = None


@dataclass(frozen=True)
class Lines:
    """A run of a file's lines; `first` is the number of the first, from 1."""

    file: str
    first: int
    lines: list[bytes]


def read_lines(path: Path) -> Iterator[Lines]:
    """Empty lines may only end the file: elsewhere, skipping one would put every later score on the wrong row."""
    batch, blank = Lines(path.name, 1, []), 0
    try:
        with path.open("rb") as file:
            for number, line in enumerate(iter(lambda: file.readline(MOST_LINE_BYTES + 1), b""), 1):
                if line.isspace():
                    blank = blank or number
                    continue
                if blank:
                    raise InputError(f"{path.name}, line {blank} is empty. Remove it: each line holds one pair.")
                if len(line) > MOST_LINE_BYTES:
                    raise InputError(
                        f"{path.name}, line {number} is over the limit of {MOST_LINE_BYTES:,} bytes. "
                        "Put each pair on a line of its own."
                    )
                if len(batch.lines) == BATCH:
                    yield batch
                    batch = Lines(path.name, number, [])
                batch.lines.append(line.removeprefix(b"\xef\xbb\xbf") if number == 1 else line)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its name.") from None
    if not batch.lines:
        raise InputError(f"{path.name} holds no pairs.")
    yield batch


def decode(batch: Lines) -> tuple[list[Pair], list[bool | None]]:
    """The pairs, and their labels where they have them."""
    decoder = msgspec.json.Decoder(Pair)
    pairs, labels = [], []
    for number, line in enumerate(batch.lines, batch.first):
        try:
            pair = decoder.decode(line)
            labels.append(_LABELS[str(pair.match).lower()])
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(
                f"{batch.file}, line {number} is not a pair of profiles ({error}). Each line must be UTF-8 JSON like "
                '{"profile1": {"fullname": "", "email": [], "phone": [], "addr": [], "dob": ""}, "profile2": {...}}.'
            ) from None
        except KeyError:
            raise InputError(f'{batch.file}, line {number}: "match" must be "True" or "False", or left out.') from None
        if line.count(b",") > MOST_ITEMS and _longest_list(pair) > MOST_ITEMS:
            raise InputError(f"{batch.file}, line {number} has a list of over {MOST_ITEMS} values. Shorten it.")
        pairs.append(pair)
    return pairs, labels


def _longest_list(pair: Pair) -> int:
    lists = (values for p in (pair.profile1, pair.profile2) for values in (p.email, p.phone, p.addr))
    return max(len(values) if isinstance(values, list) else 1 for values in lists)
