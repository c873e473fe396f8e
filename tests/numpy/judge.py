"""What counts as the same answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cases import Array, Call, Failure, Outcome, Refusal

Twin = Callable[..., Any]


@dataclass(frozen=True)
class Tolerance:
    """How far a float may be from NumPy's. NaN and infinities must always be the same.

    The bound is `roundings` times the dtype's epsilon, relative to the value or to `floor` if
    that is greater. Where terms can cancel, `scale` gives their size: the bound is then relative to
    that, and grows by one rounding of the accumulator, float32 at least, for each element of the
    largest argument. With `narrowest` the epsilon is that of the narrowest float in the call, for
    functions in which NumPy rounds before it promotes.
    """

    roundings: float = 0
    scale: Callable[[Twin, Call], Any] | None = None
    signed_zeros: bool = True
    floor: float = 0
    narrowest: bool = False

    def bound(self, expected: Array, twin: Twin, call: Call) -> Array:
        sources = call.arrays() if self.narrowest else []
        floats = [x for x in [expected, *sources] if x.dtype.kind in "fc"]
        info = max((np.finfo(x.dtype) for x in floats), key=lambda info: float(info.eps))
        size = np.maximum(np.abs(finite_part(expected)), self.floor)
        epsilon = self.roundings * float(info.eps)
        if self.scale:
            size = np.maximum(size, self.scale(twin, call))
            terms = max((x.size for x in call.arrays()), default=0)
            epsilon += terms * min(float(info.eps), float(np.finfo(np.float32).eps))
        return np.asarray(epsilon * size + self.roundings * float(info.smallest_subnormal))


def finite_part(x: Any) -> Array:
    """`x` in the widest float, with zeros for NaN and infinities."""
    wide = np.asarray(x, np.clongdouble if np.iscomplexobj(x) else np.longdouble)
    return np.asarray(np.nan_to_num(wide, posinf=0, neginf=0))


def _on_magnitudes(twin: Twin, call: Call) -> Any:
    def magnitude(leaf: Any) -> Any:
        is_array = isinstance(leaf, np.ndarray)
        return np.asarray(np.abs(finite_part(leaf)), np.float64) if is_array else leaf

    return np.abs(finite_part(call.plain().map(magnitude).apply(twin)))


def largest(call: Call) -> float:
    """The greatest finite magnitude in a call's arrays and floats."""
    numbers = [x for x in call.plain().leaves() if isinstance(x, np.ndarray | float | complex)]
    return max((float(np.abs(finite_part(x)).max(initial=0)) for x in numbers), default=0)


EXACT = Tolerance()
# Which of 0.0 and -0.0 is the greater depends, in NumPy, on the processor and the array's length.
EITHER_ZERO = Tolerance(signed_zeros=False)
# Four ulp on each side.
MATH = Tolerance(8)
# Sums of products, whose terms are bounded by the same call on the arguments' magnitudes.
SUM = Tolerance(4, _on_magnitudes, signed_zeros=False)
# Sums and differences of a few elements, with weights of at most 1.
BLEND = Tolerance(8, lambda _, call: largest(call), signed_zeros=False)


def _wrong_floats(expected: Array, actual: Array, bound: Array, signed: Array) -> Array:
    close = np.abs(expected.astype(np.longdouble) - actual) <= bound
    right = close | (expected == actual) | (np.isnan(expected) & np.isnan(actual))
    zeros = signed & (expected == 0) & (actual == 0)
    right &= ~zeros | (np.signbit(expected) == np.signbit(actual))
    return np.asarray(~right)


def _array_mismatch(
    expected: Array, actual: Array, tolerance: Tolerance, twin: Twin, call: Call
) -> str | None:
    if expected.dtype != actual.dtype:
        return f"dtype {actual.dtype}, not {expected.dtype}"
    if expected.shape != actual.shape:
        return f"shape {actual.shape}, not {expected.shape}"
    if expected.dtype.kind in "fc":
        bound = tolerance.bound(expected, twin, call)
        signed = tolerance.signed_zeros & ~np.isnan(expected)  # C leaves 0 beside NaN unsigned
        wrong = _wrong_floats(expected.real, actual.real, bound, signed)
        wrong |= _wrong_floats(expected.imag, actual.imag, bound, signed)
    else:
        wrong = np.asarray(expected != actual)
    if not wrong.any():
        return None
    at = tuple(np.argwhere(wrong)[0].tolist())
    found = f"value {actual[at]!s}, not {expected[at]!s}, at {at} ({wrong.sum()} wrong)"
    sources = [str(np.broadcast_to(x, wrong.shape)[at]) for x in call.arrays() if _fits(x, wrong)]
    return f"{found}, where the arguments hold {', '.join(sources)}" if sources else found


def _fits(x: Array, result: Array) -> bool:
    sizes = zip(reversed(x.shape), reversed(result.shape), strict=False)
    return x.ndim <= result.ndim and all(size in (1, other) for size, other in sizes)


def departure(
    expected: Outcome, actual: Outcome, tolerance: Tolerance, twin: Twin, call: Call
) -> str | None:
    """How an outcome departs from the expected one, if it does."""
    assert not isinstance(expected, Failure)
    if isinstance(actual, Failure) or getattr(actual, "kind", None) == "trace_error":
        return "failed"
    if isinstance(actual, Refusal):
        return None if isinstance(expected, Refusal) else "refused, but NumPy takes it"
    if isinstance(expected, Refusal):
        return "accepted, but NumPy refuses it"
    if len(expected) != len(actual):
        return f"{len(actual)} results, not {len(expected)}"
    pairs = zip(expected, actual, strict=True)
    return next(
        filter(None, (_array_mismatch(*pair, tolerance, twin, call) for pair in pairs)), None
    )
