"""Sorting, searching, sets, order statistics and counting."""

from dataclasses import replace
from operator import itemgetter
from typing import Any

import numpy as np

from cases import Array, Call, Known, Weak
from draw import ANY, INTEGER, REAL, Draw
from families.reductions import SQUARES, reduction
from functions import cases_of
from judge import BLEND, Tolerance


def _opposite(x: Array) -> Array:
    """Its ascending order is the descending order of `x`, with ties kept and NaN still last."""
    return np.asarray(-x if x.dtype.kind in "fc" else ~x)


def _argsort(x: Array, axis: int | None = -1, descending: bool = False) -> Array:
    return np.argsort(_opposite(x) if descending else x, axis, stable=True)


def _sort(x: Array, axis: int | None = -1, descending: bool = False) -> Array:
    return _opposite(_sort(_opposite(x), axis)) if descending else np.sort(x, axis, stable=True)


@cases_of("sort", twin=_sort, weight=2)
@cases_of("argsort", twin=_argsort, weight=2)
def sort(draw: Draw) -> Call:
    x = draw.array(wild=True)
    return draw.call(x, axis=draw.axis_or_none(x.ndim), descending=draw.chance(0.4))


def _top_k(x: Array, k: int, axis: int = -1) -> list[Array]:
    """As in JAX, NaN is the greatest and ties keep their order."""
    if not 0 <= k <= x.shape[axis]:
        raise ValueError("k is out of range")
    order = x.shape[axis] - 1 - np.flip(_argsort(np.flip(x, axis), axis), axis)
    first = np.take(order, np.arange(k), axis)
    return [np.take_along_axis(x, first, axis), first]


@cases_of("top_k", twin=_top_k)
def top_k(draw: Draw) -> Call:
    x = draw.array(wild=True)
    return draw.call(x, draw.pick(0, 1, 1, 2, 2, 3, -1), axis=draw.position(x.ndim))


@cases_of("searchsorted")
def searchsorted(draw: Draw) -> Call:
    x = draw.array(draw.shape(1, 1))
    values = draw.operand(draw.shape(), draw.like(x))
    side = draw.pick("left", "right")
    if draw.chance(0.3):
        return Call(x, values, side=side, sorter=np.argsort(x))
    return draw.call(np.sort(x), values, side=side)


@cases_of("digitize")
def digitize(draw: Draw) -> Call:
    x = draw.array(kinds=draw.mostly(REAL))
    edges = draw.array(draw.shape(1, 1), draw.like(x, REAL), finite=True)
    edges = draw.choices([np.sort(edges), np.sort(edges)[::-1], edges], [5, 4, 1])[0]
    return draw.call(x, edges, right=draw.chance(0.5))


@cases_of("isin")
def isin(draw: Draw) -> Call:
    x = draw.array()
    return Call(x, draw.operand(draw.shape(), draw.like(x)))


# NumPy leaves the order of values and of NaNs to chance, unless it is also asked for positions.
@cases_of("argwhere nonzero flatnonzero")
@cases_of("unique_all")
@cases_of("unique", twin=lambda x: np.unique(x, return_index=True)[0])
@cases_of("unique_values", twin=lambda x: np.unique_all(x).values)
@cases_of("unique_inverse", twin=lambda x: itemgetter(0, 2)(np.unique_all(x)))
@cases_of("unique_counts", twin=lambda x: itemgetter(0, 3)(np.unique_all(x)))
def sized_by_data(draw: Draw) -> Call:
    return Call(Known(draw.array()))


@cases_of("median nanmedian", BLEND)
def median(draw: Draw) -> Call:
    return reduction(draw, draw.array(kinds=draw.mostly(REAL)))


def _quantile_call(draw: Draw, whole: int) -> Call:
    def fraction() -> float:
        return whole * draw.choices([draw.random(), draw.randint(0, 4) / 4, 1.5], [15, 15, 1])[0]

    x = draw.array(kinds=draw.mostly("iuffff"))
    shape = draw.shape(0, 2)
    several = np.array([fraction() for _ in range(int(np.prod(shape)))]).reshape(shape)
    q = draw.pick(Weak(fraction()), several, several.astype(draw.dtype("f")))
    method = draw.pick("linear", "linear", "lower", "higher", "nearest", "midpoint")
    return draw.call(x, q, axis=draw.axes(x.ndim), method=method, keepdims=draw.chance(0.5))


QUANTILE = replace(BLEND, narrowest=True)
cases_of("quantile nanquantile", QUANTILE)(lambda draw: _quantile_call(draw, 1))
cases_of("percentile nanpercentile", QUANTILE)(lambda draw: _quantile_call(draw, 100))


def _samples(draw: Draw, **more: Any) -> Call:
    shape, kinds = draw.shape(1, draw.pick(2, 2, 2, 3)), REAL
    if draw.chance(0.2):  # with too few samples, the rounding of a complex product decides NaNs
        shape, kinds = tuple(max(size, 3) for size in shape), "ccf"
    x = draw.array(shape, kinds, finite=kinds != REAL)
    y = draw.pick(None, draw.array(draw.spoil(shape), kinds, finite=kinds != REAL))
    return draw.call(x, y=y, rowvar=draw.chance(0.5), **more)


cases_of("corrcoef", Tolerance(64, lambda _, call: 1, signed_zeros=False))(_samples)


@cases_of("cov", Tolerance(8, SQUARES.scale, signed_zeros=False))
def cov(draw: Draw) -> Call:
    return _samples(draw, bias=draw.chance(0.5), ddof=draw.pick(None, 0, 1, 2))


@cases_of("bincount", BLEND)
def bincount(draw: Draw) -> Call:
    x = draw.array(draw.spoil(draw.shape(1, 1)), draw.mostly(INTEGER))
    x = np.asarray(np.abs(x)) if draw.chance(0.9) else x
    weights = draw.pick(None, draw.array(draw.spoil(x.shape), REAL))
    return draw.call(Known(x), weights=weights, minlength=draw.pick(0, 3, 12, 12, -1))


@cases_of("histogram", BLEND, weight=2)
def histogram(draw: Draw) -> Call:
    x = draw.array(kinds="iuffff", finite=draw.chance(0.7))
    weights = np.asarray(np.abs(draw.array(draw.spoil(x.shape), "iff", finite=True)))
    rest = {"density": draw.chance(0.3), "weights": draw.pick(None, None, weights)}
    if draw.chance(0.4):
        edges = draw.array((draw.randint(2, 6),), "iff", finite=True)
        return draw.call(x, np.sort(edges) if draw.chance(0.9) else edges, **rest)
    span = draw.pick(None, None, (-2.0, 3.0), (0.1, 0.7), (1.0, 1.0), (2.0, -2.0))
    return draw.call(x, bins=draw.pick(1, 2, 4, 5, 7, 7, 0), range=span, **rest)


@cases_of("interp", BLEND)
def interp(draw: Draw) -> Call:
    xp = np.unique(draw.array(draw.shape(1, 1), REAL, finite=True))
    fp = draw.array(draw.spoil(xp.shape), ANY)
    left, right = (draw.pick(None, draw.number(REAL)) for _ in range(2))
    return draw.call(draw.operand(draw.shape(), REAL), xp, fp, left=left, right=right)
