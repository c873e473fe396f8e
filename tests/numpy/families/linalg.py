"""Linear algebra, on matrices of a chosen condition. A twin takes the library to call first."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from cases import Array, Call, Shape, Weak
from draw import Draw, DType
from functions import Drawer, cases_of
from judge import SUM, Tolerance, Twin, finite_part, largest

TWINS: dict[str, Callable[..., Any]] = {}
FLOATS = ["float32", "float64", "float64", "complex64", "complex128"]


def _condition(call: Call) -> float:
    """Of the part of the first argument that is not meant to be zero."""
    a = call.arrays()[0]
    values = np.linalg.svdvals(a.astype(complex)) if a.size else np.ones(1)
    is_single = a.dtype in (np.float32, np.complex64)
    kept = values[values > values.max() * (1e-5 if is_single else 1e-13)]
    return float(kept.max() / kept.min()) if kept.size else 1


def _scale(power: int, twin: Twin, call: Call) -> float:
    results = call.apply(twin)
    parts = results if isinstance(results, tuple | list) else [results]
    size = max(float(np.abs(finite_part(part)).max(initial=0)) for part in parts)
    return float(_condition(call) ** power * (size if power else max(size, largest(call))))


STABLE = Tolerance(16, partial(_scale, 0), signed_zeros=False)
CONDITIONED = Tolerance(8, partial(_scale, 1), signed_zeros=False)
LEAST_SQUARES = Tolerance(8, partial(_scale, 2), signed_zeros=False)


def twin_of(name: str, tolerance: Tolerance, drawer: Drawer) -> Callable[[Twin], Twin]:
    def add(twin: Twin) -> Twin:
        TWINS[f"linalg::{name}"] = twin
        cases_of(f"linalg::{name}", tolerance, twin=partial(twin, np.linalg))(drawer)
        return twin

    return add


def _order(draw: Draw) -> int:
    return draw.size() if draw.chance(0.6) else draw.pick(6, 8, 9, 10, 17)


def _batch(draw: Draw) -> Shape:
    return tuple(min(size, 3) for size in draw.shape(0, 2)) if draw.chance(0.5) else ()


def _normal(draw: Draw, shape: Shape, dtype: DType) -> Array:
    real, imaginary = np.random.default_rng(draw.getrandbits(32)).standard_normal((2, *shape))
    return np.asarray(real + 1j * imaginary if dtype.kind == "c" else real).astype(dtype)


def _adjoint(a: Array) -> Array:
    return np.conj(a).mT


def _matrices(
    draw: Draw, shape: Shape, *, definite: bool = False, deficient: bool = False, mild: bool = False
) -> Array:
    """Their singular values fall evenly on a log scale, as far as the dtype can follow."""
    dtype = np.dtype(draw.choice(FLOATS))
    *batch, rows, columns = shape
    count = min(rows, columns)
    wide = np.result_type(dtype, np.float64)
    left, right = (np.linalg.qr(_normal(draw, (*batch, n, count), wide)).Q for n in (rows, columns))
    digits = 1 if mild else draw.pick(0.5, 1, np.finfo(dtype).precision * 0.5)
    values = np.logspace(0, -digits, count)
    if deficient:
        values[draw.randint(0, count) :] = 0
    return np.asarray((left * values) @ _adjoint(left if definite else right)).astype(dtype)


def _square(draw: Draw, *, definite: bool = False) -> Array:
    n = _order(draw)
    a = _matrices(draw, (*_batch(draw), n, n), definite=definite)
    if draw.chance(0.1):
        a = (np.rint(a.real * 2) + np.eye(n) * 4 * n).astype(draw.pick("int16", "int64"))
    return a[..., :-1] if draw.chance(0.03) else a


def _maybe_singular(draw: Draw, a: Array) -> Array:
    if a.size and draw.chance(0.08):
        matrix = a[tuple(draw.randrange(size) for size in a.shape[:-2])]
        which = draw.randrange(min(matrix.shape))
        matrix[which] = matrix[:, which] = 0
    return a


def _sides(draw: Draw, a: Array, batch: Shape) -> Array:
    rows = a.shape[-2] + draw.chance(0.03)
    shape = (rows,) if draw.chance(0.3) else (*batch, rows, draw.size())
    return _normal(draw, shape, a.dtype if a.dtype.kind != "i" else np.dtype("float64"))


def _system(draw: Draw, *, definite: bool = False) -> Call:
    a = _square(draw, definite=definite)
    batch = draw.pick(draw.broadcastable(a.shape[:-2]), (2, *a.shape[:-2]))
    b = _sides(draw, a, batch)
    return Call(_maybe_singular(draw, a) if b.size else a, b)


def _any(draw: Draw) -> Array:
    return _matrices(draw, (*_batch(draw), _order(draw), _order(draw)))


def _with_cutoff(draw: Draw, batch: Shape, sides: bool = False) -> Call:
    deficient = draw.chance(0.4)
    shape = (*batch, _order(draw), _order(draw))
    a = _matrices(draw, shape, deficient=deficient, mild=deficient or sides)
    return Call(a, *([_sides(draw, a, ())] * sides), *([Weak(1e-4)] * deficient))


def _of_square(draw: Draw) -> Call:
    return Call(_maybe_singular(draw, _square(draw)))


def _with_noise_across(draw: Draw, a: Array, part: str) -> Array:
    """The other triangle must not be read."""
    noise = np.ones_like(a)
    other = np.triu(noise, 1) if part == "L" else np.tril(noise, -1)
    return np.asarray(a + other * draw.pick(0, 0, 1))


def _of_triangle(draw: Draw) -> Call:
    part = draw.pick("L", "U")
    a = _maybe_singular(draw, _square(draw, definite=True))
    return Call(_with_noise_across(draw, a, part), part)


def _definite_call(draw: Draw) -> Call:
    return Call(_maybe_singular(draw, _square(draw, definite=True)), draw.pick("L", "U"))


def _triangular_system(draw: Draw) -> Call:
    return Call(*_system(draw, definite=True).positional, draw.pick("L", "U"), draw.chance(0.3))


def _complex(a: Array) -> Array:
    return a.astype(np.result_type(a, np.complex64))


def _power_sums(values: Array) -> list[Array]:
    return [_complex(values).sum(-1), _complex(values * values).sum(-1)]


twin_of("cholesky", CONDITIONED, _definite_call)(
    lambda library, a, part: library.cholesky(a, upper=part == "U")
)
twin_of("solve", CONDITIONED, _system)(lambda library, a, b: library.solve(a, b))
twin_of("inv", CONDITIONED, _of_square)(lambda library, a: library.inv(a))
twin_of("det", CONDITIONED, _of_square)(lambda library, a: library.det(a))
twin_of("slogdet", Tolerance(64, lambda _, call: _condition(call), signed_zeros=False), _of_square)(
    lambda library, a: library.slogdet(a)
)
twin_of("matrix_power", CONDITIONED, lambda draw: Call(_square(draw), draw.randint(-2, 5)))(
    lambda library, a, exponent: library.matrix_power(a, exponent)
)
twin_of("qr", CONDITIONED, lambda draw: Call(_any(draw), draw.pick("reduced", "complete")))(
    lambda library, a, mode: library.qr(a, mode)
)
twin_of("eigvalsh", STABLE, _of_triangle)(lambda library, a, part: library.eigvalsh(a, part))
twin_of("eigvals", STABLE, _of_square)(lambda library, a: _power_sums(library.eigvals(a)))
twin_of("svdvals", STABLE, lambda draw: Call(_any(draw)))(lambda library, a: library.svdvals(a))
twin_of("pinv", CONDITIONED, lambda draw: _with_cutoff(draw, _batch(draw)))(
    lambda library, a, rtol=None: library.pinv(a, rtol=rtol)
)


@twin_of("matrix_rank", STABLE, lambda draw: _with_cutoff(draw, _batch(draw)))
def _rank(library: Any, a: Array, rtol: float | None = None) -> Any:
    return library.matrix_rank(a, rtol=rtol) if a.size else np.zeros(a.shape[:-2], np.int64)


@twin_of("solve_triangular", CONDITIONED, _triangular_system)
def _solve_triangular(library: Any, a: Array, b: Array, part: str, is_unit: bool) -> Any:
    triangle = np.tril(a) if part == "L" else np.triu(a)
    is_diagonal = np.eye(a.shape[-2], a.shape[-1], dtype=np.bool_)
    return library.solve(np.where(is_diagonal, 1, triangle) if is_unit else triangle, b)


@twin_of("eigh", STABLE, _of_triangle)
def _eigh(library: Any, a: Array, part: str) -> Any:
    values, vectors = library.eigh(a, part)
    return values, (vectors * values[..., None, :]) @ _adjoint(vectors), _adjoint(vectors) @ vectors


@twin_of("eig", STABLE, _of_square)
def _eig(library: Any, a: Array) -> Any:
    values, vectors = map(_complex, library.eig(a))
    miss = a @ vectors - vectors * values[..., None, :]
    return *_power_sums(values), miss, np.linalg.vector_norm(vectors, axis=-2)


@twin_of("svd", STABLE, lambda draw: Call(_any(draw), draw.chance(0.5)))
def _svd(library: Any, a: Array, is_full: bool) -> Any:
    u, s, vh = library.svd(a, is_full)
    k = s.shape[-1]
    return s, (u[..., :k] * s[..., None, :]) @ vh[..., :k, :], _adjoint(u) @ u, vh @ _adjoint(vh)


@twin_of("lstsq", LEAST_SQUARES, lambda draw: _with_cutoff(draw, (), sides=True))
def _lstsq(library: Any, a: Array, b: Array, rtol: float | None = None) -> Any:
    """NumPy gives the residuals only at full rank."""
    x = library.lstsq(a, b, rtol)[0]
    residuals = np.atleast_1d(np.square(np.abs(b - a @ x)).sum(0))
    return x, residuals, _rank(library, a, rtol), library.svdvals(a)


def _with_offset(draw: Draw) -> Call:
    return draw.call(draw.array(draw.shape(1, 4)), offset=draw.randint(-3, 3))


cases_of("linalg::diagonal", twin=np.linalg.diagonal)(_with_offset)
cases_of("linalg::trace", SUM, twin=np.linalg.trace)(_with_offset)
