"""Checks arrayjit's results against its peers', and times them all in one run."""

import argparse
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
import torch

import peers
from peers.row import Row
from timers import (
    Timer,
    arrayjit_first_call_timer,
    arrayjit_timer,
    epoch_timer,
    jax_first_call_timer,
    output_of,
    python_timer,
    warm_start_timer,
)

PASSES = 3  # the contenders take turns, and each keeps its best pass
SETTLE_SECONDS = 0.3  # for the previous contender's threads to stop spinning
CONTENDERS = ("arrayjit", "NumPy", "JAX", "PyTorch")
EPOCH_ROW = "fashion_mnist_epoch"


def check(row: Row, results: dict[str, list[Any]]) -> None:
    """Compares every contender's results with the first one's."""
    (reference, expected), *others = results.items()
    for contender, given in others:
        for result, wanted in zip(given, map(np.ravel, expected), strict=True):
            np.testing.assert_allclose(
                np.ravel(result),
                wanted,
                rtol=row.tolerance,
                atol=row.tolerance * np.abs(wanted).max(),
                equal_nan=False,
                err_msg=f"{contender} against {reference} on {row.name}",
            )


def checked_timers(row: Row, build: Path, folder: Path) -> dict[str, Timer]:
    inputs = row.inputs(np.random.default_rng(0))
    for number, values in enumerate([*inputs, *row.constants]):
        np.save(folder / f"in{number}.npy", values)

    calls = {
        peer: partial(function, *map(convert, inputs))
        for peer, function, convert in (
            ("NumPy", row.numpy, np.asarray),
            ("JAX", row.jax, jax.device_put),  # its dispatch is synchronous
            ("PyTorch", row.torch, torch.tensor),
        )
        if function
    }
    command = (build / "bench/workloads", "cpu", row.workload, folder)
    results = {peer: jax.tree.leaves(call()) for peer, call in calls.items()}
    output_of(*command, "--benchmark_list_tests")
    results["arrayjit"] = [np.load(path) for path in sorted(folder.glob("out*.npy"))]
    check(row, results)

    if row.warm_start:
        return {"arrayjit": warm_start_timer(folder / "cache", *command)}
    if row.first_call:
        return {
            "arrayjit": arrayjit_first_call_timer(*command),
            "JAX": jax_first_call_timer(calls["JAX"]),
        }
    theirs = {peer: python_timer(call) for peer, call in calls.items()}
    return {"arrayjit": arrayjit_timer(*command), **theirs}


def report(name: str, timers: dict[str, Timer]) -> None:
    best: dict[str, float] = {}
    for _ in range(PASSES):
        for contender, timer in timers.items():
            time.sleep(SETTLE_SECONDS)
            best[contender] = min(timer(), best.get(contender, float("inf")))
    theirs = [t for contender, t in best.items() if contender != "arrayjit"]
    cells = (f"{best[c]:,.2f}" if c in best else "" for c in CONTENDERS)
    print_line(name, *cells, f"{min(theirs) / best['arrayjit']:.2f}" if theirs else "")


def print_line(name: str, *cells: str) -> None:
    print(f"{name:<27}" + "".join(f"{cell:>14}" for cell in cells), flush=True)


def main() -> None:
    rows = {row.name: row for row in peers.rows()}
    names = [*rows, EPOCH_ROW]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("rows", nargs="*", help=f"by default all: {', '.join(names)}")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(names):
        parser.error(f"no row is named {', '.join(unknown)}; choose from {', '.join(names)}")

    versions = f"NumPy {np.__version__}, JAX {jax.__version__}, eager PyTorch {torch.__version__}"
    print(f"Microseconds a call. {versions}.")
    print("JAX cannot reverse a while loop: in while_grad it is told the number of steps.")
    print("In fill_rows_grad, JAX stacks the rows by scan, and does not write them.")
    print_line("", *CONTENDERS, "x best peer")
    for name in options.rows or names:
        if name == EPOCH_ROW:
            ours = epoch_timer(options.build / "examples/fashion_mnist")
            theirs = epoch_timer(sys.executable, Path(__file__).with_name("fashion_mnist.py"))
            report(name, {"arrayjit": ours, "JAX": theirs})
            continue
        with tempfile.TemporaryDirectory() as folder:
            report(name, checked_timers(rows[name], options.build, Path(folder)))


if __name__ == "__main__":
    main()
