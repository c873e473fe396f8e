"""The peers of kernel_workloads.cpp. `xp` is `jax.numpy` or `torch`."""

import math
from collections.abc import Callable
from typing import Any

import jax
import torch

from peers.row import Array

RATE, VOLATILITY = 0.02, 0.3


def softmax(xp: Any, x: Array) -> Array:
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
