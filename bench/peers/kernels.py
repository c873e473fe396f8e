"""The peers of kernel_workloads.cpp. `xp` is `numpy`, `jax.numpy` or `torch`."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch

from peers.row import Array, Inputs, Row, normal

RATE, VOLATILITY = 0.02, 0.3


def softmax(xp: Any, x: Array) -> Array:
    if xp is np:
        e = np.exp(x - x.max(-1, keepdims=True))
        return e / e.sum(-1, keepdims=True)
    return torch.softmax(x, -1) if xp is torch else jax.nn.softmax(x)


def layernorm(xp: Any, x: Array, gain: Array, bias: Array) -> Array:
    centred = x - x.mean(-1)[..., None]
    return centred / xp.sqrt((centred * centred).mean(-1)[..., None] + 1e-5) * gain + bias


def weighted_layernorm(xp: Any, x: Array, gain: Array, bias: Array, t: Array) -> Array:
    return (layernorm(xp, x, gain, bias) * t).sum()


def call_prices(xp: Any, spot: Array, strike: Array, time: Array) -> Array:
    erf: Callable[[Array], Array] = torch.erf if xp is torch else jax.scipy.special.erf

    def cdf(d: Array) -> Array:
        return 0.5 * (1 + erf(d / math.sqrt(2)))

    spread = VOLATILITY * xp.sqrt(time)
    d = (xp.log(spot / strike) + (RATE + VOLATILITY**2 / 2) * time) / spread
    return (spot * cdf(d) - strike * xp.exp(-RATE * time) * cdf(d - spread)).sum()


def nbody(xp: Any, p: Array, m: Array) -> Array:
    d = p[None] - p[:, None]
    r = (d * d).sum(-1) + 0.01
    return (d * (m / (r * xp.sqrt(r)))[..., None]).sum(1)


def attention(xp: Any, q: Array, k: Array, v: Array) -> Array:
    return softmax(xp, q @ k.mT / 8) @ v


def scatter_add(xp: Any, table: Array, rows: Array, updates: Array) -> Array:
    return table.index_add(0, rows, updates) if xp is torch else table.at[rows].add(updates)


def gradient(xp: Any, f: Callable[..., Any]) -> Any:
    """In the first three arguments."""
    return (torch.func if xp is torch else jax).grad(f, (0, 1, 2))


def options(generator: np.random.Generator) -> list[Array]:
    return [generator.uniform(a, b, 1 << 18) for a, b in ((50, 150), (50, 150), (0.1, 2))]


def row(name: str, inputs: Inputs, f: Callable[..., Any], **fields: Any) -> Row:
    of_numpy, of_jax, of_torch = (partial(f, xp) for xp in (np, jnp, torch))
    return Row(
        name, name, inputs, of_numpy, jax.jit(of_jax), of_torch, compiles_torch=True, **fields
    )


def gradient_row(name: str, inputs: Inputs, f: Callable[..., Any], **fields: Any) -> Row:
    of_jax, of_torch = (gradient(xp, partial(f, xp)) for xp in (jnp, torch))
    return Row(name, name, inputs, None, jax.jit(of_jax), of_torch, compiles_torch=True, **fields)


def rows() -> list[Row]:
    layer, square, heads = (2048, 768), (1024, 1024), (8, 512, 64)
    return [
        gradient_row("layernorm_grad", normal(layer, (768,), (768,), layer), weighted_layernorm),
        gradient_row("option_greeks", options, call_prices, tolerance=1e-9),
        row("softmax", normal((2048, 1024)), softmax),
        row("nbody", normal((1024, 3), (1024,)), nbody),
        row("matmul", normal(square, square), lambda _, a, b: a @ b, rival="OpenBLAS"),
        row("attention", normal(heads, heads, heads), attention),
    ]
