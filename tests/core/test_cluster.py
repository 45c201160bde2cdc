import os
import signal

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from linkreview.core.cluster import checked_address, on_cluster
from linkreview.core.constraints import Constraints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.encode import encode
from linkreview.engine.model.fit import fit
from linkreview.engine.suggest.columns import suggest_columns

PASSES = Pass(("sex",)), Pass(("last_name:sound",))


@pytest.fixture
def comparison(example, monkeypatch):
    monkeypatch.setattr("linkreview.engine.compare.tiles.TILE_PAIRS", 5000)
    settings, _ = suggest_columns(example.a, example.b, Settings(passes=PASSES), Progress())
    return encode(example.a, example.b, settings, Progress())


@pytest.mark.parametrize("address", ["tcp://scheduler.example:8786", "scheduler.example:8786", "localhost.example:1"])
def test_an_address_off_this_machine_needs_tls(address):
    with pytest.raises(InputError, match="tls://"):
        checked_address(address)


def test_local_and_tls_addresses_pass_the_check():
    assert checked_address("127.0.0.1:8786") == "tcp://127.0.0.1:8786"
    assert checked_address("tls://scheduler.example:8786") == "tls://scheduler.example:8786"


def test_a_cluster_that_loses_a_worker_gives_the_local_result(comparison, example, monkeypatch):
    distributed = pytest.importorskip("distributed")
    with threadpool_limits(1, "blas"):
        local = fit(comparison, comparison.settings, Constraints(), Progress())
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        doomed = ["the worker that leads the fit"]

        def kill_one(what, fraction):
            tasks = list(cluster.scheduler.tasks.values())
            for worker in [task.processing_on for task in tasks if task.key.startswith("_lead")][: len(doomed)]:
                if worker:
                    doomed.clear()
                    nanny = next(one for one in cluster.workers.values() if one.worker_address == worker.address)
                    os.kill(nanny.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

        # Fields are sent side by side in batches, and many a transfer outlasts a poll.
        monkeypatch.setattr("linkreview.engine.compare.spans.BATCH", 200)
        monkeypatch.setattr("linkreview.core.cluster._POLL_SECONDS", 0.01)
        progress = Progress(kill_one)
        with on_cluster(cluster.scheduler_address, progress):
            encoded = encode(example.a, example.b, comparison.settings, progress)
            remote = progress.delegate(fit, encoded, comparison.settings, Constraints())
            with pytest.raises(InputError, match="no field in use"):
                progress.delegate(fit, encoded, Settings(passes=(Pass(("absent",)),)), Constraints())
    assert not doomed
    for name in ("a", "b", "weights", "best_links"):
        assert np.array_equal(getattr(local, name), getattr(remote, name))
