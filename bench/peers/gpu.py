"""The rows for a GPU. Most are large enough to fill an H100, and far too large for its cache."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch

from peers import kernels, loops, network
from peers.arrays import sigmoid
from peers.row import Array, Inputs, Row, normal

# These need to read each input and write each output only once, so a copy is their measure.
BOUND_BY_MEMORY = {
    *("sigmoid", "softmax", "softmax_long_rows", "layernorm", "layernorm_grad"),
    *("sum", "sum_rows", "sum_columns", "transpose", "gather", "cumsum", "per_example_grad_large"),
}
WEIGHTS = ((32, 64), (64,), (64, 2))
TOLERANCE = 1e-4  # sums have up to 2^26 terms, which the peers add in plain float32

Transform = Callable[[Any, Callable[..., Any]], Callable[..., Any]]


def as_written(_: Any, f: Callable[..., Any]) -> Callable[..., Any]:
    return f


def gradient(xp: Any, f: Callable[..., Any]) -> Callable[..., Any]:
    return torch.func.grad(f, (0, 1, 2)) if xp is torch else jax.grad(f, (0, 1, 2))


def gradient_by_example(xp: Any, f: Callable[..., Any]) -> Callable[..., Any]:
    axes = (None, None, None, 0, 0)
    return torch.vmap(gradient(xp, f), axes) if xp is torch else jax.vmap(gradient(xp, f), axes)


def row(
    name: str,
    inputs: Inputs,
    f: Callable[..., Any],
    transform: Transform = as_written,
    workload: str = "",
    tolerance: float = TOLERANCE,
) -> Row:
    """`f` takes the peer's namespace, and then the inputs."""
    return Row(
        name,
        workload or name,
        inputs,
        jax=jax.jit(transform(jnp, partial(f, jnp))),
        torch=transform(torch, partial(f, torch)),
        tolerance=tolerance,
    )


def squared_error(xp: Any, w1: Array, b: Array, w2: Array, x: Array, y: Array) -> Array:
    if xp is jnp:
        return network.squared_error(w1, b, w2, x, y)
    return (torch.relu(x @ w1 + b) @ w2 - y).square().sum()


def network_rows(name: str, transform: Transform, small: int, large: int) -> list[Row]:
    def sized(suffix: str, batch: int) -> Row:
        inputs = normal(*WEIGHTS, (batch, 32), (batch, 2))
        return row(name + suffix, on_a_grid(inputs), squared_error, transform, name)

    return [sized("", small), sized("_large", large)]


def on_a_grid(inputs: Inputs) -> Inputs:
    """Makes the first layer exact and never 0, or rounding would decide which units are on."""

    def make(generator: np.random.Generator) -> list[Array]:
        w1, b, *others = (np.round(x * 16) / 16 for x in inputs(generator))
        return [w1, b + 1 / 512, *others]

    return make


def halves(inputs: Inputs) -> Inputs:
    return lambda generator: [x.astype(np.float16) for x in inputs(generator)]


def rows(shrink: int) -> list[Row]:
    """Each long axis is `shrink` times shorter than in the benchmark proper."""
    n = 8192 // shrink
    square = normal((n, n))
    tall, width = (8 * n, 1024 // min(shrink, 8)), 768 // min(shrink, 8)
    norm = ((8 * n, width), (width,), (width,))
    factors = normal(*[(n // 2, n // 2)] * 2)
    heads = normal(*[(max(n // 128, 1), n // 8, 64)] * 3)
    by_rows = partial(kernels.table_and_rows, n * n // 256, 128)
    loop_rows = [
        r for r in loops.rows() if r.name in ("lorenz", "lorenz_grad", "lstm_grad", "heat")
    ]
    return [
        row("sigmoid", normal((n * n,)), lambda xp, x: sigmoid(xp)(x)),
        row("softmax", normal(tall), kernels.softmax),
        row("softmax_long_rows", normal((n // 2, 2 * n)), kernels.softmax, workload="softmax"),
        row("layernorm", normal(*norm), kernels.layernorm),
        row("layernorm_grad", normal(*norm, norm[0]), kernels.weighted_layernorm, gradient),
        row("sum", lambda g: [abs(x) for x in square(g)], lambda _, x: x.sum()),
        row("sum_rows", square, lambda _, x: x.sum(1)),
        row("sum_columns", square, lambda _, x: x.sum(0)),
        row("transpose", square, lambda xp, x: x.T.contiguous() if xp is torch else x.T),
        row("gather", by_rows(False), lambda _, table, picked: table[picked]),
        row("scatter_add", by_rows(True), kernels.scatter_add),
        row("cumsum", normal((n * n // 4,)), lambda _, x: x.cumsum(0)),
        row("sort", normal((n * n // 16,)), lambda xp, x: x.sort()[0] if xp is torch else x.sort()),
        row("option_greeks", kernels.options(n * n // 16), kernels.call_prices, gradient),
        row("nbody", normal((2 * n, 3), (2 * n,)), kernels.nbody),
        row("matmul", factors, lambda _, a, b: a @ b),
        row(
            "matmul_float16",
            halves(normal((n, n), (n, n))),
            lambda _, a, b: a @ b,
            as_written,
            "matmul",
            2e-3,
        ),
        row("attention", heads, kernels.attention),
        *network_rows("mlp_grad", gradient, 512, n * n // 64),
        *network_rows("per_example_grad", gradient_by_example, 128, 4 * n),
        *(replace(r, torch=None) for r in loop_rows if shrink == 1 or r.name != "heat"),
    ]
