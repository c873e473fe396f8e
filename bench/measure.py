"""Checks one row's results against its peers', and times them all in turns."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
import torch
from torch._inductor.cpu_vec_isa import pick_vec_isa

from figures import OURS, Figures, Times
from peers.row import Row
from timers import (
    BRISK,
    Pace,
    Program,
    Timer,
    first_call_timer,
    jax_first_call_timer,
    native_timer,
    python_timer,
    warm_start_timer,
)

ONE_TURN_MICROSECONDS = 3e6  # a slower contender gets no more
SETTLE_SECONDS = 0.15  # for a Python peer's threads to stop spinning
ONE_THREAD = "one thread"

Calls = dict[str, partial[Any]]


def best_of_turns(timers: dict[str, Timer], pace: Pace) -> Times:
    best: Times = {}
    for _ in range(pace.turns):
        for contender, timer in timers.items():
            if best.get(contender, 0) < ONE_TURN_MICROSECONDS:
                time.sleep(SETTLE_SECONDS)
                best[contender] = min(timer(), best.get(contender, float("inf")))
    return best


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


def distance_from_reference(row: Row, inputs: list[Any], ours: list[Any]) -> dict[str, float]:
    if not (reference := row.reference):
        return {}
    distance = float(np.abs(np.subtract(ours, reference.results(*inputs))).max())
    if not distance <= reference.distance:
        raise AssertionError(f"{row.name} differs from {reference.name} by {distance:.3g}")
    return {reference.name: distance}


def compiled(f: Callable[..., Any]) -> Any:
    if not pick_vec_isa():
        raise RuntimeError("torch.compile found no vector instructions; is Python.h installed?")
    torch.compiler.reset()
    return torch.compile(f, dynamic=False, fullgraph=True)


def calls_of_peers(row: Row, inputs: list[Any]) -> Calls:
    peers = (
        ("NumPy", row.numpy, np.asarray),
        ("JAX", row.jax, jax.device_put),  # its dispatch is synchronous
        ("PyTorch", row.torch, torch.tensor),
        ("torch.compile", row.torch and row.compiles_torch and compiled(row.torch), torch.tensor),
    )
    return {peer: partial(f, *map(convert, inputs)) for peer, f, convert in peers if f}


def programs_of(row: Row, build: Path, folder: Path) -> dict[str, Program]:
    ours = Program((build / "bench" / row.program, "cpu", row.workload, folder))
    programs = {OURS: ours.having(**row.settings())}
    if row.rival:
        (openblas,) = (Path(np.__file__).parents[1] / "numpy.libs").glob("libscipy_openblas64_*")
        rival = Program((build / "bench/rivals", "cpu", row.workload, folder))
        programs[row.rival] = rival.having(OPENBLAS_LIBRARY=str(openblas))
    return programs


def results_of(program: Program, folder: Path) -> list[Any]:
    program.output("--benchmark_list_tests")
    return [np.load(folder / f"out{i}.npy") for i in range(len(list(folder.glob("out*.npy"))))]


def temporary_bytes(ours: Program, calls: Calls) -> dict[str, int]:
    """Ours and XLA's, where both compile the row as one function."""
    call = calls.get("JAX")
    if not call or not hasattr(call.func, "lower") or not (own := ours.output("--workspace")):
        return {}
    analysis = call.func.lower(*call.args).compile().memory_analysis()
    return {OURS: int(own), "JAX": analysis.temp_size_in_bytes}


def first_call_times(ours: Program, calls: Calls) -> Times:
    timers = {OURS: first_call_timer(ours, BRISK)}
    if "JAX" in calls:
        timers["JAX"] = jax_first_call_timer(calls["JAX"], BRISK)
    return best_of_turns(timers, BRISK)


def measure(row: Row, build: Path, folder: Path, pace: Pace, in_depth: bool) -> Figures:
    """`in_depth` adds our time on one thread, and the first call's."""
    inputs = row.inputs(np.random.default_rng(0))
    for number, values in enumerate([*inputs, *row.constants]):
        np.save(folder / f"in{number}.npy", values)
    calls = calls_of_peers(row, inputs)
    programs = programs_of(row, build, folder)
    results = {peer: jax.tree.leaves(calls[peer]()) for peer in calls if peer not in row.unchecked}
    results |= {name: results_of(program, folder) for name, program in programs.items()}
    check(row, results)
    distance = distance_from_reference(row, inputs, results[OURS])

    ours = programs[OURS]
    if row.warm_start:
        timer = warm_start_timer(ours, folder / "cache", pace)
        return Figures(row.name, row.goals, best_of_turns({OURS: timer}, pace))
    if row.first_call:
        return Figures(row.name, row.goals, first_call_times(ours, calls))
    if in_depth:
        programs[ONE_THREAD] = ours.having(JIT_NUM_THREADS="1")
    times = best_of_turns(
        {name: native_timer(program, pace) for name, program in programs.items()}
        | {peer: python_timer(call, pace) for peer, call in calls.items()},
        pace,
    )
    one_thread = times.pop(ONE_THREAD, None)
    memory = temporary_bytes(ours, calls)
    first_call = first_call_times(ours, calls) if in_depth else {}
    return Figures(row.name, row.goals, times, one_thread, first_call, memory, distance)
