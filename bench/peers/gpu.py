"""The peers and the inputs of the rows for a GPU."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch

from gpu_signatures import Signature, signatures
from peers import kernels, loops, network
from peers.arrays import sigmoid
from peers.kernels import gradient
from peers.row import Array, Row

# These need to read each input and write each output only once, so a copy is their measure.
BOUND_BY_MEMORY = {
    *("sigmoid", "softmax", "softmax_long_rows", "layernorm", "layernorm_grad"),
    *("sum", "sum_rows", "sum_columns", "transpose", "gather", "cumsum", "per_example_grad_large"),
}
TOLERANCE = 1e-4  # sums have up to 2^26 terms, which the peers add in plain float32

Transform = Callable[[Any, Callable[..., Any]], Callable[..., Any]]
Adjustment = Callable[[list[Array]], list[Array]]


def as_written(_: Any, f: Callable[..., Any]) -> Callable[..., Any]:
    return f


def gradient_by_example(xp: Any, f: Callable[..., Any]) -> Any:
    return (torch if xp is torch else jax).vmap(gradient(xp, f), (None, None, None, 0, 0))


def squared_error(xp: Any, *arguments: Array) -> Array:
    return (network.squared_error if xp is jnp else network.torch_error)(*arguments)


def on_a_grid(inputs: list[Array]) -> list[Array]:
    """Makes the first layer exact and never 0, or rounding would decide which units are on."""
    w1, b, *others = (np.round(x * 16) / 16 for x in inputs)
    return [w1, b + 1 / 512, *others]


def positive(inputs: list[Array]) -> list[Array]:
    return [1.25 + 0.75 * np.tanh(x) for x in inputs]


def row(
    name: str,
    signature: Signature,
    f: Callable[..., Any],
    transform: Transform = as_written,
    adjust: Adjustment = list,
) -> Row:
    """`f` takes the peer's namespace, and then the inputs."""

    def draw(generator: np.random.Generator, shape: tuple[int, ...], dtype: str) -> Array:
        if dtype == "int64":
            return generator.integers(0, signature.shapes[0][0], shape)
        return generator.standard_normal(shape, np.float32).astype(dtype, copy=False)

    return Row(
        name,
        signature.workload,
        lambda generator: adjust([draw(generator, *array) for array in signature.arrays()]),
        jax=jax.jit(transform(jnp, partial(f, jnp))),
        torch=transform(torch, partial(f, torch)),
        tolerance=2e-3 if signature.dtype == "float16" else TOLERANCE,
    )


# By workload, the last arguments of `row`.
PROGRAMS: dict[str, tuple[Any, ...]] = {
    "sigmoid": (lambda xp, x: sigmoid(xp)(x),),
    "softmax": (kernels.softmax,),
    "layernorm": (kernels.layernorm,),
    "layernorm_grad": (kernels.weighted_layernorm, gradient),
    "sum": (lambda _, x: x.sum(), as_written, positive),
    "sum_rows": (lambda _, x: x.sum(1),),
    "sum_columns": (lambda _, x: x.sum(0),),
    "transpose": (lambda xp, x: x.T.contiguous() if xp is torch else x.T,),
    "gather": (lambda _, table, picked: table[picked],),
    "scatter_add": (kernels.scatter_add,),
    "cumsum": (lambda _, x: x.cumsum(0),),
    "sort": (lambda xp, x: x.sort()[0] if xp is torch else x.sort(),),
    "option_greeks": (kernels.call_prices, gradient, positive),
    "nbody": (kernels.nbody,),
    "matmul": (lambda _, a, b: a @ b,),
    "attention": (kernels.attention,),
    "mlp_grad": (squared_error, gradient, on_a_grid),
    "per_example_grad": (squared_error, gradient_by_example, on_a_grid),
}


def loop_row(name: str, signature: Signature) -> Row:
    """The CPU's row of that name."""
    same = next(r for r in loops.rows() if r.name == name)
    given = [(x.shape, x.dtype.name) for x in same.inputs(np.random.default_rng(0))]
    assert (given, same.constants) == (signature.arrays(), signature.constants), name
    return replace(same, torch=None)


def rows(shrink: int) -> list[Row]:
    return [
        row(name, s, *PROGRAMS[s.workload]) if s.workload in PROGRAMS else loop_row(name, s)
        for name, s in signatures(shrink).items()
        if shrink == 1 or name != "heat"  # which has one size, too large to rehearse
    ]
