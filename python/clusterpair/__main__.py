"""The command line. Each command is a module with `add_arguments(parser)` and `main(arguments)`."""

import argparse
import sys

from . import __version__
from ._commands import bench, check, run

COMMANDS = {"check": check, "bench": bench, "run": run}


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m clusterpair")
    parser.add_argument("--version", action="version", version=f"ClusterPair {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, command in COMMANDS.items():
        command.add_arguments(subparsers.add_parser(name, help=command.__doc__, description=command.__doc__))
    arguments = parser.parse_args(argv)
    status: int = COMMANDS[arguments.command].main(arguments)
    return status


if __name__ == "__main__":
    sys.exit(main())
