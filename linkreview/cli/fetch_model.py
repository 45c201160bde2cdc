"""`linkreview fetch-model FOLDER`."""

import argparse
from pathlib import Path

from linkreview.cli.common import say


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="where to keep the model")
    parser.add_argument("--name", metavar="OWNER/MODEL[@REVISION]", help="an ONNX sentence model on Hugging Face")


def run(args: argparse.Namespace) -> None:
    from linkreview.engine.compare.embedding import DEFAULT_MODEL, download_model

    name = args.name or DEFAULT_MODEL
    say(f"Downloading {name} from the Hugging Face hub")
    revision = download_model(args.folder, name)
    say(f"Saved revision {revision} in {args.folder}.")
    say('Give a field kind = "embedding", and that folder as its model.')
