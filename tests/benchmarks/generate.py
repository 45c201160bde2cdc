"""Write an example census and survey of any size, and say how long that took."""

import argparse
import tempfile
import time
from pathlib import Path

from linkreview.example import Recipe, generate


def main(argv):
    parser = argparse.ArgumentParser(prog="generate", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="default: a temporary one")
    parser.add_argument("size_a", nargs="?", type=int, default=1_000_000)
    parser.add_argument("size_b", nargs="?", type=int, default=100_000)
    parser.add_argument("--overlap", type=float, default=Recipe.overlap)
    parser.add_argument("--noise", type=float, default=Recipe.noise)
    parser.add_argument("--language", choices=("english", "german"), default=Recipe.language)
    parser.add_argument("--seed", type=int, default=Recipe.seed)
    options = vars(parser.parse_args(argv))

    with tempfile.TemporaryDirectory() as scratch:
        folder, start = options.pop("folder") or Path(scratch), time.perf_counter()
        example = generate(Recipe(**options))
        example.write(folder)
    print(f"{len(example.a):,} × {len(example.b):,}, {len(example.truth):,} links: {time.perf_counter() - start:.1f} s")
