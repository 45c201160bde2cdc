"""python -m tests.benchmarks [TOPIC [OPTIONS]]: one benchmark, or with no topic all of them in turn."""

import ast
import importlib
import subprocess
import sys
from pathlib import Path

import pytest


def topics():
    """Each module here that defines `main`, with the first line of its docstring."""
    modules = {path.stem: ast.parse(path.read_bytes()) for path in sorted(Path(__file__).parent.glob("[a-z]*.py"))}
    return {
        name: (ast.get_docstring(module) or "").partition("\n")[0]
        for name, module in modules.items()
        if any(isinstance(node, ast.FunctionDef) and node.name == "main" for node in module.body)
    }


def run(arguments):
    known = topics()
    if not arguments:
        failed = []
        for topic in known:
            print(f"\n== {topic}: {known[topic]}", flush=True)
            # A process each, so that no benchmark inherits another's imports, caches or peak memory.
            if subprocess.call([sys.executable, "-m", "tests.benchmarks", topic]):
                failed.append(topic)
        return f"\nFailed: {', '.join(failed)}" if failed else 0
    if arguments[0] not in known:
        print(__doc__, *(f"  {topic:<16}{summary}" for topic, summary in known.items()), sep="\n")
        return 0 if arguments[0] in ("-h", "--help") else 2
    try:
        importlib.import_module(f"tests.benchmarks.{arguments[0]}").main(arguments[1:])
    except pytest.skip.Exception as reason:
        print(f"Skipped: {reason}")
    return 0


if __name__ == "__main__":
    sys.exit(run(sys.argv[1:]))
