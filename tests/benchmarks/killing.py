"""Kill a reviewing process at 200 random moments, and count the acknowledged decisions that were lost."""

import argparse
import os
import random
import signal
import sys
import tempfile
import time
import traceback
from contextlib import closing
from pathlib import Path

from linkreview.example import Recipe, generate
from linkreview.project.linkage import Linkage
from linkreview.project.state import Stage
from linkreview.project.store.connection import connect
from tests.project.made import sampled, say


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--encrypted", action="store_true")
    args = parser.parse_args(argv)
    kills, passphrase = args.kills, "four odd words" * args.encrypted
    rng = random.Random(1)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        generate(Recipe(size_a=600, size_b=400, noise=2)).write(folder)
        path = folder / "job.linkreview"
        with sampled(folder) as linkage:
            linkage.save_as(path, passphrase)
            say(linkage, 0, 0, "reject")  # so that every kernel is loaded before the forks
        acknowledged, lost, damaged, in_a_write, readable = set(), 0, 0, 0, 0
        for _ in range(kills):
            acknowledged |= _review_until_killed(path, passphrase, rng)
            in_a_write += path.with_name(f"{path.name}-journal").exists()
            readable += any(b"reviewer" in file.read_bytes() for file in folder.glob("*.linkreview*"))
            with Linkage.open(path, passphrase=passphrase) as linkage:
                lost += len(acknowledged - {action.uid for action in linkage.log})
                damaged += bool(linkage.read_only) or not len(linkage.links())
            with closing(connect(path, passphrase)) as connection:
                damaged += connection.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
    print(f"{kills} kills, {in_a_write} of them inside a write; {len(acknowledged)} decisions acknowledged")
    print(f"lost: {lost}; damaged: {damaged}; kills that left readable text: {readable}")
    if lost or damaged or (passphrase and readable):
        sys.exit(1)


def _review_until_killed(path, passphrase, rng):
    reading, writing = os.pipe()
    seed, delay = rng.random(), rng.uniform(0, 0.08)
    child = os.fork()
    if not child:
        try:
            _review(path, passphrase, writing, random.Random(seed))
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        pipe.readline()
        time.sleep(delay)
        os.kill(child, signal.SIGKILL)
        if not os.WIFSIGNALED(os.waitpid(child, 0)[1]):
            sys.exit("The reviewing process failed before it was killed.")
        return set(pipe.read().split())


def _review(path, passphrase, pipe, rng):
    """Decides and undoes, and now and then saves a new run, whose old one is swept away meanwhile."""
    linkage = Linkage.open(path, passphrase=passphrase)
    job = linkage.job(Stage.SAMPLE, again=Stage.SAMPLE)
    outcome = job.run() if rng.random() < 0.3 else None
    os.write(pipe, b"ready\n")
    while True:
        pair, undo = rng.randrange(linkage.blocks.candidates), linkage.journal.draft_undo("Ann")
        if undo and rng.random() < 0.3:
            linkage.record([undo])
        else:
            say(linkage, linkage.fit.a[pair], linkage.fit.b[pair], rng.choice(["accept", "reject", "unsure"]))
        os.write(pipe, f"{linkage.log[-1].uid}\n".encode())
        if outcome and rng.random() < 0.3:
            linkage.adopt(outcome)
            outcome = None
