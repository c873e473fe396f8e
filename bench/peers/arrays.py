"""The peers of array_workloads.cpp."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch

from peers.row import Array, Goal, Row, normal

SIGMOID_SIZES = (1, 32, 1024, 32768, 1048576)
GIBIBYTE_OF_FLOATS = 1 << 28
WRITTEN = 12_345_678


def sigmoid(xp: Any) -> Callable[[Array], Array]:
    return lambda x: 1 / (1 + xp.exp(-x))


def numpy_write() -> Callable[[Array], Array]:
    x = np.zeros(GIBIBYTE_OF_FLOATS, np.float32)

    def write(value: Array) -> Array:
        x[WRITTEN] = value
        return x[WRITTEN]

    return write


def jax_write() -> Callable[[Array], Array]:
    """The array is donated, and is made at the first call so that other rows do not hold it."""
    step = jax.jit(lambda x, value: (x.at[WRITTEN].set(value), value), donate_argnums=0)
    state: list[Array] = []

    def write(value: Array) -> Array:
        x, element = step(state.pop() if state else jnp.zeros(GIBIBYTE_OF_FLOATS, "float32"), value)
        state.append(x)
        return element

    return write


def compiled_sigmoid(n: int) -> Row:
    return Row(
        f"sigmoid_{n}",
        "sigmoid",
        normal((n,)),
        sigmoid(np),
        jax.jit(sigmoid(jnp)),
        sigmoid(torch),
        compiles_torch=True,
        rival="Eigen",
        goals=(Goal(1), Goal(1, ("Eigen",))) if n >= 1024 else (Goal(1),),
    )


def eager_sigmoid(n: int) -> Row:
    return Row(f"eager_sigmoid_{n}", "eager_sigmoid", normal((n,)), sigmoid(np), goals=(Goal(1.5),))


def rows() -> list[Row]:
    return [
        *map(compiled_sigmoid, SIGMOID_SIZES),
        *map(eager_sigmoid, SIGMOID_SIZES),
        Row("eager_add", "eager_add", normal((4,), (4,)), np.add),
        Row("eager_write", "eager_write", normal(()), numpy_write()),
        Row("write", "write", normal(()), numpy_write(), jax_write()),
        Row("eager_mask", "eager_mask", normal((1 << 20,)), lambda x: x[x > 0]),
    ]
