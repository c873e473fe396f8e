"""What a benchmark row is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

Array = Any
Inputs = Callable[[np.random.Generator], list[Array]]

PEERS = ("NumPy", "JAX", "PyTorch", "torch.compile")


@dataclass(frozen=True)
class Goal:
    """To be `ratio` times as fast as the fastest of `peers` that runs the row."""

    ratio: float
    peers: tuple[str, ...] = PEERS


@dataclass(frozen=True)
class Reference:
    """Results that are not timed, and that ours must be within an absolute `distance` of."""

    name: str
    results: Callable[..., list[Array]]
    distance: float


@dataclass(frozen=True)
class Row:
    name: str
    workload: str  # its name in the C++ files
    inputs: Inputs
    # The first peer that is present gives the expected results.
    numpy: Callable[..., Any] | None = None
    jax: Callable[..., Any] | None = None
    torch: Callable[..., Any] | None = None
    # Numbers that the peers' functions have built in. The workload reads them after its inputs.
    constants: tuple[float, ...] = ()
    tolerance: float = 1e-5  # relative to a result's largest element
    goals: tuple[Goal, ...] = (Goal(1),)
    compiles_torch: bool = False  # whether `torch` also runs under torch.compile
    rival: str | None = None  # the library that runs the workload in rivals.cpp
    unchecked: tuple[str, ...] = ()  # peers that draw other random numbers
    first_call: bool = False  # whether to time that, with its compilation, and not the later ones
    warm_start: bool = False  # whether to time a process that finds its code in the disk cache
    reference: Reference | None = None
    program: str = "workloads"  # that has the workload
    settings: Callable[[], dict[str, str]] = dict  # of its environment


def normal(*shapes: tuple[int, ...], dtype: Any = np.float32) -> Inputs:
    return lambda generator: [generator.standard_normal(shape, dtype) for shape in shapes]


def text_of(shape: tuple[int, ...]) -> str:
    return "x".join(map(str, shape))
