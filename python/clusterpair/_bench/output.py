"""Results as a table, as JSON and as a plot."""

import json
from dataclasses import asdict
from pathlib import Path

import openmm

from .. import __version__
from .timing import Result

JSON_FORMAT = 1
HEADER = (
    f"{'system':20} {'atoms':>8} {'engine':11} {'us/step':>10} {'spread':>6} {'ns/day':>8} "
    f"{'speed-up':>8} {'start s':>7} {'force diff':>10}"
)
LEGEND = {
    "opencl": ("OpenMM OpenCL", "#a0a0a0"),
    "cuda": ("OpenMM CUDA", "#505050"),
    "clusterpair": ("ClusterPair (OpenCL)", "#0072b2"),
    "ensemble": ("ClusterPair, as an ensemble", "#009e73"),
}


def format_row(result: Result) -> str:
    return (
        f"{result.system:20} {result.atoms:8} {result.engine:11} {result.microseconds_per_step:10.1f} "
        f"{result.spread:6.1%} {result.ns_per_day:8.2f} {result.speed_up:8.2f} "
        f"{result.startup_seconds:7.2f} {result.force_difference:10.1e}"
    )


def write_json(results: list[Result], path: Path) -> None:
    document = {
        "format": JSON_FORMAT,
        "clusterpair": __version__,
        "openmm": openmm.__version__,
        "results": list(map(asdict, results)),
    }
    path.write_text(json.dumps(document, indent=2) + "\n")


def write_plot(results: list[Result], path: Path) -> None:
    """Bars of speed-up, labelled with ns/day, in the format that the path's extension names."""
    from matplotlib.figure import Figure

    systems = list(dict.fromkeys((result.system, result.atoms) for result in results))
    engines = list(dict.fromkeys(result.engine for result in results))
    figure = Figure(figsize=(max(6.5, 1.35 * len(systems)), 3.8), dpi=150, layout="constrained")
    axes = figure.subplots()
    width = 0.8 / len(engines)
    for position, engine in enumerate(engines):
        rows = [result for result in results if result.engine == engine]
        shift = (position - (len(engines) - 1) / 2) * width
        centres = [systems.index((row.system, row.atoms)) + shift for row in rows]
        label, colour = LEGEND[engine]
        bars = axes.bar(centres, [row.speed_up for row in rows], width, label=label, color=colour)
        axes.bar_label(bars, [f"{row.ns_per_day:.4g}" for row in rows], fontsize=7)
    axes.set_xticks(range(len(systems)), [f"{name}\n{atoms:,} atoms" for name, atoms in systems], fontsize=8)
    axes.set_ylabel(f"Speed relative to {LEGEND[engines[0]][0]}")
    axes.set_title(f"{results[0].device}, {results[0].precision} precision; ns/day on each bar", fontsize=9)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=len(engines), frameon=False, fontsize=9)
    figure.savefig(path)
