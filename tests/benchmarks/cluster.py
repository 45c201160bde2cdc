"""`linkreview link` here, on two Dask workers, and with one of those killed: the links, and who did the work."""

import argparse
import hashlib
import os
import signal
import tempfile
import threading
import time
from pathlib import Path

import psutil
from distributed import LocalCluster

from tests.benchmarks.processes import LINKREVIEW, measure
from tests.benchmarks.scale import generated


def main(argv):
    parser = argparse.ArgumentParser(prog="cluster", description=__doc__)
    parser.add_argument("size", nargs="?", default="1000000x1000000", metavar="AxB")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the generated files here, and reuse them")
    options = parser.parse_args(argv)

    measure([*LINKREVIEW, "warm-up"])
    with tempfile.TemporaryDirectory() as scratch:
        folder, links = generated(options.keep or Path(scratch), options.size), Path(scratch, "links.csv")

        def link(title, *more):
            run = measure([*LINKREVIEW, "link", folder / "a.csv", folder / "b.csv", "-o", links, "--id", "id", *more])
            digest = hashlib.sha256(links.read_bytes()).hexdigest()[:12]
            print(f"{title}: links {digest}, {run.seconds:.1f} s; here {run.cpu:.1f} CPU s, {run.megabytes:,.0f} MB")
            return run

        link("one computer")
        local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0, "silence_logs": 50}
        with LocalCluster(n_workers=2, threads_per_worker=1, local_directory=scratch, **local) as cluster:
            workers = [psutil.Process(nanny.pid) for nanny in cluster.workers.values()]
            before, relayed = _cpu(workers), time.process_time()
            run = link("two workers", "--scheduler", cluster.scheduler_address)
            theirs, relayed = _cpu(workers) - before, time.process_time() - relayed
            print(f"  workers {theirs:.1f} CPU s, {theirs / (theirs + run.cpu):.0%} of theirs and this computer's")
            print(f"  scheduler {relayed:.1f} CPU s")
            threading.Thread(target=_kill_when_busy, args=(workers[0], theirs / 4), daemon=True).start()
            link("one worker killed half way", "--scheduler", cluster.scheduler_address)
            assert not workers[0].is_running()


def _cpu(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def _kill_when_busy(worker, seconds):
    start = _cpu([worker])
    while _cpu([worker]) - start < seconds:
        time.sleep(0.05)
    os.kill(worker.pid, signal.SIGKILL)
