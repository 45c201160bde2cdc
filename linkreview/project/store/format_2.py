"""The migration from format 1 to format 2. It works on plain values, so it needs no class of either format."""

import uuid
from typing import Any

import msgspec
from sqlcipher3 import Connection

PAGES_TABLE = """CREATE TABLE IF NOT EXISTS pages (
    digest BLOB NOT NULL, number INTEGER NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (digest, number)
)"""


def to_format_2(connection: Connection) -> None:
    connection.execute(PAGES_TABLE)
    _log_duplicate_verdicts(connection)
    _date_back_household_keys(connection)
    if fitted := _document(connection, "linkage/fitted"):
        _replace_document(connection, "linkage/fitted", fitted | {"version": "0.1.0"})


def _document(connection: Connection, name: str) -> Any:
    found = connection.execute("SELECT body FROM documents WHERE name = ?", (name,)).fetchone()
    return msgspec.msgpack.decode(found[0]) if found else None


def _replace_document(connection: Connection, name: str, value: object) -> None:
    connection.execute("UPDATE documents SET body = ? WHERE name = ?", (msgspec.msgpack.encode(value), name))


def _date_back_household_keys(connection: Connection) -> None:
    """No result of format 1 depended on a household key, so one that was changed after the run leaves it current."""
    chosen, prepared = (_document(connection, f"linkage/{name}") for name in ("chosen", "prepared"))
    for name in ("linkage/compared", "linkage/fitted") if chosen and prepared else ():
        if result := _document(connection, name):
            for side in "ab":
                key = chosen[side]["household"]
                result["asked"][side]["household"] = prepared["settings"][side]["household"] if key is None else key
            _replace_document(connection, name, result)


def _log_duplicate_verdicts(connection: Connection) -> None:
    """Format 1 kept them in a document for each file. They could not be undone after closing, and still cannot."""
    (number,) = connection.execute("SELECT count(*) FROM log").fetchone()
    for side in "ab":
        name = f"duplicates/{side}/answers"
        for answer in _document(connection, name) or ():
            (key_a, key_b), (print_a, print_b) = answer["keys"], (int(each, 16) for each in answer["fingerprints"])
            decision = {"verdict": answer["verdict"] or "clear", "kind": f"within_{side}"}
            decision |= {"key_a": key_a, "key_b": key_b, "print_a": print_a, "print_b": print_b}
            action = {"uid": uuid.uuid4().hex, "number": number, "kind": "decide", "decisions": [decision]}
            action |= {"reviewer": answer["reviewer"], "time": answer["time"], "automatic": True, "role": "review"}
            connection.execute("INSERT INTO log (entry) VALUES (?)", (msgspec.json.encode(action).decode(),))
            number += 1
        connection.execute("DELETE FROM documents WHERE name = ?", (name,))
