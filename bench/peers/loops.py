"""The peers of loop_workloads.cpp."""

from collections.abc import Callable
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from peers.row import Array, Row, normal

# Over 10 units of time the Lorenz system magnifies a rounding error up to some 10,000 times.
FLOAT64_TOLERANCE = 1e-9
FILLED_ROWS = (16_000, 64_000)  # neither table fits a cache, so their times compare
HEAT_STEPS = 50
LSTM_UNITS, LSTM_INPUTS, LSTM_STEPS = 32, 32, 500
LAUNCH = np.array([0.0, 0.0, 30.0, 60.0])  # position, then velocity


def python_fori_loop(lower: int, upper: int, body: Callable[[int, Any], Any], carry: Any) -> Any:
    for i in range(lower, upper):
        carry = body(i, carry)
    return carry


def lorenz(xp: Any, steps: int, dt: float) -> Callable[[Array], Array]:
    def step(_: Any, s: Array) -> Array:
        x, y, z = s[0], s[1], s[2]
        return s + dt * xp.stack([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])

    return partial(jax.lax.fori_loop if xp is jnp else python_fori_loop, 0, steps, step)


def lorenz_start(generator: np.random.Generator) -> list[Array]:
    """Away from the origin, a saddle that would magnify errors still more."""
    return [generator.uniform(5, 15, 3)]


def lorenz_row(name: str, workload: str, steps: int, dt: float, **fields: Any) -> Row:
    return Row(
        name, workload, lorenz_start, constants=(steps, dt), tolerance=FLOAT64_TOLERANCE, **fields
    )


def lorenz_rows() -> list[Row]:
    usual = (10_000, 0.001)
    end = lorenz(jnp, *usual)
    gradient = jax.grad(lambda s: end(s).sum())
    return [
        lorenz_row("lorenz", "lorenz", *usual, numpy=lorenz(np, *usual), jax=jax.jit(end)),
        lorenz_row("lorenz_grad", "lorenz_grad", *usual, jax=jax.jit(gradient)),
    ]


def first_call_row(steps: int) -> Row:
    """The steps span one unit of time, so that chaos does not defeat the check."""
    compiled = jax.jit(lorenz(jnp, steps, 1 / steps))
    name = f"first_call_{steps}"
    return lorenz_row(name, "lorenz", steps, 1 / steps, jax=compiled, first_call=True)


def lstm_error(wx: Array, wh: Array, b: Array, xs: Array, targets: Array) -> Array:
    def step(state: tuple[Array, Array], x: Array) -> tuple[tuple[Array, Array], Array]:
        h, c = state
        i, f, g, o = jnp.split(x @ wx + h @ wh + b, 4)
        c = jax.nn.sigmoid(f) * c + jax.nn.sigmoid(i) * jnp.tanh(g)
        h = jax.nn.sigmoid(o) * jnp.tanh(c)
        return (h, c), h

    zeros = jnp.zeros(len(wh), wh.dtype)
    return jnp.square(jax.lax.scan(step, (zeros, zeros), xs)[1] - targets).sum()


def lstm_inputs(generator: np.random.Generator) -> list[Array]:
    """The weights are small, as in training: large ones would make the cell chaotic."""
    gates = 4 * LSTM_UNITS
    weights = normal((LSTM_INPUTS, gates), (LSTM_UNITS, gates), (gates,))(generator)
    data = normal((LSTM_STEPS, LSTM_INPUTS), (LSTM_STEPS, LSTM_UNITS))(generator)
    return [*(w / (LSTM_INPUTS + LSTM_UNITS) ** 0.5 for w in weights), *data]


def neighbours_mean(u: Array) -> Array:
    return 0.25 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:])


def heat_in_place(u: Array) -> Array:
    for _ in range(HEAT_STEPS):
        u[1:-1, 1:-1] = neighbours_mean(u)
    return u


def jax_heat(u: Array) -> Array:
    return jax.lax.fori_loop(
        0, HEAT_STEPS, lambda _, u: u.at[1:-1, 1:-1].set(neighbours_mean(u)), u
    )


def fly(xp: Any, s: Array) -> Array:
    drag = 0.01 * xp.sqrt(s[2] * s[2] + s[3] * s[3])
    return s + 0.001 * xp.stack([s[2], s[3], -drag * s[2], -drag * s[3] - 9.81])


def jax_distance(launch: Array) -> Array:
    """JAX cannot reverse a while loop, so it is given the number of steps, counted as it traces."""
    s, steps = LAUNCH, 0
    while s[1] >= 0:
        s, steps = fly(np, s), steps + 1
    return jax.lax.fori_loop(0, steps, lambda _, s: fly(jnp, s), launch)[0]


def next_row(xp: Any, row: Array) -> Array:
    return row + 0.001 * (1 - row * xp.abs(row))


def numpy_fill(count: int, first: Array) -> Array:
    table = np.zeros((count, len(first)))
    table[0] = first
    for i in range(1, count):
        table[i] = next_row(np, table[i - 1])
    return table


def jax_fill(count: int, first: Array) -> Array:
    table = jnp.zeros((count, len(first))).at[0].set(first)
    return jax.lax.fori_loop(1, count, lambda i, t: t.at[i].set(next_row(jnp, t[i - 1])), table)


def jax_filled_squares(count: int, first: Array) -> Array:
    """A scan stacks the rows, because JAX's gradient of `jax_fill` takes quadratic time."""
    _, table = jax.lax.scan(lambda row, _: (next_row(jnp, row), row), first, length=count)
    return jnp.square(table).sum()


def float64_row(name: str, workload: str, shape: tuple[int, ...], **fields: Any) -> Row:
    inputs = normal(shape, dtype=np.float64)
    return Row(name, workload, inputs, tolerance=FLOAT64_TOLERANCE, **fields)


def fill_row(count: int) -> Row:
    return float64_row(
        f"fill_rows_{count}",
        "fill_rows",
        (256,),
        numpy=partial(numpy_fill, count),
        jax=jax.jit(partial(jax_fill, count)),
        constants=(count,),
    )


def fill_gradient_row(count: int) -> Row:
    return float64_row(
        f"fill_rows_grad_{count}",
        "fill_rows_grad",
        (256,),
        jax=jax.jit(jax.grad(partial(jax_filled_squares, count))),
        constants=(count,),
    )


def rows() -> list[Row]:
    return [
        *lorenz_rows(),
        Row("lstm_grad", "lstm_grad", lstm_inputs, jax=jax.jit(jax.grad(lstm_error, (0, 1, 2)))),
        float64_row(
            "heat",
            "heat",
            (512, 512),
            numpy=lambda u: heat_in_place(u.copy()),
            jax=jax.jit(jax_heat),
            torch=lambda u: heat_in_place(u.clone()),
            constants=(HEAT_STEPS,),
        ),
        Row(
            "while_grad",
            "while_grad",
            lambda _: [LAUNCH],
            jax=jax.jit(jax.grad(jax_distance)),
            tolerance=FLOAT64_TOLERANCE,
        ),
        *map(fill_row, FILLED_ROWS),
        *map(fill_gradient_row, FILLED_ROWS),
        *map(first_call_row, (100, 1_000_000)),
    ]
