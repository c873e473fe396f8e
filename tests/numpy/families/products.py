"""Products of vectors, matrices and tensors, norms, diagonals and triangles."""

import math
from typing import Any

import numpy as np

from cases import Array, Call, Shape, Weak
from draw import ANY, Draw
from families.reductions import accumulator
from functions import cases_of
from judge import SUM, Tolerance, largest

NORM = Tolerance(16, lambda _, call: 0)


def terms(draw: Draw, *shapes: Shape, finite: bool = False) -> list[Array]:
    """Arrays to multiply. With complex ones they are finite: BLAS libraries differ on the rest."""
    first = draw.dtype()
    dtypes = [first if draw.chance(0.6) else draw.dtype() for _ in shapes]
    finite |= any(dtype.kind == "c" for dtype in dtypes) or draw.chance(0.5)
    return [draw.array(s, t, finite=finite) for s, t in zip(shapes, dtypes, strict=True)]


def _with_axis(shape: Shape, axis: int, size: int) -> Shape:
    at = max(len(shape) + 1 + axis, 0)
    return (*shape[:at], size, *shape[at:])


@cases_of("matmul", SUM, weight=3)
def matmul(draw: Draw) -> Call:
    batch = draw.shape(0, 2) if draw.chance(0.5) else ()
    rows, inner, columns = (draw.pick(draw.size(), draw.size(), draw.randint(6, 20)) for _ in "mkn")
    batch = tuple(min(size, 3) for size in batch)
    a = (inner,) if draw.chance(0.2) else (*draw.broadcastable(batch), rows, inner)
    b = (inner,) if draw.chance(0.2) else (*draw.broadcastable(batch), inner, columns)
    return Call(*terms(draw, () if draw.chance(0.03) else a, draw.spoil(b)))


def _contraction(draw: Draw, axis_of_b: int) -> Call:
    a = draw.shape(0, 3)
    b = _with_axis(draw.shape(0, 2), axis_of_b, a[-1]) if a else draw.shape(0, 2)
    x, y = terms(draw, a, draw.spoil(b))
    return Call(x, Weak(draw.pick(2, -3, 0.1, True)) if draw.chance(0.1) else y)


cases_of("dot", SUM)(lambda draw: _contraction(draw, -2))
cases_of("inner", SUM)(lambda draw: _contraction(draw, -1))


@cases_of("vdot", SUM)
def vdot(draw: Draw) -> Call:
    shape = draw.shape()
    return Call(*terms(draw, shape, draw.spoil(draw.pick(shape, shape[::-1]))))


@cases_of("outer kron", SUM)
def outer(draw: Draw) -> Call:
    return Call(*terms(draw, draw.shape(0, 3), draw.shape(0, 2)))


def _vectors(draw: Draw, length: int) -> Call:
    batch, axis = draw.shape(0, 2), draw.pick(-1, -1, -1, -2)
    a, b = (_with_axis(draw.broadcastable(batch), axis, length) for _ in "ab")
    return draw.call(*terms(draw, a, b), axis=draw.pick(axis, axis, axis, 0))


cases_of("vecdot", SUM)(lambda draw: _vectors(draw, draw.size()))
CROSS = Tolerance(8, lambda _, call: largest(call) ** 2, signed_zeros=False)
cases_of("cross", CROSS)(lambda draw: _vectors(draw, draw.pick(3, 3, 3, 3, 3, 3, 4)))


def _tensordot(a: Array, b: Array, *axes: Any) -> Array:
    return np.tensordot(a, b, *([axes] if len(axes) == 2 else axes))


@cases_of("tensordot", SUM, twin=_tensordot)
def tensordot(draw: Draw) -> Call:
    a = draw.shape(0, 3)
    count = draw.randint(0, len(a))
    if draw.chance(0.4):
        b = draw.spoil((*a[len(a) - count :], *draw.shape(0, 1)))
        return Call(*terms(draw, a, b), *([] if count == 2 else [count]))
    of_a = draw.sample(range(-len(a), 0), count)
    b = (*draw.shape(0, 1), *(a[axis] for axis in of_a))
    return Call(*terms(draw, a, draw.spoil(b)), tuple(of_a), tuple(range(len(b) - count, len(b))))


@cases_of("einsum", SUM, twin=lambda subscripts, xs: np.einsum(subscripts, *xs), weight=4)
def einsum(draw: Draw) -> Call:
    sizes = {letter: draw.size() for letter in "ijkB"}
    batch = (draw.size(), draw.size()) if draw.chance(0.3) else None
    words, shapes = [], []
    for _ in range(draw.pick(1, 2, 2, 2, 3, 4)):
        word = "".join(draw.choices(list(sizes), k=draw.randint(0, 3)))
        shape = tuple(1 if draw.chance(0.03) else sizes[letter] for letter in word)
        if batch and draw.chance(0.7):
            at = draw.randint(0, len(word))
            word = f"{word[:at]}...{word[at:]}"
            shape = (*shape[:at], *draw.broadcastable(batch), *shape[at:])
        words.append(word)
        shapes.append(draw.spoil(shape, 0.02))
    subscripts = draw.pick(",", ", ").join(words)
    if draw.chance(0.7):
        used = [part for part in [*sizes, "..."] if part in subscripts]
        kept = [part for part in used if draw.chance(0.95 if part == "..." else 0.5)]
        kept += [draw.pick("i", "z", "1")] if draw.chance(0.05) else []
        subscripts += "->" + "".join(draw.sample(kept, len(kept)))
    # An infinity times a sum is not the sum of the products, so the order of contraction shows.
    return Call(subscripts, terms(draw, *shapes, finite=len(shapes) > 1))


VECTOR_ORDERS = [0, 1, 2, 3, 0.5, -1, -2, math.inf, -math.inf]
MATRIX_ORDERS = ["fro", 1, -1, math.inf, -math.inf, 3]


@cases_of("norm", NORM, twin=np.linalg.norm, weight=2)
def norm(draw: Draw) -> Call:
    x = draw.array()
    axis = draw.pick(None, draw.position(x.ndim), draw.some_axes(x.ndim, min(x.ndim, 2)))
    count = x.ndim if axis is None else np.size(axis)
    order = draw.choice([None, *(MATRIX_ORDERS if count == 2 else VECTOR_ORDERS)])
    if draw.chance(0.2):
        return Call(x)
    return Call(x, ord=order, axis=axis, keepdims=draw.chance(0.5))


@cases_of("linalg::vector_norm", NORM, twin=np.linalg.vector_norm)
def vector_norm(draw: Draw) -> Call:
    x = draw.array()
    order = draw.choice(VECTOR_ORDERS)
    return draw.call(x, axis=draw.axes(x.ndim), keepdims=draw.chance(0.5), ord=order)


@cases_of("linalg::matrix_norm", NORM, twin=np.linalg.matrix_norm)
def matrix_norm(draw: Draw) -> Call:
    return draw.call(_matrices(draw), keepdims=draw.chance(0.5), ord=draw.choice(MATRIX_ORDERS))


def _matrices(draw: Draw) -> Array:
    return draw.array(draw.shape(0 if draw.chance(0.2) else 2), ANY)


@cases_of("tril triu")
def triangle(draw: Draw) -> Call:
    return draw.call(_matrices(draw), k=draw.randint(-4, 4))


@cases_of("diag")
def diag(draw: Draw) -> Call:
    return draw.call(draw.array(draw.spoil(draw.shape(1, 2))), k=draw.randint(-4, 4))


def _diagonal_call(draw: Draw, x: Array, **more: Any) -> Call:
    first, second = draw.position(x.ndim), draw.position(x.ndim)
    return draw.call(x, offset=draw.randint(-3, 3), axis1=first, axis2=second, **more)


cases_of("diagonal")(lambda draw: _diagonal_call(draw, _matrices(draw)))


@cases_of("trace", SUM)
def trace(draw: Draw) -> Call:
    x = _matrices(draw)
    return _diagonal_call(draw, x, dtype=draw.pick(None, accumulator(draw, x)))
