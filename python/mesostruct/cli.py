"""The `mesostruct` command."""

import argparse
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from . import __version__, set_threads
from .reproduce import STUDIES
from .reproduce._study import Study


def _reproduce(options: argparse.Namespace) -> None:
    study = importlib.import_module(f"mesostruct.reproduce.{options.study}")
    options.out.mkdir(parents=True, exist_ok=True)
    study.run(Study(options.out, np.random.default_rng(options.seed), options.quick))
    print(f"\nFigures are in {options.out}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mesostruct", description="Simulate random structures and turn them into features."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--threads", type=int, help="how many threads (default: all cores)")

    reproduce = commands.add_parser(
        "reproduce",
        parents=[common],
        help="run the study of one of the source papers",
        description="Run a source paper's study, print its tables and save its figures.\n\n"
        + "\n".join(f"  {name:16}{what}" for name, what in STUDIES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    reproduce.add_argument("study", choices=STUDIES)
    reproduce.add_argument(
        "--out", type=Path, default=Path("figures"), help="folder for figures (default: figures)"
    )
    reproduce.add_argument("--seed", type=int, default=0, help="random seed (default: 0)")
    reproduce.add_argument("--quick", action="store_true", help="a smaller, rougher run")
    reproduce.set_defaults(run=_reproduce)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = _parser().parse_args(arguments)
    try:
        set_threads(options.threads)
        options.run(options)
    except (ValueError, OSError, ImportError) as error:
        print(f"mesostruct: {' '.join(str(error).split())}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0
