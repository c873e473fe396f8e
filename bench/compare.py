"""Checks arrayjit's results against its peers', and times them all in one run."""

import argparse
import json
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import asdict
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
import torch

import charts
import peers
import tables
from figures import OURS, Figures
from measure import best_of_turns, measure
from peers.row import Goal, Row
from timers import BRISK, THOROUGH, Program, epoch_timer

EPOCH_ROW = "fashion_mnist_epoch"
BRISK_SUITES = ("matmuls", "cliffs", "matrices", "gpt2")

Measurements = dict[str, Callable[[], Figures]]  # by row


def measure_epoch(build: Path) -> Figures:
    ours = epoch_timer(Program((build / "examples/fashion_mnist",)))
    theirs = epoch_timer(Program((sys.executable, Path(__file__).with_name("fashion_mnist.py"))))
    return Figures(EPOCH_ROW, (Goal(1),), best_of_turns({OURS: ours, "JAX": theirs}, BRISK))


def measurements(build: Path) -> dict[str, Measurements]:
    def of_row(suite: str, row: Row) -> Figures:
        with tempfile.TemporaryDirectory() as folder:
            pace = BRISK if suite in BRISK_SUITES else THOROUGH
            return measure(row, build, Path(folder), pace, in_depth=suite == "main")

    suites: dict[str, Measurements] = {
        suite: {row.name: partial(of_row, suite, row) for row in rows}
        for suite, rows in peers.suites().items()
    }
    suites["more"][EPOCH_ROW] = partial(measure_epoch, build)
    return suites


def setting() -> dict[str, Any]:
    capabilities = torch.backends.cpu.get_cpu_capability()
    return {
        "processor": f"{len(os.sched_getaffinity(0))} cores, {capabilities}",
        "NumPy": np.__version__,
        "JAX": jax.__version__,
        "PyTorch": torch.__version__,
    }


def write(results: dict[str, list[Figures]], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    suites = {
        suite: [asdict(row) | {"ratios": [ratio for _, ratio in row.ratios()]} for row in rows]
        for suite, rows in results.items()
    }
    (folder / "figures.json").write_text(json.dumps({**setting(), "suites": suites}, indent=1))
    for stale in folder.glob("*.svg"):
        stale.unlink()
    if main := results.get("main"):
        charts.draw_ratios(main, folder / "ratios.svg")
    by_name = {row.name: row for rows in results.values() for row in rows}
    if any(name.startswith("sigmoid_") for name in by_name):
        charts.draw_sigmoid(by_name, folder / "sigmoid.svg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument(
        "patterns", nargs="*", help="suites, or rows such as 'sigmoid_*'; by default all"
    )
    options = parser.parse_args()
    suites = measurements(options.build)
    patterns = options.patterns or ["*"]
    for pattern in set(patterns) - set(suites):
        if not any(fnmatchcase(name, pattern) for rows in suites.values() for name in rows):
            parser.error(f"no row is named {pattern}; the suites are {', '.join(suites)}")

    print("Microseconds a call.", ", ".join(f"{k} {v}" for k, v in setting().items()))
    folder = options.build / "bench/results"
    results: dict[str, list[Figures]] = {}
    for suite, rows in suites.items():
        names = [n for n in rows if suite in patterns or any(fnmatchcase(n, p) for p in patterns)]
        if not names:
            continue
        tables.print_heading(suite)
        figures = results[suite] = []
        for name in names:
            figures.append(rows[name]())
            tables.print_row(figures[-1])
        tables.print_summary(figures)
        tables.print_depth(figures)
        write(results, folder)
    print(f"\nThe figures and charts are in {folder}.")


if __name__ == "__main__":
    main()
