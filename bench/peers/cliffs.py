"""A sweep of single operations on awkward shapes, beside NumPy and JAX."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from peers.row import Array, Goal, Inputs, Row, normal, text_of

GOALS = (Goal(1, ("NumPy",)), Goal(0.8, ("JAX",)))
MILLION = 1 << 20
SHORT_AXES = range(2, 8)

Shape = tuple[int, ...]


def row(name: str, workload: str, inputs: Inputs, f: Callable[..., Any], **fields: Any) -> Row:
    """`f` takes the peer's namespace, and then the inputs."""
    fields = {"numpy": partial(f, np), "goals": GOALS, **fields}
    return Row(name, workload, inputs, jax=jax.jit(partial(f, jnp)), **fields)


def distinct(shape: Shape, dtype: Any) -> Inputs:
    """Without ties, which NumPy's default sort leaves in any order."""
    count = int(np.prod(shape))
    return lambda g: [(g.permutation(count) - count // 2).astype(dtype).reshape(shape)]


def along(op: str, shape: Shape, axis: int, dtype: Any = np.float32) -> Row:
    def f(xp: Any, x: Array) -> Array:
        if op == "normalize":
            return x / xp.sqrt((x * x).sum(axis, keepdims=True))
        return getattr(xp, op)(x, axis)

    is_drawn = op != "argsort" and np.issubdtype(dtype, np.floating)
    suffix = "" if dtype == np.float32 else f"_{np.dtype(dtype)}"
    return row(
        f"{op}_{text_of(shape)}_axis{axis}{suffix}",
        f"{op}_along",
        normal(shape, dtype=dtype) if is_drawn else distinct(shape, dtype),
        f,
        constants=(axis,),
        tolerance=0 if "sort" in op or "max" in op else 1e-3,  # NumPy adds columns plainly
    )


def reductions() -> Iterator[Row]:
    for shape in ((MILLION,), (1024, 1024), (64, 128, 128), (4, MILLION // 4), (100, 100)):
        for axis in range(len(shape)):
            yield from (along(op, shape, axis) for op in ("sum", "max"))
    for axis in (0, 1):
        yield from (along(op, (1000, 1003), axis) for op in ("argmax", "var"))
    yield along("argmax", (MILLION,), 0)
    yield along("sum", (1024, 1024), 1, np.int32)


def permute(shape: Shape, order: Shape, dtype: Any = np.float32) -> Row:
    suffix = "" if dtype == np.float32 else f"_{np.dtype(dtype)}"
    return row(
        f"transpose_{text_of(shape)}_to_{''.join(map(str, order))}{suffix}",
        "permute",
        distinct(shape, dtype),
        lambda _, x: x.transpose(order).copy(),
        constants=order,
        tolerance=0,
    )


def transposes() -> Iterator[Row]:
    yield from (permute(shape, (1, 0)) for shape in ((1024, 1024), (1000, 1003), (100, 100)))
    yield from (permute((1024, 1024), (1, 0), dtype) for dtype in (np.uint8, np.float64))
    yield from (permute((64, 128, 128), order) for order in ((0, 2, 1), (1, 0, 2), (2, 1, 0)))
    yield permute((8, 3, 224, 224), (0, 2, 3, 1))


def add(left: Shape, right: Shape) -> Row:
    name = f"add_{text_of(left)}_and_{text_of(right)}"
    return row(name, "add", normal(left, right), lambda _, a, b: a + b)


def broadcasts() -> Iterator[Row]:
    yield from (add((1024, 1024), other) for other in ((1024,), (1024, 1)))
    yield add((1000, 1), (1003,))
    yield add((64, 128, 128), (64, 1, 128))
    yield add((300, 1, 3), (300, 3))


def short_axes() -> Iterator[Row]:
    for n in SHORT_AXES:
        shape = (100_000, n)
        yield from (along("sum", shape, axis) for axis in (0, 1))
        yield from (along(op, shape, 1) for op in ("argmax", "normalize"))
        yield add(shape, (n,))
        yield permute(shape, (1, 0))


def with_picks(table: Shape, picks: Shape, bound: int, *others: Shape) -> Inputs:
    return lambda g: [*normal(table)(g), g.integers(0, bound, picks), *normal(*others)(g)]


def gathers() -> Iterator[Row]:
    for table, count in (
        *(((1000,), MILLION), ((MILLION,), MILLION)),
        *(((10_000, 3), 100_000), ((10_000, 64), 16_384)),
    ):
        inputs = with_picks(table, (count,), table[0])
        yield row(f"gather_{count}_of_{text_of(table)}", "gather", inputs, lambda _, x, i: x[i])
    square = (1024, 1024)
    columns, lanes = with_picks(square, (512,), 1024), with_picks(square, (1024, 512), 1024)
    yield row("gather_columns", "gather_columns", columns, lambda _, x, i: x[:, i])
    yield row("take_along", "take_along", lanes, lambda xp, x, i: xp.take_along_axis(x, i, -1))


def scatter_add(xp: Any, table: Array, picks: Array, updates: Array) -> Array:
    if xp is jnp:
        return table.at[picks].add(updates)
    result = table.copy()
    np.add.at(result, picks, updates)
    return result


def scatters() -> Iterator[Row]:
    for table, count in (
        *(((1000,), MILLION), ((MILLION,), MILLION)),
        *(((10_000, 3), 100_000), ((10_000, 64), 16_384)),
    ):
        inputs = with_picks(table, (count,), table[0], (count, *table[1:]))
        yield row(f"scatter_add_{count}_to_{text_of(table)}", "scatter_add", inputs, scatter_add)


def sequences() -> Iterator[Row]:
    yield from (along("cumsum", shape, 0) for shape in ((1000,), (1 << 15,), (MILLION,)))
    for shape in ((1024, 1024), (100_000, 3)):
        yield from (along("cumsum", shape, axis) for axis in (0, 1))
    yield along("cumsum", (MILLION,), 0, np.int64)
    for keys in ((1000,), (600_000,), (MILLION,), (32_768, 8), (4096, 64), (256, 1000)):
        yield from (along(op, keys, len(keys) - 1) for op in ("sort", "argsort"))
    yield from (along(op, (2000, 100), 1, np.float64) for op in ("sort", "argsort"))
    yield from (along(op, (1_000_000,), 0, np.float64) for op in ("sort", "argsort"))
    yield along("sort", (512, 512), 0)
    yield from (along("sort", (MILLION // 4,), 0, dtype) for dtype in (np.int32, np.int64))


def draws() -> Iterator[Row]:
    """NumPy's generators are other ones, and sequential. JAX's streams are ours."""
    generator = np.random.default_rng(0)
    n = MILLION // 4
    programs: dict[str, tuple[Callable[[], Array], Callable[[Array], Array]]] = {
        "uniform": (partial(generator.random, n, "f"), lambda k: jax.random.uniform(k, (n,), "f")),
        "normal": (
            partial(generator.standard_normal, n, "f"),
            lambda k: jax.random.normal(k, (n,), "f"),
        ),
        "uniform64": (partial(generator.random, n), lambda k: jax.random.uniform(k, (n,))),
        "normal64": (partial(generator.standard_normal, n), lambda k: jax.random.normal(k, (n,))),
        "randint": (
            partial(generator.integers, 0, 1000, n),
            lambda k: jax.random.randint(k, (n,), 0, 1000),
        ),
        "permutation": (partial(generator.permutation, n), lambda k: jax.random.permutation(k, n)),
    }
    for name, (of_numpy, of_jax) in programs.items():
        yield Row(
            f"random_{name}",
            name,
            lambda _: [np.array([0, 42], np.uint32)],
            lambda _, draw=of_numpy: draw(),
            jax.jit(of_jax),
            constants=(n,),
            goals=GOALS,
            unchecked=("NumPy",),
        )


def rows() -> list[Row]:
    families = (reductions, transposes, broadcasts, short_axes, gathers, scatters, sequences, draws)
    return [r for family in families for r in family()]
