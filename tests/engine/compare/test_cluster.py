import os
import pickle
import signal

import numpy as np
import pytest

from linkreview.core.constraints import Constraints
from linkreview.core.errors import InputError
from linkreview.core.progress import Progress
from linkreview.core.settings import Settings
from linkreview.core.settings.fields_and_passes import Pass
from linkreview.engine.compare.blocking import plan
from linkreview.engine.compare.cluster import checked_address, detached
from linkreview.engine.compare.encode import encode
from linkreview.engine.compare.tiles import compare_tile
from linkreview.engine.model.fit import fit
from linkreview.engine.suggest.columns import suggest_columns

PASSES = Pass(("sex",)), Pass(("last_name:sound",))


@pytest.fixture
def comparison(example, monkeypatch):
    monkeypatch.setattr("linkreview.engine.compare.blocking.TILE_PAIRS", 5000)
    settings, _ = suggest_columns(example.a, example.b, Settings(passes=PASSES), Progress())
    return encode(example.a, example.b, settings, Progress())


def test_a_detached_tile_gives_the_same_patterns(comparison):
    planned = plan(comparison, PASSES, Progress())
    for tile in planned.tiles() + planned.sample_tiles(20_000, np.random.default_rng(0)):
        here, there = compare_tile(tile), compare_tile(detached(tile))
        assert np.array_equal(here.patterns, there.patterns)
        assert np.array_equal(here.at, there.at)


def test_a_detached_tile_holds_no_other_record(comparison, example):
    tile = plan(comparison, PASSES, Progress()).tiles()[0]
    rows_a, rows_b, _ = tile.pairs()
    inside = {*example.a["birth_date"].cells(rows_a), *example.b["birth_date"].cells(rows_b)}
    sent = pickle.dumps(detached(tile))
    found = {day for day in example.a["birth_date"].values if len(day) == 10 and day.replace("-", "").encode() in sent}
    assert found
    assert found <= inside


@pytest.mark.parametrize("address", ["tcp://scheduler.example:8786", "scheduler.example:8786", "localhost.example:1"])
def test_an_address_off_this_machine_needs_tls(address):
    with pytest.raises(InputError, match="tls://"):
        checked_address(address)


def test_local_and_tls_addresses_pass_the_check():
    assert checked_address("127.0.0.1:8786") == "tcp://127.0.0.1:8786"
    assert checked_address("tls://scheduler.example:8786") == "tls://scheduler.example:8786"


def test_a_cluster_that_loses_a_worker_gives_the_local_result(comparison):
    distributed = pytest.importorskip("distributed")
    local = fit(comparison, comparison.settings, Constraints(), Progress())
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        doomed = [next(iter(cluster.workers.values())).pid]

        def kill_one(what, fraction):
            if doomed and what.startswith("Comparing") and fraction and fraction > 0.3:
                os.kill(doomed.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

        remote = fit(comparison, comparison.settings, Constraints(), Progress(kill_one), cluster.scheduler_address)
    assert not doomed
    for name in ("a", "b", "weights", "best_links"):
        assert np.array_equal(getattr(local, name), getattr(remote, name))
