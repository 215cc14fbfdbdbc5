"""Draws the JSON files of speed.py or `python -m clusterpair bench` in one plot."""

import argparse
import json
from pathlib import Path

from clusterpair._bench.output import write_plot
from clusterpair._bench.timing import Result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", nargs="+", type=Path)
    parser.add_argument("--output", required=True, type=Path, help="a .png, .svg or .pdf")
    arguments = parser.parse_args()
    rows = [row for path in arguments.results for row in json.loads(path.read_text())["results"]]
    write_plot([Result(**row) for row in rows], arguments.output)


if __name__ == "__main__":
    main()
