"""Functions of one element at a time."""

from collections.abc import Callable

from . import _core
from ._core import Array
from ._types import ArrayLike

__all__ = [
    "abs", "absolute", "acos", "acosh", "add", "allclose", "angle", "arccos", "arccosh", "arcsin",
    "arcsinh", "arctan", "arctan2", "arctanh", "array_equal", "asin", "asinh", "atan", "atan2",
    "atanh", "bitwise_and", "bitwise_invert", "bitwise_left_shift", "bitwise_or",
    "bitwise_right_shift", "bitwise_xor", "cbrt", "ceil", "clip", "conj", "conjugate", "copysign",
    "cos", "cosh", "deg2rad", "degrees", "digamma", "divide", "divmod", "equal", "erf", "erfc",
    "erfinv", "exp", "exp2", "expit", "expm1", "fabs", "float_power", "floor", "floor_divide",
    "fmax", "fmin", "fmod", "gammaln", "gcd", "greater", "greater_equal", "heaviside", "hypot",
    "imag", "invert", "isclose", "isfinite", "isinf", "isnan", "isneginf", "isposinf", "lcm",
    "left_shift", "less", "less_equal", "lgamma", "log", "log10", "log1p", "log2", "logaddexp",
    "logaddexp2", "logical_and", "logical_not", "logical_or", "logical_xor", "logit", "maximum",
    "minimum", "mod", "multiply", "nan_to_num", "ndtr", "ndtri", "negative", "nextafter",
    "not_equal", "positive", "pow", "power", "rad2deg", "radians", "real", "reciprocal",
    "remainder", "right_shift", "rint", "round", "sigmoid", "sign", "signbit", "sin", "sinc",
    "sinh", "softplus", "sqrt", "square", "stop_gradient", "subtract", "tan", "tanh", "true_divide",
    "trunc", "where",
]  # fmt: skip


def _unary(name: str) -> Callable[[ArrayLike], Array]:
    op: Callable[..., Array] = getattr(_core, name)

    def function(x: ArrayLike, /) -> Array:
        return op(x)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{name} of each element."
    return function


def _binary(name: str) -> Callable[[ArrayLike, ArrayLike], Array]:
    op: Callable[..., Array] = getattr(_core, name)

    def function(x1: ArrayLike, x2: ArrayLike, /) -> Array:
        return op(x1, x2)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{name} of each pair of elements, after broadcasting."
    return function


negative = _unary("negative")
positive = _unary("positive")
abs = absolute = _unary("abs")
fabs = _unary("fabs")
sign = _unary("sign")
square = _unary("square")
reciprocal = _unary("reciprocal")
stop_gradient = _unary("stop_gradient")
real = _unary("real")
imag = _unary("imag")
conj = conjugate = _unary("conj")
floor = _unary("floor")
ceil = _unary("ceil")
trunc = _unary("trunc")
rint = _unary("rint")
signbit = _unary("signbit")
sqrt = _unary("sqrt")
cbrt = _unary("cbrt")
exp = _unary("exp")
exp2 = _unary("exp2")
expm1 = _unary("expm1")
log = _unary("log")
log2 = _unary("log2")
log10 = _unary("log10")
log1p = _unary("log1p")
sin = _unary("sin")
cos = _unary("cos")
tan = _unary("tan")
asin = arcsin = _unary("asin")
acos = arccos = _unary("acos")
atan = arctan = _unary("atan")
sinh = _unary("sinh")
cosh = _unary("cosh")
tanh = _unary("tanh")
asinh = arcsinh = _unary("asinh")
acosh = arccosh = _unary("acosh")
atanh = arctanh = _unary("atanh")
sinc = _unary("sinc")
deg2rad = radians = _unary("deg2rad")
rad2deg = degrees = _unary("rad2deg")
isnan = _unary("isnan")
isinf = _unary("isinf")
isfinite = _unary("isfinite")
isposinf = _unary("isposinf")
isneginf = _unary("isneginf")
logical_not = _unary("logical_not")
bitwise_invert = invert = _unary("bitwise_invert")
erf = _unary("erf")
erfc = _unary("erfc")
erfinv = _unary("erfinv")
ndtr = _unary("ndtr")
ndtri = _unary("ndtri")
lgamma = gammaln = _unary("lgamma")
digamma = _unary("digamma")
sigmoid = expit = _unary("sigmoid")
logit = _unary("logit")
softplus = _unary("softplus")

add = _binary("add")
subtract = _binary("subtract")
multiply = _binary("multiply")
divide = true_divide = _binary("divide")
floor_divide = _binary("floor_divide")
remainder = mod = _binary("remainder")
fmod = _binary("fmod")
pow = power = _binary("pow")
float_power = _binary("float_power")
gcd = _binary("gcd")
lcm = _binary("lcm")
copysign = _binary("copysign")
nextafter = _binary("nextafter")
hypot = _binary("hypot")
logaddexp = _binary("logaddexp")
logaddexp2 = _binary("logaddexp2")
atan2 = arctan2 = _binary("atan2")
equal = _binary("equal")
not_equal = _binary("not_equal")
less = _binary("less")
less_equal = _binary("less_equal")
greater = _binary("greater")
greater_equal = _binary("greater_equal")
maximum = _binary("maximum")
minimum = _binary("minimum")
fmax = _binary("fmax")
fmin = _binary("fmin")
heaviside = _binary("heaviside")
logical_and = _binary("logical_and")
logical_or = _binary("logical_or")
logical_xor = _binary("logical_xor")
bitwise_and = _binary("bitwise_and")
bitwise_or = _binary("bitwise_or")
bitwise_xor = _binary("bitwise_xor")
bitwise_left_shift = left_shift = _binary("bitwise_left_shift")
bitwise_right_shift = right_shift = _binary("bitwise_right_shift")


def round(x: ArrayLike, /, decimals: int = 0) -> Array:
    """Rounds to so many decimals, and halves to the even neighbour."""
    return _core.round(x, decimals)


def angle(x: ArrayLike, /, deg: bool = False) -> Array:
    """The angle from the positive real axis."""
    return _core.angle(x, deg)


def divmod(x1: ArrayLike, x2: ArrayLike, /) -> tuple[Array, Array]:
    """The quotient rounded down, and the remainder."""
    quotient, rest = _core.divmod(x1, x2)
    return quotient, rest


def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 where the condition holds, and x2 elsewhere."""
    return _core.where(condition, x1, x2)


def clip(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> Array:
    """Each element, brought within the bounds that are given."""
    return _core.clip(x, min, max)


def nan_to_num(
    x: ArrayLike, /, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Array:
    """Replaces NaN and the infinities."""
    return _core.nan_to_num(x, nan, posinf, neginf)


def isclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    """Whether abs(a - b) <= atol + rtol * abs(b)."""
    return _core.isclose(a, b, rtol, atol, equal_nan)


def allclose(
    a: ArrayLike, b: ArrayLike, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Array:
    """Whether isclose holds everywhere."""
    return _core.allclose(a, b, rtol, atol, equal_nan)


def array_equal(a: ArrayLike, b: ArrayLike, equal_nan: bool = False) -> Array:
    """Whether the shapes and all the elements are equal."""
    return _core.array_equal(a, b, equal_nan)
