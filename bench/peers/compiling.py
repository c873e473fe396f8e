"""The peers of compile_workloads.cpp."""

from functools import cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from peers.row import Array, Goal, Row, normal

GOALS = (Goal(2, ("JAX",)),)
OPERATIONS = (1000, 10_000)
MOST_FOR_JAX = 1000  # which already takes it many seconds
TABLES = {"1MiB": 1 << 18, "1GiB": 1 << 28}


def chain(xp: Any, operations: int, x: Array) -> Array:
    for i in range(operations // 5):
        x = xp.tanh(x * (0.5 + 1e-4 * i)) * 0.5 + x * 0.25
    return x


def layers(xp: Any, operations: int, x: Array, w: Array) -> Array:
    for i in range(operations // 10):
        h = xp.tanh(x @ w * 0.05 + 1e-4 * i)
        x = (h - h.mean(-1, keepdims=True)) * 0.5 + x * 0.25 + 0.1
    return x


def captured_table(name: str, count: int) -> Row:
    table = cache(lambda: np.arange(count, dtype=np.int32).astype(np.float32))
    return Row(
        f"captured_{name}",
        "captured_table",
        lambda generator: [generator.integers(0, count, 1000)],
        jax=jax.jit(lambda picks: jnp.asarray(table())[picks]),
        constants=(count,),
        goals=GOALS,
        first_call=True,
    )


def rows() -> list[Row]:
    programs = ((chain, normal((1024,))), (layers, normal((16, 32), (32, 32))))
    unrolled = [
        Row(
            f"unrolled_{f.__name__}_{count}",
            f"unrolled_{f.__name__}",
            inputs,
            numpy=partial(f, np, count),
            jax=jax.jit(partial(f, jnp, count)) if count <= MOST_FOR_JAX else None,
            constants=(count,),
            tolerance=1e-4,
            goals=GOALS,
            first_call=True,
        )
        for f, inputs in programs
        for count in OPERATIONS
    ]
    return [*unrolled, *(captured_table(*item) for item in TABLES.items())]
