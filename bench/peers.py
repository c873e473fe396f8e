"""The benchmark rows, with NumPy's and JAX's version of each.

NumPy has no autodiff, so its gradients are derived by hand.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)

Array = Any
SIGMOID_SIZES = (1, 32, 1024, 32768, 1048576)
GIBIBYTE_OF_FLOATS = 1 << 28
WRITTEN = 12_345_678


@dataclass(frozen=True)
class Row:
    name: str
    workload: str  # its name in workloads.cpp
    shapes: list[tuple[int, ...]]
    numpy: Callable[..., Any]
    jax: Callable[..., Any] | None


def sigmoid(xp: Any) -> Callable[[Array], Array]:
    return lambda x: 1 / (1 + xp.exp(-x))


def predict(w1: Array, b: Array, w2: Array, x: Array) -> Array:
    return jnp.maximum(x @ w1 + b, 0) @ w2


def squared_error(w1: Array, b: Array, w2: Array, x: Array, y: Array) -> Array:
    return jnp.sum(jnp.square(predict(w1, b, w2, x) - y))


def backward(w1: Array, b: Array, w2: Array, x: Array, y: Array) -> tuple[Array, Array, Array]:
    """The hidden layer, and the error's gradient before it and after it."""
    hidden = np.maximum(x @ w1 + b, 0)
    d_output = 2 * (hidden @ w2 - y)
    return hidden, (d_output @ w2.T) * (hidden > 0), d_output


def numpy_gradient(w1: Array, b: Array, w2: Array, x: Array, y: Array) -> list[Array]:
    hidden, d_hidden, d_output = backward(w1, b, w2, x, y)
    return [x.T @ d_hidden, d_hidden.sum(0), hidden.T @ d_output]


def numpy_per_example(w1: Array, b: Array, w2: Array, x: Array, y: Array) -> list[Array]:
    hidden, d_hidden, d_output = backward(w1, b, w2, x, y)
    outer = "bi,bj->bij"
    return [np.einsum(outer, x, d_hidden), d_hidden, np.einsum(outer, hidden, d_output)]


def numpy_jacobian(w1: Array, b: Array, w2: Array, x: Array) -> Array:
    active = x @ w1 + b > 0
    rows = (active[:, None, :] * w2.T).reshape(-1, len(b))
    return (rows @ w1.T).reshape(len(x), -1, len(w1))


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


def rows() -> list[Row]:
    weights: list[tuple[int, ...]] = [(32, 64), (64,), (64, 2)]
    shared = (None, None, None)
    gradient = jax.grad(squared_error, (0, 1, 2))
    compiled = [
        Row(f"sigmoid_{n}", "sigmoid", [(n,)], sigmoid(np), jax.jit(sigmoid(jnp)))
        for n in SIGMOID_SIZES
    ]
    eager = [
        Row(f"eager_sigmoid_{n}", "eager_sigmoid", [(n,)], sigmoid(np), None) for n in SIGMOID_SIZES
    ]
    return [
        *compiled,
        Row(
            "mlp_grad",
            "mlp_grad",
            [*weights, (512, 32), (512, 2)],
            numpy_gradient,
            jax.jit(gradient),
        ),
        Row(
            "per_example_grad",
            "per_example_grad",
            [*weights, (128, 32), (128, 2)],
            numpy_per_example,
            jax.jit(jax.vmap(gradient, (*shared, 0, 0))),
        ),
        Row(
            "batch_jacobian",
            "batch_jacobian",
            [*weights, (16, 32)],
            numpy_jacobian,
            jax.jit(jax.vmap(jax.jacrev(predict, 3), (*shared, 0))),
        ),
        *eager,
        Row("eager_write", "eager_write", [()], numpy_write(), None),
        Row("write", "write", [()], numpy_write(), jax_write()),
        Row("eager_mask", "eager_mask", [(1 << 20,)], lambda x: x[x > 0], None),
        Row("cumsum", "cumsum", [(1 << 15,)], np.cumsum, jax.jit(jnp.cumsum)),
        Row("sort", "sort", [(1 << 20,)], np.sort, jax.jit(jnp.sort)),
        Row("sort_rows", "sort", [(1 << 14, 64)], np.sort, jax.jit(jnp.sort)),
    ]
