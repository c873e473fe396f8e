"""Ways to time one contender for one turn."""

import json
import os
import re
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax

Timer = Callable[[], float]  # microseconds


@dataclass(frozen=True)
class Pace:
    """Each contender keeps its best turn: the median of some rounds, each of at least one call."""

    turns: int
    rounds: int
    seconds: float


THOROUGH = Pace(5, 11, 0.02)
BRISK = Pace(3, 5, 0.01)
SLOW_SECONDS = 1  # a turn ends early, after a whole round, once it has taken this long


@dataclass(frozen=True)
class Program:
    """A command. It has no disk cache unless given one, so that a first call always compiles."""

    command: tuple[str | Path, ...]
    settings: tuple[tuple[str, str], ...] = ()

    def output(self, *options: str) -> str:
        environment = {**os.environ, "JIT_CACHE_DIR": "", **dict(self.settings)}
        return subprocess.check_output([*self.command, *options], env=environment, text=True)

    def having(self, **settings: str) -> "Program":
        return Program(self.command, (*self.settings, *settings.items()))


def median_of(rounds: int, once: Callable[[], float]) -> float:
    began, times = timeit.default_timer(), [once()]
    while len(times) < rounds and timeit.default_timer() - began < SLOW_SECONDS:
        times.append(once())
    return statistics.median(times)


def python_timer(call: Callable[[], Any], pace: Pace) -> Timer:
    def run() -> float:
        timer, number = timeit.Timer(call), 1
        while (took := timer.timeit(number)) < pace.seconds / 4:  # which also wakes its threads
            number *= 4
        number = max(1, round(number * pace.seconds / took))
        return 1e6 * median_of(pace.rounds, lambda: timer.timeit(number)) / number

    return run


def jax_first_call_timer(call: Callable[[], Any], pace: Pace) -> Timer:
    return lambda: (
        1e6 * median_of(pace.rounds, lambda: timeit.timeit(call, jax.clear_caches, number=1))
    )


def native_timer(program: Program, pace: Pace) -> Timer:
    def run() -> float:
        report = program.output(
            f"--benchmark_repetitions={pace.rounds}",
            f"--benchmark_min_time={pace.seconds}",
            "--benchmark_format=json",
        )
        runs = json.loads(report)["benchmarks"]
        return float(next(r["real_time"] for r in runs if r.get("aggregate_name") == "median"))

    return run


def first_call_timer(program: Program, pace: Pace) -> Timer:
    """Each round is a process, since a process compiles a program once."""
    return lambda: median_of(pace.rounds, lambda: float(program.output("--first_call")))


def warm_start_timer(program: Program, cache: Path, pace: Pace) -> Timer:
    """From the start of `main` to the first result, once another process has filled the cache."""

    def once() -> float:
        return float(program.having(JIT_CACHE_DIR=str(cache)).output("--first_result"))

    once()
    return lambda: median_of(pace.rounds, once)


def epoch_timer(program: Program) -> Timer:
    """The median epoch after the first, which also compiles."""

    def run() -> float:
        report = program.output()
        if float(re.findall(r"test accuracy ([\d.]+)%", report)[0]) < 85:
            sys.exit(f"{program.command[-1]} did not learn:\n{report}")
        return 1e6 * statistics.median(float(s) for s in re.findall(r"([\d.]+) s\n", report)[1:])

    return run
