"""Times cached calls on tiny arrays from Python, beside JAX's."""

import statistics
import timeit
from collections.abc import Callable
from typing import Any

import jax
import numpy as np

import arrayjit as aj

Program = Callable[[Any], Callable[..., Any]]


def sigmoid(xp: Any) -> Callable[..., Any]:
    return lambda x: 1 / (1 + xp.exp(-x))


def layer(xp: Any) -> Callable[..., Any]:
    return lambda p, x: {"y": xp.tanh(p["w"] * x + p["b"])}


def compare(name: str, program: Program, arguments: Callable[[Any], tuple[Any, ...]]) -> None:
    """The two take turns, and each keeps its median. JAX is not made to wait for its result."""
    ours, theirs = aj.function(program(aj)), jax.jit(program(jax.numpy))
    given = arguments(aj.asarray), arguments(jax.numpy.asarray)
    results = aj.tree_leaves(ours(*given[0])), jax.tree.leaves(theirs(*given[1]))
    np.testing.assert_allclose(*results, rtol=1e-6)
    timers = [
        timeit.Timer("f(*x)", globals={"f": f, "x": x})
        for f, x in zip((ours, theirs), given, strict=True)
    ]
    calls = 20_000
    turns = [[timer.timeit(calls) / calls * 1e6 for timer in timers] for _ in range(11)]
    our_time, their_time = map(statistics.median, zip(*turns, strict=True))
    print(f"| {name} | {our_time:.2f} | {their_time:.2f} | {their_time / our_time:.1f} |")


def main() -> None:
    x = np.linspace(-1, 1, 8, dtype=np.float32)
    print("| Arguments | arrayjit | JAX | Ratio |\n|---|--:|--:|--:|")
    compare("one array of 8", sigmoid, lambda own: (own(x),))
    compare("the same from NumPy", sigmoid, lambda _: (x,))
    compare("a dict of two and an array", layer, lambda own: ({"w": own(x), "b": own(x)}, own(x)))


if __name__ == "__main__":
    main()
