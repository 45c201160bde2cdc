"""Compare tiles on a Dask cluster. A worker is sent the records of its tile and nothing else."""

import ipaddress
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.engine.compare.comparison import Comparison
from linkreview.engine.compare.scan import Runner
from linkreview.engine.compare.tiles import PairRuns, Tile, TilePatterns, compare_tile

_CONNECTION_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 60
_POLL_SECONDS = 0.25


def checked_address(address: str) -> str:
    """Records may cross a network only under TLS."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        if parts.scheme not in ("tcp", "tls") or not parts.hostname or not parts.port or parts.username or parts.path:
            raise ValueError
    except ValueError:
        raise InputError(f"'{address}' is no scheduler's address. Write it as tls://host:port.") from None
    _require_private(parts.scheme, parts.hostname, "scheduler")
    return parts.geturl()


def _require_private(scheme: str, host: str, role: str) -> None:
    try:
        is_local = ipaddress.ip_address(host).is_loopback
    except ValueError:
        is_local = host == "localhost"
    if scheme != "tls" and not is_local:
        raise InputError(f"The {role} at {host} is not on this machine, so its address must start with tls://.")


@contextmanager
def on_cluster(address: str, progress: Progress) -> Iterator[Runner]:
    address = checked_address(address)
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A cluster needs the extra 'distributed'. Install linkreview with it.") from None
    try:
        client = Client(address, timeout=_CONNECTION_SECONDS, set_as_default=False)
    except (OSError, TypeError, RuntimeError) as error:
        raise InputError(
            f"The scheduler at {address} cannot be reached ({error}). Check that it runs, and Dask's TLS settings."
        ) from None
    with client:
        yield lambda tiles: _results(client, tiles, progress)


def _results(client: Any, tiles: Iterable[Tile], progress: Progress) -> Iterator[TilePatterns]:
    running: deque[Any] = deque()
    for tile in tiles:
        # Workers can join at any time, and a scheduler on this machine passes tiles on to them.
        threads = client.nthreads()
        for worker in map(urlsplit, threads):
            _require_private(worker.scheme, worker.hostname or "", "worker")
        running.append(client.submit(compare_tile, detached(tile), pure=False))
        while len(running) > 2 * sum(threads.values()):
            yield _awaited(client, running.popleft(), progress)
    while running:
        yield _awaited(client, running.popleft(), progress)


def _awaited(client: Any, future: Any, progress: Progress) -> TilePatterns:
    idle = 0.0
    while idle < _SECONDS_WITHOUT_WORKERS:
        progress.check()
        try:
            return future.result(timeout=_POLL_SECONDS)
        except TimeoutError:
            idle = 0.0 if client.nthreads() else idle + _POLL_SECONDS
        except Exception as error:
            raise InputError(
                f"The cluster could not compare a tile ({type(error).__name__}). "
                "Check that its workers run the same version of linkreview."
            ) from None
    raise InputError("The cluster has no workers. Start some, and run again.")


def detached(tile: Tile) -> Tile:
    """The same pairs, with only their own records and values, numbered afresh."""
    whole = tile.runs
    first, last = np.searchsorted(whole.ends, [tile.start, tile.stop - 1], side="right")
    owners = slice(first, last + 1)
    ends = np.minimum(whole.ends[owners], tile.stop)
    sizes = np.diff(ends, prepend=tile.start)
    firsts = ends - sizes + whole.shifts[owners]
    opened, closed = (np.bincount(places, minlength=len(whole.rows_b) + 1) for places in (firsts, firsts + sizes))
    is_met = np.cumsum(opened - closed)[:-1] > 0
    rows_a, rows_b = whole.rows_a[owners], whole.rows_b[is_met]
    numbered_a, numbered_b = (np.arange(len(rows), dtype=np.int32) for rows in (rows_a, rows_b))
    runs = PairRuns.of(numbered_a, (np.cumsum(is_met) - 1)[firsts], sizes, numbered_b)
    fields = tuple(field.between("a", rows_a, "b", rows_b).detached() for field in tile.comparison.fields)
    comparison = Comparison(len(rows_a), len(rows_b), fields, (), Settings())
    skipped = tile.skipped._replace(blocks_a=tile.skipped.blocks_a[rows_a], blocks_b=tile.skipped.blocks_b[rows_b])
    return Tile(comparison, runs, 0, runs.size, skipped)
