"""Checks arrayjit's results against NumPy's and JAX's, and times all three in one run."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
import peers

PASSES = 3  # the contenders take turns, and each keeps its best pass
ROUNDS = 11  # a pass is the median of this many
ROUND_SECONDS = 0.02
SETTLE_SECONDS = 0.3  # for the previous contender's threads to stop spinning
EPOCH_ROW = "fashion_mnist_epoch"

Timer = Callable[[], float]  # microseconds


def python_timer(call: Callable[[], Any]) -> Timer:
    def run() -> float:
        timer = timeit.Timer(call)
        number = max(1, round(ROUND_SECONDS / (timer.timeit(10) / 10)))
        return 1e6 * statistics.median(timer.repeat(ROUNDS, number)) / number

    return run


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def arrayjit_timer(build: Path, workload: str, folder: Path) -> Timer:
    def run() -> float:
        report = output_of(
            build / "bench/workloads",
            workload,
            folder,
            f"--benchmark_repetitions={ROUNDS}",
            f"--benchmark_min_time={ROUND_SECONDS}",
            "--benchmark_format=json",
        )
        runs = json.loads(report)["benchmarks"]
        return float(next(r["real_time"] for r in runs if r.get("aggregate_name") == "median"))

    return run


def epoch_timer(*command: str | Path) -> Timer:
    """The median epoch after the first, which also compiles."""

    def run() -> float:
        report = output_of(*command)
        if float(re.findall(r"test accuracy ([\d.]+)%", report)[0]) < 85:
            sys.exit(f"{command[-1]} did not learn:\n{report}")
        return 1e6 * statistics.median(float(s) for s in re.findall(r"([\d.]+) s\n", report)[1:])

    return run


def check(what: str, results: list[Any], expected: list[Any]) -> None:
    for result, wanted in zip(results, expected, strict=True):
        np.testing.assert_allclose(
            np.ravel(result),
            np.ravel(wanted),
            rtol=1e-5,
            atol=1e-5 * np.abs(wanted).max(),
            err_msg=what,
        )


def checked_timers(row: peers.Row, build: Path, folder: Path) -> dict[str, Timer]:
    generator = np.random.default_rng(0)
    inputs = [generator.standard_normal(shape, np.float32) for shape in row.shapes]
    for number, values in enumerate(inputs):
        np.save(folder / f"in{number}.npy", values)

    expected = jax.tree.leaves(row.numpy(*inputs))
    output_of(build / "bench/workloads", row.workload, folder, "--benchmark_list_tests")
    ours = [np.load(path) for path in sorted(folder.glob("out*.npy"))]
    check(f"arrayjit on {row.name}", ours, expected)
    timers = {
        "arrayjit": arrayjit_timer(build, row.workload, folder),
        "NumPy": python_timer(lambda: row.numpy(*inputs)),
    }
    if compiled := row.jax:
        arguments = jax.device_put(inputs)
        check(f"JAX on {row.name}", jax.tree.leaves(compiled(*arguments)), expected)
        timers["JAX"] = python_timer(lambda: compiled(*arguments))  # dispatch is synchronous
    return timers


def report(name: str, timers: dict[str, Timer]) -> None:
    best: dict[str, float] = {}
    for _ in range(PASSES):
        for contender, timer in timers.items():
            time.sleep(SETTLE_SECONDS)
            best[contender] = min(timer(), best.get(contender, float("inf")))
    ratio = min(t for contender, t in best.items() if contender != "arrayjit") / best["arrayjit"]
    cells = (f"{best[c]:,.2f}" if c in best else "" for c in ("arrayjit", "NumPy", "JAX"))
    print_line(name, *cells, f"{ratio:.2f}")


def print_line(name: str, *cells: str) -> None:
    print(f"{name:<22}" + "".join(f"{cell:>14}" for cell in cells), flush=True)


def main() -> None:
    rows = {row.name: row for row in peers.rows()}
    names = [*rows, EPOCH_ROW]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("rows", nargs="*", help=f"by default all: {', '.join(names)}")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(names):
        parser.error(f"no row is named {', '.join(unknown)}; choose from {', '.join(names)}")

    print(f"Microseconds a call. NumPy {np.__version__}, JAX {jax.__version__}.")
    print_line("", "arrayjit", "NumPy", "JAX", "x best peer")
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
