"""Scoring given pairs: speed, and accuracy on synthetic pairs against a naive recipe. This is no BPID score."""

import json
import multiprocessing
import re
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import jellyfish
import numpy as np
from rapidfuzz.distance import JaroWinkler
from rapidfuzz.fuzz import token_sort_ratio

from linkreview.core.progress import Progress
from linkreview.duplicates.given_pairs import score_pairs
from linkreview.duplicates.pair_levels import pair_levels
from linkreview.duplicates.pair_model import pair_probabilities
from linkreview.duplicates.profiles import decode, read_lines
from linkreview.engine.evaluate.thresholds import across_thresholds
from tests.duplicates.synthetic_pairs import synthetic_pairs


def naive_score(pair):
    """GoldenMatch's first recipe, with equal weights: the mean over filled fields of the best pair of items."""

    def name(x, y):
        sound = 0.8 * (jellyfish.soundex(x) == jellyfish.soundex(y))
        return max(JaroWinkler.similarity(x, y), token_sort_ratio(x, y) / 100, sound)

    def digits(x, y):
        return JaroWinkler.similarity(re.sub(r"\D", "", x), re.sub(r"\D", "", y))

    def words(x, y):
        return token_sort_ratio(x, y) / 100

    scorers = {"fullname": name, "email": JaroWinkler.similarity, "phone": digits, "addr": words, "dob": digits}
    scores = []
    for key, scorer in scorers.items():
        one, other = (pair[side][key] for side in ("profile1", "profile2"))
        if one and other:
            one, other = ([one], [other]) if isinstance(one, str) else (one, other)
            scores.append(max(scorer(x, y) for x in one for y in other))
    return sum(scores) / max(len(scores), 1)


def best_naive_f1(pairs):
    truth = np.array([pair["match"] == "True" for pair in pairs])
    return max(
        at.f1 for at in across_thresholds(np.array(list(map(naive_score, pairs))), truth, np.linspace(0, 1, 501))
    )


def write_unlabelled(path, pairs):
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps({key: pair[key] for key in ("profile1", "profile2")}) + "\n" for pair in pairs)


_LOADED = []


def _loaded_levels(number):
    return pair_levels(_LOADED[number])


def main(argv: list[str]) -> None:
    """Argument: how many pairs to time (default a million)."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pairs.jsonl")
        for count, matches in ((200, 0.43), (10_000, 0.05), (10_000, 0.9), (10_000, 0.43)):
            pairs = list(synthetic_pairs(count, seed=7, matches=matches))
            write_unlabelled(path, pairs)
            scores, truth = score_pairs(path, Progress()).scores, np.array([pair["kind"] == "match" for pair in pairs])
            at = across_thresholds(scores, truth, [0.5])[0]
            wrong = Counter(pair["kind"] for pair, error in zip(pairs, (scores > 0.5) != truth, strict=True) if error)
            print(
                f"{count:,} synthetic pairs, {matches:.0%} matches: F1 {at.f1:.3f} at 0.5 "
                f"(precision {at.precision:.3f}, recall {at.recall:.3f}); "
                f"naive recipe at its best threshold {best_naive_f1(pairs):.3f}; errors {dict(wrong)}"
            )
        count = int(argv[0]) if argv else 1_000_000
        write_unlabelled(path, synthetic_pairs(count))
        loaded = [decode(batch)[0] for batch in islice(read_lines(path), 10)]
        start = time.perf_counter()
        scored = len(pair_probabilities(np.concatenate([pair_levels(batch) for batch in loaded])))
        print(f"Once loaded, on one core: {scored / (time.perf_counter() - start):,.0f} pairs a second")
        _LOADED[:] = loaded
        # The command shares its batches among processes. Forked ones start with the batches already loaded.
        with multiprocessing.get_context("fork").Pool() as pool:
            start = time.perf_counter()
            scored = len(pair_probabilities(np.concatenate(pool.map(_loaded_levels, range(len(loaded)), 1))))
        print(f"Once loaded, on every core: {scored / (time.perf_counter() - start):,.0f} pairs a second")
        del loaded, _LOADED[:]
        for workers in (1, None):
            start = time.perf_counter()
            progress = Progress(workers=workers)
            score_pairs(path, progress)
            print(
                f"{count:,} pairs, {progress.workers} workers: {count / (time.perf_counter() - start):,.0f} "
                "pairs a second, reading the file and starting the workers included"
            )
