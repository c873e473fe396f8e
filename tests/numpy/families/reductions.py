"""Reductions and running totals."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from cases import Array, Call, Weak
from draw import ANY, REAL, Draw, DType
from families.elementwise import in_dtype_of_exp
from functions import cases_of
from judge import BLEND, EITHER_ZERO, SUM, Tolerance, Twin, largest

SQUARES = Tolerance(8, lambda _, call: largest(call) ** 2)
PRODUCT = Tolerance(4, lambda _, call: 0)
# Complex products may reach a zero of either sign, in one order or another.
COMPLEX_PRODUCT = Tolerance(4, lambda _, call: 0, signed_zeros=False)


def reduction(draw: Draw, x: Array, **between: Any) -> Call:
    """A call with axes and `keepdims`, and half the time the arguments that go between them."""
    given = between if draw.chance(0.5) else {}
    return draw.call(x, axis=draw.axes(x.ndim), **given, keepdims=draw.chance(0.5))


def accumulator(draw: Draw, x: Array) -> DType:
    dtype = draw.dtype()
    return dtype if np.can_cast(x.dtype, dtype, "same_kind") else x.dtype


def factors(draw: Draw) -> Array:
    """Numbers whose products stay in range in any order, and integers, which wrap in any."""
    x = draw.array()
    if x.dtype.kind in "biu":
        return x
    if x.dtype.kind == "c":  # which products of infinities are NaN depends on the order
        x = draw.array(x.shape, x.dtype, finite=True)
    usable = np.isfinite(x) & (x != 0)
    return np.where(usable, x / np.abs(x) ** 0.9, x).astype(x.dtype)


@cases_of("max min nanmax nanmin ptp", EITHER_ZERO)
@cases_of("all any count_nonzero")
def selecting(draw: Draw) -> Call:
    return reduction(draw, draw.array(wild=True))


@cases_of("argmax argmin nanargmax nanargmin")
def locating(draw: Draw) -> Call:
    x = draw.array(wild=True)
    return draw.call(x, axis=draw.axis_or_none(x.ndim), keepdims=draw.chance(0.5))


@cases_of("sum mean", SUM, weight=2)
@cases_of("nansum nanmean", SUM)
def adding(draw: Draw) -> Call:
    x = draw.array()
    return reduction(draw, x, dtype=accumulator(draw, x))


@cases_of("prod nanprod", PRODUCT, on_complex=COMPLEX_PRODUCT)
def multiplying(draw: Draw) -> Call:
    x = factors(draw)
    return reduction(draw, x, dtype=x.dtype if x.dtype.kind in "biu" else accumulator(draw, x))


@cases_of("var nanvar", SQUARES)
@cases_of("std nanstd", BLEND)
def dispersion(draw: Draw) -> Call:
    return reduction(draw, draw.array(), ddof=draw.pick(0.0, 1.0, 1.0, 2.0, 0.5))


@cases_of("average", BLEND)
def average(draw: Draw) -> Call:
    x = draw.array()
    axis = draw.axes(x.ndim)
    shape = x.shape
    if isinstance(axis, int) and -x.ndim <= axis < x.ndim and draw.chance(0.5):
        shape = (x.shape[axis],)
    weights = np.asarray(np.abs(draw.array(draw.spoil(shape), REAL, finite=True)))
    return draw.call(
        x, axis=axis, weights=draw.pick(weights, weights, None), keepdims=draw.chance(0.5)
    )


def _log_softmax(x: Array, axis: Any = -1) -> Any:
    """JAX's definition, under which a line that holds inf is all NaN."""
    shifted = x - np.max(x, axis, keepdims=True, initial=-np.inf)
    return shifted - np.logaddexp.reduce(shifted, axis, keepdims=True)


def _logsumexp(x: Array, axis: Any = None, keepdims: Any = False) -> Any:
    return np.logaddexp.reduce(x, axis, keepdims=keepdims)


def _softmax(x: Array, axis: Any = -1) -> Any:
    return np.exp(_log_softmax(x, axis))


LOGARITHMIC = replace(BLEND, floor=1)


@cases_of("logsumexp", LOGARITHMIC, twin=in_dtype_of_exp(_logsumexp))
def logsumexp(draw: Draw) -> Call:
    return reduction(draw, draw.array(draw.shape(1), REAL))


# The rounding of x - max(x) comes out multiplied by that difference.
@cases_of("softmax", Tolerance(64), twin=in_dtype_of_exp(_softmax))
@cases_of("log_softmax", LOGARITHMIC, twin=in_dtype_of_exp(_log_softmax))
def softmax(draw: Draw) -> Call:
    x = draw.array(draw.shape(1), REAL)
    return draw.call(x, axis=draw.axes(x.ndim))


def _running(draw: Draw, x: Array, dtype: DType, **more: Any) -> Call:
    return draw.call(x, axis=draw.axis_or_none(x.ndim), dtype=draw.pick(None, dtype), **more)


@cases_of("cumsum nancumsum", SUM)
def running_sum(draw: Draw) -> Call:
    x = draw.array()
    return _running(draw, x, accumulator(draw, x))


@cases_of("cumulative_sum", SUM)
def cumulative_sum(draw: Draw) -> Call:
    x = draw.array()
    return _running(draw, x, accumulator(draw, x), include_initial=draw.chance(0.5))


@cases_of("cumprod nancumprod", PRODUCT, on_complex=COMPLEX_PRODUCT)
def running_product(draw: Draw) -> Call:
    x = factors(draw)
    return _running(draw, x, x.dtype)


@cases_of("cumulative_prod", PRODUCT, on_complex=COMPLEX_PRODUCT)
def cumulative_prod(draw: Draw) -> Call:
    x = factors(draw)
    return _running(draw, x, x.dtype, include_initial=draw.chance(0.5))


def _diff(x: Array, **named: Any) -> Array:
    return np.diff(x, **{name: value for name, value in named.items() if value is not None})


@cases_of("diff", twin=_diff)
def diff(draw: Draw) -> Call:
    x = draw.array(draw.shape(draw.pick(0, 1, 1, 1)))
    axis = draw.position(x.ndim)

    def margin() -> Array | Weak | None:
        shape = tuple(2 if i in (axis, axis + x.ndim) else size for i, size in enumerate(x.shape))
        return draw.choice([None, draw.number(), draw.array(draw.spoil(shape), draw.like(x))])

    n = draw.pick(1, 1, 1, 2, 3, 0, -1)
    return draw.call(x, n=n, axis=axis, prepend=margin(), append=margin())


def _area(_: Twin, call: Call) -> float:
    return math.prod([max(largest(call), 1) ** 2, *(x.size for x in call.arrays()[:1])])


@cases_of("trapezoid", Tolerance(4, _area, signed_zeros=False, narrowest=True))
def trapezoid(draw: Draw) -> Call:
    y = draw.array(draw.shape(1), ANY)
    axis = draw.randrange(-y.ndim, y.ndim)
    points = draw.array(draw.pick(y.shape, (y.shape[axis],)), draw.like(y, REAL), finite=True)
    return draw.call(y, x=draw.pick(None, points), dx=draw.number("if"), axis=axis)
