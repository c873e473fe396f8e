"""Every way in which arrayjit means to differ from NumPy. No case is dropped for one.

A rule takes NumPy's function and a call's arguments, and gives the answer to expect instead. A run
prints each reason, with the number of answers that it changed. A function's rules hold for the
method of the same name too.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from cases import Array, Call, Outcome
from draw import DType
from functions import Function, outcome_of
from judge import Twin, departure

Rule = Callable[..., Any]
DIFFERENCES: defaultdict[str, list[tuple[str, Rule]]] = defaultdict(list)

COMBINING_AT = "x.at[i].add x.at[i].subtract x.at[i].multiply x.at[i].min x.at[i].max"
ONE_ELEMENT_UPDATES = " ".join(f"x[i]{symbol}=v" for symbol in [*"+-*/%&|^", "<<", ">>"])


def difference(reason: str, names: str) -> Callable[[Rule], Rule]:
    def add(rule: Rule) -> Rule:
        for name in names.split():
            DIFFERENCES[name].append((reason, rule))
        return rule

    return add


def expected_outcome(function: Function, call: Call) -> tuple[Outcome, list[str]]:
    """What arrayjit should do with the call, and the reasons why that is not what NumPy does."""
    twin, reasons = function.twin, []
    outcome = outcome_of(twin, call)
    for reason, rule in DIFFERENCES[function.name.removeprefix(".")]:
        twin = partial(rule, twin)
        before, outcome = outcome, outcome_of(twin, call)
        if departure(before, outcome, function.tolerance_of(call), function.twin, call):
            reasons.append(reason)
    return outcome, reasons


# Conversion and integer arithmetic.


def _saturated(x: Any, dtype: DType | None) -> Any:
    """`x`, or its nearest integers if it is an array of floats on its way to an integer dtype."""
    if isinstance(x, list):
        return [_saturated(entry, dtype) for entry in x]
    if dtype is None or dtype.kind not in "iu":
        return x
    if not isinstance(x, np.ndarray) or x.dtype.kind not in "fc":
        return x
    info = np.iinfo(dtype)
    nearest = [
        int(min(max(v, info.min), info.max)) if v == v else 0 for v in x.real.ravel().tolist()
    ]
    return np.array(nearest, dtype).reshape(x.shape)


SATURATES = "a float saturates when it becomes an integer, and NaN becomes 0"


@difference(SATURATES, "astype asarray")
def _converted(twin: Twin, x: Any, dtype: DType | None = None) -> Any:
    return twin(_saturated(x, dtype), dtype)


@difference(SATURATES, "x[i]=v x.at[i].set")
def _assigned(twin: Twin, x: Array, index: Any, value: Any, *rest: Any, **named: Any) -> Any:
    return twin(x, index, _saturated(value, x.dtype), *rest, **named)


@difference(SATURATES, ONE_ELEMENT_UPDATES)
def _updated(twin: Twin, x: Array, index: Any, value: Any, shared: bool) -> Any:
    results = twin(x.copy(), index, value, shared)
    if np.isscalar(x[index]) and x.dtype.kind in "iu" and np.asarray(value).dtype.kind == "f":
        unconverted = twin(x.astype(np.result_type(x, value)), index, value, shared)[0]
        results[0][index] = _saturated(np.asarray(unconverted[index]), x.dtype)
    return results


@difference(SATURATES, "full full_like")
def _filled(twin: Twin, like: Any, value: Any, dtype: DType | None = None) -> Any:
    target = getattr(like, "dtype", None) if dtype is None else dtype
    is_inexact = isinstance(value, float | complex)
    return twin(like, _saturated(np.asarray(value) if is_inexact else value, target), dtype)


@difference(SATURATES, "round")
def _rounded(twin: Twin, x: Array, **named: Any) -> Any:
    result = twin(x, **named)
    if x.dtype.kind not in "iu" or named.get("decimals", 0) >= 0:
        return result
    return _saturated(np.asarray(twin(x.astype(np.float64), **named)), x.dtype)


@difference(SATURATES, "mean")
def _mean_of_nothing(twin: Twin, x: Array, **named: Any) -> Any:
    result = twin(x, **named)
    return np.zeros_like(result) if x.size == 0 and result.dtype.kind in "iu" else result


@difference("an integer divided by zero is 0", "reciprocal")
def _reciprocal(twin: Twin, x: Any) -> Any:
    result = twin(x)
    return result * (x != 0) if result.dtype.kind in "iu" else result


MUST_FIT = "a number that does not fit the dtype is refused, as it is in arithmetic"


@difference(MUST_FIT, "full full_like")
def _complex_fill(twin: Twin, like: Any, value: Any, dtype: DType | None = None) -> Any:
    result = twin(like, value, dtype)
    if isinstance(value, complex):
        np.asarray(value, result.dtype)
    return result


@difference(MUST_FIT, "where")
def _chosen(twin: Twin, condition: Any, *choices: Any) -> Any:
    for number in (choice for choice in choices if isinstance(choice, int)):
        np.asarray(number, np.result_type(*choices))
    return twin(condition, *choices)


# Elementwise functions.


@difference("a complex reciprocal is 1 / z, down to the signs of zeros", "reciprocal")
def _complex_reciprocal(twin: Twin, x: Any) -> Any:
    return np.divide(1, x) if np.iscomplexobj(x) else twin(x)


@difference("expm1 of a complex infinity or NaN is exp(z) - 1, as in the array API", "expm1")
def _complex_expm1(twin: Twin, x: Array) -> Any:
    return np.where(np.isfinite(x), twin(x), np.exp(x) - 1) if np.iscomplexobj(x) else twin(x)


@difference("an infinity beside a NaN, whose sign C leaves open, has that of x in sinh", "sinh")
def _complex_sinh(twin: Twin, x: Any) -> Any:
    result = np.asarray(twin(x))
    if np.iscomplexobj(x):
        np.copysign(result.real, x.real, out=result.real, where=np.isinf(result) & np.isnan(result))
    return result


@difference("clip takes bools also when it is given no bounds", "clip")
def _unbounded(twin: Twin, x: Array, **bounds: Any) -> Any:
    return x if all(bound is None for bound in bounds.values()) else twin(x, **bounds)


@difference("clip's upper bound wins, also where NumPy drops it as too great for x", "clip")
def _upper_bound(twin: Twin, x: Array, **bounds: Any) -> Any:
    result, high = twin(x, **bounds), bounds.get("max")
    if not isinstance(high, int) or result.dtype.kind == "b":
        return result
    is_beyond = result.dtype.kind in "iu" and high > np.iinfo(result.dtype).max
    return result if is_beyond else np.minimum(result, high)


@difference("nextafter of two zeros is the second, as in C, for float16 too", "nextafter")
def _next_zero(twin: Twin, a: Any, b: Any) -> Any:
    result = twin(a, b)
    start, end = (np.asarray(x, result.dtype) for x in (a, b))
    return np.where(start == end, end, result)


@difference("lgamma(-inf) is inf, as in C, where SciPy has -inf", "lgamma gammaln")
def _lgamma(twin: Twin, x: Array) -> Any:
    return twin(np.where(np.isinf(x), np.abs(x), x))


# Creation, rearranging and products.


@difference("numbers in braces that also hold arrays are weak", "asarray")
def _weak_in_braces(twin: Twin, values: Any, dtype: DType | None = None) -> Any:
    leaves = Call(values).leaves()
    if dtype is None and any(isinstance(leaf, np.ndarray) for leaf in leaves):
        dtype = np.result_type(*leaves)
    return twin(values, dtype)


@difference("a number is weak also where NumPy would make an array of it", "append dot inner")
def _weak_operand(twin: Twin, x: Array, other: Any, **named: Any) -> Any:
    return twin(x, np.asarray(other, np.result_type(x, other)), **named)


@difference("rolling along no axes changes nothing, at rank 0 too", "roll")
def _no_axes(twin: Twin, x: Array, shift: Any, axis: Any = None) -> Any:
    return twin(x[None], shift, axis)[0, ...] if axis == () else twin(x, shift, axis)


@difference("take checks indices as x[...] does, also in an empty array", "take")
def _checked_take(twin: Twin, x: Array, indices: Any, axis: int | None) -> Any:
    result = twin(x, indices, axis)
    twin(np.zeros(x.size if axis is None else np.atleast_1d(x).shape[axis]), indices)
    return result


@difference("arange rounds each float16 once, where NumPy rounds the step first", "arange")
def _half_range(twin: Twin, *limits: Any, dtype: DType | None = None) -> Any:
    return twin(*limits).astype(dtype) if dtype == np.float16 else twin(*limits, dtype=dtype)


@difference("tri refuses a negative size, as eye does", "tri")
def _negative_size(twin: Twin, rows: int, **named: Any) -> Any:
    np.eye(rows, **named)
    return twin(rows, **named)


@difference("cross takes no vectors of two elements, which NumPy has deprecated", "cross")
def _three_vectors(twin: Twin, a: Array, b: Array, axis: int = -1) -> Any:
    np.linalg.cross(a, b, axis=axis)
    return twin(a, b, axis=axis)


# Writing.


@difference("`at` converts its values as `+=` does, where ufunc.at forces them", COMBINING_AT)
def _converted_as_in_place(twin: Twin, x: Array, index: Any, value: Any, *rest: Any) -> Any:
    np.maximum(x.dtype.type(), value, out=np.empty(np.shape(value), x.dtype))
    is_number = not isinstance(value, np.ndarray)
    return twin(x, index, np.asarray(value, x.dtype) if is_number else value, *rest)


LEADING_ONES = "written values may have extra leading axes of size 1 under every form of index"


@difference(LEADING_ONES, f"x[i]=v x.at[i].set {COMBINING_AT}")
def _leading_ones(twin: Twin, x: Array, index: Any, value: Any, *rest: Any, **named: Any) -> Any:
    while np.shape(value)[:1] == (1,):
        value = value[0, ...]
    return twin(x, index, value, *rest, **named)


@difference(LEADING_ONES, ONE_ELEMENT_UPDATES)
def _one_element(twin: Twin, x: Array, index: Any, value: Any, shared: bool) -> Any:
    if np.isscalar(x[index]):
        return _leading_ones(twin, x, index, value, shared)
    return twin(x, index, value, shared)


# Reductions.


@difference(
    "an array of rank 0 has no axis 0 or -1, which some of NumPy's functions let pass",
    """sum prod max min argmax argmin all any ptp squeeze
    count_nonzero nansum nanprod nanmean nanvar nanstd nanmax nanmin nanargmax nanargmin""",
)
def _axis_of_rank_0(twin: Twin, x: Array, **named: Any) -> Any:
    if x.ndim == 0 and isinstance(named.get("axis"), int):
        raise np.exceptions.AxisError(named["axis"], 0)
    return twin(x, **named)


@difference(
    "16-bit floats accumulate in float32",
    """sum prod mean var std nansum nanprod nanmean nanvar nanstd
    cumsum cumprod nancumsum nancumprod cumulative_sum cumulative_prod""",
)
def _wide_accumulator(twin: Twin, x: Array, **named: Any) -> Any:
    result = twin(x, **named)
    if result.dtype != np.float16:
        return result
    named.pop("dtype", None)
    return twin(x.astype(np.float16).astype(np.float32), **named).astype(np.float16)


@difference("trapezoid works in floats, where NumPy wraps integers and ORs bools", "trapezoid")
def _float_areas(twin: Twin, y: Array, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Any:
    dtype = twin(y, x=x, dx=abs(dx), axis=axis).dtype
    heights = y.astype(dtype) if y.dtype.kind in "biu" else y
    points = x.astype(np.int64) if x is not None and x.dtype.kind in "iu" else x
    return twin(heights, x=points, dx=dx, axis=axis).astype(dtype)


EMPTY = "an empty array gives the usual shape and dtype, where NumPy's shortcuts for it do not"
QUANTILES = "quantile percentile nanquantile nanpercentile"


def _half_fractions(quantile: Twin, whole: int, twin: Twin, x: Array, q: Any, **named: Any) -> Any:
    result = twin(x, q, **named)
    if np.asarray(q).dtype != np.float16:
        return result
    return np.asarray(quantile(x, np.asarray(q / whole, np.float32), **named), result.dtype)


for _name in QUANTILES.split():
    _quantile = np.nanquantile if "nan" in _name else np.quantile
    difference("a float16 q finds its position in float32", _name)(
        partial(_half_fractions, _quantile, 100 if "percentile" in _name else 1)
    )


@difference("the axes of q come first, also if it is empty or has several", QUANTILES)
def _axes_of_q(twin: Twin, x: Array, q: Any, **named: Any) -> Any:
    if np.ndim(q) == 0:
        return twin(x, q, **named)
    flat = twin(x, q.ravel() if q.size else np.zeros(1, q.dtype), **named)
    return flat[: q.size].reshape(*q.shape, *flat.shape[1:])


@difference(EMPTY, "nanquantile nanpercentile")
def _empty_quantiles(twin: Twin, x: Array, q: Any, **named: Any) -> Any:
    if x.size:
        return twin(x, q, **named)
    shape = np.sum(x, named.get("axis"), keepdims=named.get("keepdims", False)).shape
    usual = twin(np.zeros([size or 1 for size in x.shape], x.dtype), q, **named).dtype
    reduced = x.shape if named.get("axis") is None else np.take(x.shape, named["axis"])
    needs_nan = usual.kind != "f" and np.prod(reduced) == 0
    return np.full((*np.shape(q), *shape), np.nan, np.float64 if needs_nan else usual)


@difference(EMPTY, "median nanmedian")
def _empty_medians(twin: Twin, x: Array, **named: Any) -> Any:
    return twin(x, **named) if x.size else np.mean(x, **named)


@difference(EMPTY, "bincount")
def _empty_counts(twin: Twin, x: Array, weights: Any = None, **named: Any) -> Any:
    return twin(x, weights, **named).astype(np.int64 if weights is None else np.float64)
