"""Ways to time one contender for one pass."""

import json
import os
import re
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax

ROUNDS = 11  # a pass is the median of this many
ROUND_SECONDS = 0.02

Timer = Callable[[], float]  # microseconds


def output_of(*command: str | Path, cache: str = "") -> str:
    """Runs with no disk cache unless given one, so that a first call always compiles."""
    environment = {**os.environ, "JIT_CACHE_DIR": cache}
    return subprocess.check_output(command, env=environment, text=True)


def python_timer(call: Callable[[], Any]) -> Timer:
    def run() -> float:
        timer = timeit.Timer(call)
        number = max(1, round(ROUND_SECONDS / (timer.timeit(10) / 10)))
        return 1e6 * statistics.median(timer.repeat(ROUNDS, number)) / number

    return run


def jax_first_call_timer(call: Callable[[], Any]) -> Timer:
    return lambda: (
        1e6 * statistics.median(timeit.repeat(call, jax.clear_caches, repeat=ROUNDS, number=1))
    )


def arrayjit_timer(*command: str | Path) -> Timer:
    def run() -> float:
        report = output_of(
            *command,
            f"--benchmark_repetitions={ROUNDS}",
            f"--benchmark_min_time={ROUND_SECONDS}",
            "--benchmark_format=json",
        )
        runs = json.loads(report)["benchmarks"]
        return float(next(r["real_time"] for r in runs if r.get("aggregate_name") == "median"))

    return run


def arrayjit_first_call_timer(*command: str | Path) -> Timer:
    """Each round is a process, since a process compiles a program once."""
    return lambda: statistics.median(
        float(output_of(*command, "--first_call")) for _ in range(ROUNDS)
    )


def warm_start_timer(cache: Path, *command: str | Path) -> Timer:
    """From the start of `main` to the first result, once another process has filled the cache."""

    def once() -> float:
        return float(output_of(*command, "--first_result", cache=str(cache)))

    once()
    return lambda: statistics.median(once() for _ in range(ROUNDS))


def epoch_timer(*command: str | Path) -> Timer:
    """The median epoch after the first, which also compiles."""

    def run() -> float:
        report = output_of(*command)
        if float(re.findall(r"test accuracy ([\d.]+)%", report)[0]) < 85:
            sys.exit(f"{command[-1]} did not learn:\n{report}")
        return 1e6 * statistics.median(float(s) for s in re.findall(r"([\d.]+) s\n", report)[1:])

    return run
