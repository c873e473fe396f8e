"""Draws random calls, makes each in arrayjit and in NumPy, and reports where the two disagree."""

import argparse
import dataclasses
import importlib
import itertools
import sys
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import families  # noqa: F401 (importing it fills FUNCTIONS)
from cases import Case, Outcome, Refusal, Way, describe
from differences import expected_outcome
from driver_process import Driver
from functions import FUNCTIONS, Function
from judge import departure
from named_sizes import limit_met
from public_functions import coverage_faults


def schedule(functions: list[Function], first: int) -> Iterator[tuple[Function, int]]:
    """Goes round the functions for ever, numbering each one's cases from `first`."""
    for lap in itertools.count():
        for function in functions:
            start = first + lap * function.weight
            yield from ((function, start + turn) for turn in range(function.weight))


def report(case: Case, fault: str, expected: Outcome, actual: Outcome, replay: str) -> None:
    manner = case.way.value + (", numbers held in arrays" if case.boxed else "")
    print(f"MISMATCH in {case.name} ({manner}): {fault}")
    print(f"  call:     {case.name}({case.call})")
    print(f"  expected: {describe(expected)}")
    print(f"  arrayjit: {describe(actual)}")
    print(f"  replay:   ./run compare {replay}", flush=True)


def other_error(driver: Driver, case: Case, actual: Outcome) -> str | None:
    """A requirement on symbolic sizes must fail with the class of error that constant ones give."""
    if not isinstance(actual, Refusal) or "; here " not in actual.message:
        return None
    constant = driver.run(dataclasses.replace(case, way=Way.COMPILED))
    if isinstance(constant, Refusal) and constant.kind == actual.kind:
        return None
    return f"with constant sizes it gives {describe(constant)}"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run compare", description=__doc__)
    parser.add_argument("--driver", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--cases", type=int, default=20_000, metavar="N", help="20,000 by default")
    parser.add_argument("--seed", type=int, default=1, metavar="S")
    parser.add_argument("--only", nargs="+", metavar="NAME")
    parser.add_argument("--torch", action="store_true", help="compare with PyTorch where it can be")
    parser.add_argument(
        "--way", type=Way, help=f"run every case in one way: {', '.join(x.value for x in Way)}"
    )
    parser.add_argument(
        "--first", type=int, default=0, metavar="K", help="start at each function's case K"
    )
    parser.add_argument(
        "--shard", type=int, nargs=2, default=(0, 1), metavar=("I", "N"), help="run part I of N"
    )
    options = parser.parse_args()
    names = importlib.import_module("torch_twins").use_torch() if options.torch else FUNCTIONS
    options.only = options.only or list(names)
    if unknown := [name for name in options.only if name not in FUNCTIONS]:
        parser.error(f"no function {unknown[0]}; there are: {' '.join(sorted(FUNCTIONS))}")
    return options


def main() -> int:
    options = parse_options()
    warnings.simplefilter("ignore")
    started = time.monotonic()
    driver = Driver(options.driver)
    ran = refused = 0
    failed: Counter[str] = Counter()
    differences: Counter[str] = Counter()

    turns = schedule([FUNCTIONS[name] for name in options.only], options.first)
    shard, shards = options.shard
    for function, number in itertools.islice(turns, shard, options.cases, shards):
        case = function.case(options.seed, number, options.way)
        expected, reasons = expected_outcome(function, case.call)
        actual = driver.run(case)
        tolerance = function.tolerance_of(case.call)
        if limit := limit_met(case, actual):
            reasons = [limit]
        elif fault := (
            departure(expected, actual, tolerance, function.twin, case.call)
            or other_error(driver, case, actual)
        ):
            replay = f"--seed {options.seed} --only '{case.name}' --first {number} --cases 1"
            replay += " --torch" * options.torch
            report(case, fault, expected, actual, f"{replay} --way {case.way.value}")
            failed[case.name] += 1
        ran += 1
        refused += isinstance(expected, Refusal)
        differences.update(reasons)

    faults = coverage_faults(set(FUNCTIONS))
    if ending := driver.close():
        faults.append(f"the driver ended with {ending}")
    faults += [f"{count} in {name}" for name, count in failed.most_common()]
    print(f"{ran} cases ({refused} to be refused) in {time.monotonic() - started:.0f} s")
    for reason, count in differences.most_common():
        print(f"{count:6} with a known difference: {reason}")
    print(f"FAILED: {'; '.join(faults)}" if faults else "All agree.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
