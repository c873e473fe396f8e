"""Reductions and running totals."""

from . import _core
from ._core import Array
from ._types import ArrayLike, Axes, DTypeLike

__all__ = [
    "all", "any", "argmax", "argmin", "count_nonzero", "cumprod", "cumsum", "cumulative_prod",
    "cumulative_sum", "diff", "interp", "log_softmax", "logsumexp", "max", "mean", "median", "min",
    "nanmax", "nanmean", "nanmin", "nansum", "prod", "ptp", "quantile", "softmax", "std", "sum",
    "var",
]  # fmt: skip


def sum(
    x: ArrayLike, /, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The sum, with the error bound of pairwise summation."""
    return _core.sum(x, axis, dtype, keepdims)


def prod(
    x: ArrayLike, /, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The product."""
    return _core.prod(x, axis, dtype, keepdims)


def mean(
    x: ArrayLike, /, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The average."""
    return _core.mean(x, axis, dtype, keepdims)


def nansum(
    x: ArrayLike, /, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The sum of the elements that are not NaN."""
    return _core.nansum(x, axis, dtype, keepdims)


def nanmean(
    x: ArrayLike, /, axis: Axes = None, dtype: DTypeLike | None = None, *, keepdims: bool = False
) -> Array:
    """The average of the elements that are not NaN."""
    return _core.nanmean(x, axis, dtype, keepdims)


def var(
    x: ArrayLike,
    /,
    axis: Axes = None,
    *,
    correction: float = 0.0,
    ddof: float = 0.0,
    keepdims: bool = False,
) -> Array:
    """The mean squared distance from the mean."""
    return _core.var(x, axis, _degrees("var", correction, ddof), keepdims)


def std(
    x: ArrayLike,
    /,
    axis: Axes = None,
    *,
    correction: float = 0.0,
    ddof: float = 0.0,
    keepdims: bool = False,
) -> Array:
    """The square root of var."""
    return _core.std(x, axis, _degrees("std", correction, ddof), keepdims)


def _degrees(op: str, correction: float, ddof: float) -> float:
    if correction and ddof:
        raise ValueError(f"{op}: correction and ddof are two names for one thing; give only one")
    return correction or ddof


def max(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The greatest element, or NaN if there is one."""
    return _core.max(x, axis, keepdims)


def min(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The least element, or NaN if there is one."""
    return _core.min(x, axis, keepdims)


def nanmax(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The greatest element that is not NaN."""
    return _core.nanmax(x, axis, keepdims)


def nanmin(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The least element that is not NaN."""
    return _core.nanmin(x, axis, keepdims)


def argmax(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Where the first NaN, or else the first maximum, is."""
    return _core.argmax(x, axis, keepdims)


def argmin(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Where the first NaN, or else the first minimum, is."""
    return _core.argmin(x, axis, keepdims)


def all(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Whether every element is nonzero."""
    return _core.all(x, axis, keepdims)


def any(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """Whether some element is nonzero."""
    return _core.any(x, axis, keepdims)


def count_nonzero(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """How many elements are nonzero."""
    return _core.count_nonzero(x, axis, keepdims)


def ptp(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The greatest element less the least."""
    return _core.ptp(x, axis, keepdims)


def median(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """The middle element, or the mean of the middle two."""
    return _core.median(x, axis, keepdims)


def logsumexp(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Array:
    """log(sum(exp(x))), without overflow."""
    return _core.logsumexp(x, axis, keepdims)


def quantile(
    x: ArrayLike,
    /,
    q: ArrayLike,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> Array:
    """The value that a fraction q of the elements lie below."""
    return _core.quantile(x, q, axis, method, keepdims)


def softmax(x: ArrayLike, /, axis: Axes = -1) -> Array:
    """exp(x), scaled to sum to 1."""
    return _core.softmax(x, axis)


def log_softmax(x: ArrayLike, /, axis: Axes = -1) -> Array:
    """The logarithm of softmax, accurate where that would underflow."""
    return _core.log_softmax(x, axis)


def cumsum(x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """The running sum along an axis, or of the flattened array."""
    return _core.cumsum(x, axis, dtype)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """The running sum along an axis, which only a vector may leave out."""
    return _core.cumulative_sum(x, axis, dtype, include_initial)


def cumprod(x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike | None = None) -> Array:
    """The running product along an axis, or of the flattened array."""
    return _core.cumprod(x, axis, dtype)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> Array:
    """The running product along an axis, which only a vector may leave out."""
    return _core.cumulative_prod(x, axis, dtype, include_initial)


def diff(
    x: ArrayLike,
    /,
    n: int = 1,
    axis: int = -1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> Array:
    """Each element less the one before, n times over."""
    return _core.diff(x, n, axis, prepend, append)


def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: ArrayLike | None = None,
    right: ArrayLike | None = None,
) -> Array:
    """The piecewise linear function through xp and fp."""
    return _core.interp(x, xp, fp, left, right)
