"""A Dask cluster, to which a Progress hands whole stages, and the parts that it would otherwise give to threads."""

import ipaddress
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlsplit

from threadpoolctl import threadpool_limits

from linkreview.core.errors import InputError
from linkreview.core.progress import Progress

_CONNECTION_SECONDS = 10
_SECONDS_WITHOUT_WORKERS = 60
_POLL_SECONDS = 0.25
_MOST_RESENDS = 3
# So many of the things that parts share stay on the workers, in case the next parts share them too.
_KEPT_ON_WORKERS = 8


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
def on_cluster(address: str, progress: Progress) -> Iterator[None]:
    """Meanwhile, the progress uses the cluster. Nothing connects until it is first needed."""
    progress.cluster = cluster = _Cluster(checked_address(address), progress)
    try:
        yield
    finally:
        progress.cluster = None
        cluster.close()


class _Cluster:
    def __init__(self, address: str, progress: Progress) -> None:
        self._address, self._progress = address, progress
        self._sent: dict[int, tuple[object, Any]] = {}
        # Fields are encoded side by side, and each may be the first to need the cluster.
        self._connecting = threading.Lock()

    def distribute(self, work: Callable[[Any], Any], parts: Iterable[Any]) -> Iterator[Any]:
        """Results in the order of the parts. The arguments of a `partial` are sent to each worker once."""
        running: deque[tuple[Any, Any]] = deque()
        for part in parts:
            threads = self._threads()
            submit = partial(self._submit, work, part)
            running.append((submit, submit()))
            while len(running) > 2 * threads:
                yield self._result(*running.popleft())
        while running:
            yield self._result(*running.popleft())

    def delegate(self, stage: Callable[..., Any], *arguments: object) -> Any:
        """The worker that leads the stage distributes its parts in turn. If it is lost, another starts again."""
        from distributed import Event, Variable

        self._threads()
        news, stop = Variable(client=self._client), Event(client=self._client)
        news.set([])

        def submit() -> Any:
            shared = list(map(self._shared, arguments))
            return self._client.submit(
                _lead, stage, _Parcel((news.name, stop.name, [one.key for one in shared])), *shared, pure=False
            )

        def relay() -> None:
            if latest := news.get():
                self._progress.report(*latest)

        try:
            return self._result(submit, submit(), relay).contents
        except BaseException:
            with suppress(Exception):  # the cluster may be what failed
                stop.set()
            raise

    def close(self) -> None:
        if "_client" in vars(self):
            self._client.close()

    @cached_property
    def _client(self) -> Any:
        try:
            from distributed import Client
        except ImportError:
            raise InputError("A cluster needs the extra 'distributed'. Install linkreview with it.") from None
        try:
            return Client(self._address, timeout=_CONNECTION_SECONDS, set_as_default=False)
        except (OSError, TypeError, RuntimeError) as error:
            raise InputError(
                f"The scheduler at {self._address} cannot be reached ({error}). "
                "Check that it runs, and Dask's TLS settings."
            ) from None

    def _threads(self) -> int:
        """Waits for a worker. Workers can join at any time, so all are checked before each part is sent."""
        with self._connecting:
            client = self._client
        for _ in range(int(_SECONDS_WITHOUT_WORKERS / _POLL_SECONDS)):
            self._progress.check()
            if threads := client.nthreads():
                for worker in map(urlsplit, threads):
                    _require_private(worker.scheme, worker.hostname or "", "worker")
                return sum(threads.values())
            time.sleep(_POLL_SECONDS)
        raise InputError("The cluster has no workers. Start some, and run again.")

    def _submit(self, work: Callable[..., Any], part: Any) -> Any:
        function, shared = (work.func, work.args) if isinstance(work, partial) else (work, ())
        return self._client.submit(_run, function, _Parcel(part), *map(self._shared, shared), pure=False)

    def _shared(self, thing: object) -> Any:
        known = self._sent.pop(id(thing), None)
        if known and known[1].status in ("finished", "pending"):
            return self.note_sent(*known)
        return self.note_sent(thing, self._client.scatter(_Parcel(thing), broadcast=True, hash=False, direct=False))

    def note_sent(self, thing: object, future: Any) -> Any:
        # The thing itself is kept too, so that its id cannot pass to another.
        self._sent[id(thing)] = thing, future
        if len(self._sent) > _KEPT_ON_WORKERS:
            del self._sent[next(iter(self._sent))]
        return future

    def _result(self, submit: Callable[[], Any], future: Any, meanwhile: Callable[[], None] = lambda: None) -> Any:
        """Dask runs a lost worker's parts again, unless what they share was lost with it. That is then sent again."""
        resends, fetch = 0, self._fetch(future)
        while True:
            try:
                return fetch.result(timeout=_POLL_SECONDS)
            except TimeoutError:
                self._threads()
                meanwhile()
            except InputError:
                raise
            except Exception as error:
                if not isinstance(error, CancelledError) or resends == _MOST_RESENDS:
                    raise InputError(
                        f"The cluster could not do its part ({type(error).__name__}). "
                        "Check that its workers run the same version of linkreview, and have memory enough."
                    ) from None
                self._threads()
                resends, fetch = resends + 1, self._fetch(submit())

    def _fetch(self, future: Any) -> Future[Any]:
        """Dask's own timeout would cancel a transfer that is under way, and with it those of other threads."""
        from asyncio import run_coroutine_threadsafe

        async def result() -> Any:
            return await future

        return run_coroutine_threadsafe(result(), self._client.loop.asyncio_loop)


class _Parcel:
    """Dask looks inside tuples, lists and dataclasses for tasks of its own, but leaves this alone."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents


def _run(function: Callable[..., Any], part: _Parcel, *shared: _Parcel) -> Any:
    return function(*(parcel.contents for parcel in shared), part.contents)


def _lead(stage: Callable[..., Any], names: _Parcel, *arguments: _Parcel) -> _Parcel:
    """Runs on a worker. `names` are those of where to report, of the order to stop, and of the arguments."""
    from distributed import Event, Future, Variable, get_worker, worker_client

    news_name, stop_name, keys = names.contents
    with worker_client() as client, threadpool_limits(1, "blas"):
        news, stop, reported = Variable(news_name, client), Event(stop_name, client), 0.0

        def report(what: str, fraction: float | None) -> None:
            nonlocal reported
            if time.monotonic() - reported > _POLL_SECONDS:
                reported = time.monotonic()
                news.set([what, fraction and float(fraction)])
                if stop.is_set():
                    progress.cancel()

        progress = Progress(report, get_worker().state.nthreads)
        progress.cluster = cluster = _Cluster(client.scheduler.address, progress)
        vars(cluster)["_client"] = client
        # The other workers have the arguments already.
        for argument, key in zip(arguments, keys, strict=True):
            cluster.note_sent(argument.contents, Future(key, client))
        return _Parcel(stage(*(argument.contents for argument in arguments), progress))
