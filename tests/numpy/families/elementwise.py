"""Functions of one element at a time, and operators."""

import operator
from typing import Any

import numpy as np
from scipy import special

from cases import Array, Call, Known, Weak
from draw import ANY, INEXACT, REAL, Draw
from functions import Drawer, cases_of
from judge import EITHER_ZERO, MATH, Tolerance, Twin

BITS = "biiiuu"
# For formulas whose terms, of about 1, cancel where the result is near 0.
NEAR_ONE = Tolerance(8, floor=1)
# SciPy is off by some tens of ulp in places, and its erfinv(-0.0) is 0.0.
SPECIAL = Tolerance(64, signed_zeros=False)


def unary(kinds: str) -> Drawer:
    def drawer(draw: Draw) -> Call:
        if draw.chance(0.04):
            return Call(draw.number(kinds))
        return Call(draw.array(kinds=draw.mostly(kinds), wild=True))

    return drawer


def binary(kinds: str) -> Drawer:
    return lambda draw: Call(*draw.operands(2, draw.mostly(kinds), wild=True))


def moderate_if_complex(count: int) -> Drawer:
    """For NumPy's textbook complex formulas, which overflow or lose all digits at the extremes."""

    def drawer(draw: Draw) -> Call:
        is_complex = draw.chance(0.25)
        return Call(*draw.operands(count, "ccccfi" if is_complex else REAL, wild=not is_complex))

    return drawer


cases_of("real", twin=lambda x: np.asarray(x).real)(unary(ANY))
cases_of("imag", twin=lambda x: np.asarray(x).imag)(unary(ANY))
cases_of("negative positive conj conjugate rint")(unary(ANY))
cases_of("isnan isinf isfinite logical_not")(unary(ANY))
cases_of("abs absolute sqrt", on_complex=MATH)(unary(ANY))
cases_of("sign square reciprocal", on_complex=MATH)(moderate_if_complex(1))
cases_of("exp2 expm1 log1p", MATH, on_complex=Tolerance(32, floor=1))(moderate_if_complex(1))
cases_of("fabs floor ceil trunc signbit isposinf isneginf")(unary(REAL))
cases_of("invert bitwise_invert bitwise_not")(unary(BITS))
cases_of("exp log log2 log10 sin cos tan sinh cosh tanh", MATH)(unary(ANY))
cases_of("arcsin arccos arctan arcsinh arccosh arctanh", MATH)(unary(ANY))
cases_of("asin acos atan asinh acosh atanh", MATH)(unary(ANY))
cases_of("cbrt deg2rad radians rad2deg degrees", MATH)(unary(REAL))
cases_of("sinc", NEAR_ONE)(lambda draw: Call(draw.array(kinds=REAL)))

cases_of("add subtract equal not_equal less less_equal greater greater_equal")(binary(ANY))
cases_of("logical_and logical_or logical_xor")(binary(ANY))
cases_of("multiply divide true_divide", on_complex=MATH)(moderate_if_complex(2))
cases_of("maximum minimum fmax fmin", EITHER_ZERO)(binary(ANY))
cases_of("floor_divide remainder mod fmod divmod copysign nextafter heaviside")(binary(REAL))
cases_of("gcd lcm bitwise_and bitwise_or bitwise_xor")(binary(BITS))
cases_of("left_shift right_shift bitwise_left_shift bitwise_right_shift")(binary(BITS))
cases_of("hypot arctan2 atan2", MATH)(binary(REAL))
cases_of("logaddexp logaddexp2", NEAR_ONE)(binary(REAL))

cases_of("unary-", twin=np.negative)(unary(ANY))
cases_of("unary+", twin=np.positive)(unary(ANY))
cases_of("unary~", twin=np.invert)(unary(BITS))
cases_of("unary!", twin=np.logical_not)(unary(ANY))
cases_of("a*b", on_complex=MATH, twin=np.multiply)(moderate_if_complex(2))
cases_of("a/b", on_complex=MATH, twin=np.divide)(moderate_if_complex(2))
cases_of("a%b", twin=np.remainder)(binary(REAL))
for kinds, operators in {
    ANY: {
        "+": "add",
        "-": "sub",
        "==": "eq",
        "!=": "ne",
        "<": "lt",
        "<=": "le",
        ">": "gt",
        ">=": "ge",
    },
    BITS: {"&": "and_", "|": "or_", "^": "xor", "<<": "lshift", ">>": "rshift"},
}.items():
    for symbol, name in operators.items():
        cases_of(f"a{symbol}b", twin=getattr(operator, name))(binary(kinds))


# A complex power is exp(b log a), which loses as many ulp as that product is large.
@cases_of("pow power float_power", MATH, on_complex=Tolerance(256, signed_zeros=False))
def power(draw: Draw) -> Call:
    if draw.chance(0.2):
        return Call(*draw.operands(2))
    base, exponent = draw.operands(2, REAL, wild=True)
    if isinstance(exponent, np.ndarray) and exponent.dtype.kind == "i" and draw.chance(0.8):
        exponent = np.asarray(exponent & 7)
    return Call(base, exponent)


@cases_of("round", weight=2)
def rounding(draw: Draw) -> Call:
    return draw.call(draw.array(wild=draw.chance(0.5)), decimals=draw.randint(-2, 3))


@cases_of("angle", MATH)
def angle(draw: Draw) -> Call:
    return draw.call(draw.array(kinds="ccfi", wild=True), deg=draw.chance(0.5))


@cases_of("nan_to_num")
def nan_to_num(draw: Draw) -> Call:
    x = draw.array(kinds=draw.mostly(INEXACT), wild=True)
    return draw.call(
        x, nan=draw.gauss(0, 3), posinf=draw.pick(None, 9.5), neginf=draw.pick(None, -7)
    )


@cases_of("where", weight=2)
def where(draw: Draw) -> Call:
    condition, a, b = draw.operands(3, wild=True)
    if isinstance(condition, np.ndarray) and draw.chance(0.7):
        condition = draw.array(condition.shape, "b")
    return Call(Known(draw.array())) if draw.chance(0.1) else Call(condition, a, b)


@cases_of("clip", EITHER_ZERO, weight=2)
def clip(draw: Draw) -> Call:
    x = draw.array(kinds=draw.mostly(REAL), wild=True)
    low, high = (draw.operand(x.shape, draw.like(x, REAL), wild=True) for _ in range(2))
    return draw.call(x, min=draw.pick(low, low, None), max=draw.pick(high, high, None))


def _nearby(draw: Draw, x: Array) -> Array:
    if draw.chance(0.3):
        return draw.array(draw.broadcastable(x.shape), draw.like(x))
    return np.asarray(x * draw.pick(1, 1, 1 + 3e-6, 1 + 3e-2))


@cases_of("isclose allclose")
def closeness(draw: Draw) -> Call:
    x = draw.array()
    rtol, atol = Weak(draw.pick(0, 1e-7, 0.11)), Weak(draw.pick(0, 1e-3, 0.7))
    return draw.call(x, _nearby(draw, x), rtol=rtol, atol=atol, equal_nan=draw.chance(0.5))


@cases_of("array_equal")
def array_equal(draw: Draw) -> Call:
    x = draw.array()
    return draw.call(x, _nearby(draw, x), equal_nan=draw.chance(0.5))


def in_dtype_of_exp(f: Twin) -> Twin:
    """The value in float64, rounded to the dtype that NumPy gives a function of real numbers."""

    def twin(x: Any, **named: Any) -> Array:
        return np.asarray(f(np.asarray(x, np.float64), **named), np.cbrt(x).dtype)

    return twin


def _moderate(draw: Draw) -> Call:
    return Call(draw.array(kinds=draw.mostly(REAL)))


def _probabilities(draw: Draw) -> Call:
    x = draw.array(kinds=draw.mostly(REAL))
    return Call(np.asarray(np.sin(x)) if x.dtype.kind == "f" else x)


for name in ("erf", "erfc", "ndtr", "expit", "softplus"):
    cases_of(name, SPECIAL, twin=in_dtype_of_exp(getattr(special, name)))(_moderate)
for name in ("erfinv", "ndtri", "logit"):
    cases_of(name, SPECIAL, twin=in_dtype_of_exp(getattr(special, name)))(_probabilities)
cases_of("sigmoid", SPECIAL, twin=in_dtype_of_exp(special.expit))(_moderate)
cases_of("lgamma gammaln", NEAR_ONE, twin=in_dtype_of_exp(special.gammaln))(_moderate)
cases_of("digamma", Tolerance(64, floor=1), twin=in_dtype_of_exp(special.digamma))(_moderate)
