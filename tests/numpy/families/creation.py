"""Functions that make arrays, and questions about dtypes."""

from typing import Any

import numpy as np

from cases import Array, Call, Shape, Weak
from draw import ANY, INEXACT, REAL, Draw, DType
from functions import cases_of
from judge import BLEND, Tolerance


def _sizes(draw: Draw) -> Shape:
    return (*draw.shape(0, 3), -1) if draw.chance(0.05) else draw.shape()


def _maybe_dtype(draw: Draw, kinds: str = ANY) -> DType | None:
    return draw.dtype(kinds) if draw.chance(0.6) else None


@cases_of("asarray", weight=3)
def asarray(draw: Draw) -> Call:
    kinds = draw.pick(ANY, "b", "bi", "bif", "i")
    inner = draw.shape(0, 1) if draw.chance(0.3) else ()
    with_arrays = draw.chance(0.4)

    def nested(shape: Shape) -> Any:
        if shape:
            return [nested(draw.spoil(shape[1:], 0.01)) for _ in range(min(shape[0], 4))]
        if inner or (with_arrays and draw.chance(0.5)):
            return draw.array(inner, kinds)
        return draw.number(kinds, wild=draw.chance(0.2)).value

    return draw.call(nested(draw.shape(0, 3)), dtype=_maybe_dtype(draw))


cases_of("copy")(lambda draw: Call(draw.array(wild=True)))


@cases_of("zeros ones")
@cases_of("empty", twin=np.zeros)
def constant(draw: Draw) -> Call:
    return draw.call(_sizes(draw), dtype=draw.dtype())


@cases_of("zeros_like ones_like")
@cases_of("empty_like", twin=np.zeros_like)
def constant_like(draw: Draw) -> Call:
    return draw.call(draw.operand(draw.shape()), dtype=_maybe_dtype(draw))


@cases_of("full")
def full(draw: Draw) -> Call:
    shape = _sizes(draw)
    value = draw.operand(tuple(map(abs, shape)), wild=True)
    return draw.call(shape, value, dtype=_maybe_dtype(draw))


@cases_of("full_like")
def full_like(draw: Draw) -> Call:
    x = draw.array()
    return draw.call(x, draw.operand(x.shape, wild=True), dtype=_maybe_dtype(draw))


@cases_of("arange", BLEND, weight=2)
def arange(draw: Draw) -> Call:
    whole = draw.chance(0.5)

    def number() -> float:
        return draw.randint(-6, 20) if whole or draw.chance(0.3) else draw.randint(-30, 90) / 10

    step = draw.pick(1, 2, 3, -1, -2, 0, *([] if whole else [0.1, 0.25, -0.3]))
    limits = [number(), number(), step][: draw.randint(1, 3)]
    return draw.call(*limits, dtype=_maybe_dtype(draw, "iiff" if whole else "f"))


def _ends(draw: Draw) -> list[Array | Weak]:
    if draw.chance(0.6):
        return [Weak(draw.pick(draw.randint(-4, 4), draw.gauss(0, 1))) for _ in range(2)]
    shape = draw.shape(0, 2)
    return [draw.array(draw.broadcastable(shape), "ifff", finite=True) for _ in range(2)]


def _spacing(draw: Draw, **more: Any) -> Call:
    count, endpoint = draw.pick(0, 1, 2, 3, 5, 8, 11, 33, -1), draw.chance(0.6)
    dtype, axis = _maybe_dtype(draw, INEXACT), draw.pick(0, 0, -1, 1)
    return draw.call(*_ends(draw), num=count, endpoint=endpoint, **more, dtype=dtype, axis=axis)


cases_of("linspace", BLEND, weight=2)(_spacing)
# An error in the exponent comes out multiplied by the result's logarithm.
cases_of("logspace", Tolerance(64))(lambda draw: _spacing(draw, base=draw.pick(2.0, 10.0)))


@cases_of("eye tri")
def matrix(draw: Draw) -> Call:
    rows, columns = (-1 if draw.chance(0.03) else draw.size() for _ in range(2))
    return draw.call(rows, M=columns, k=draw.randint(-4, 4), dtype=draw.dtype())


@cases_of("identity")
def identity(draw: Draw) -> Call:
    return draw.call(draw.randint(-1, 6), dtype=draw.dtype())


@cases_of("meshgrid", twin=lambda xs, **named: np.meshgrid(*xs, **named))
def meshgrid(draw: Draw) -> Call:
    vectors = [draw.array(draw.spoil((draw.size(),), 0.1)) for _ in range(draw.randint(0, 4))]
    return draw.call(vectors, indexing=draw.pick("xy", "ij"))


@cases_of("indices")
def indices(draw: Draw) -> Call:
    return draw.call(_sizes(draw), dtype=draw.dtype(REAL.removeprefix("b")))


@cases_of("result_type", twin=lambda xs: np.result_type(*xs), weight=3)
def result_type(draw: Draw) -> Call:
    count = draw.choices(range(5), [1, 2, 12, 8, 4])[0]
    return Call([draw.pick(draw.dtype(), draw.array(()), draw.number()) for _ in range(count)])


cases_of("promote_types")(lambda draw: Call(draw.dtype(), draw.dtype()))


@cases_of("can_cast")
def can_cast(draw: Draw) -> Call:
    rule = draw.pick("no", "equiv", "safe", "same_kind", "same_kind", "unsafe")
    return draw.call(draw.pick(draw.dtype(), draw.array(())), draw.dtype(), casting=rule)


@cases_of("isdtype")
def isdtype(draw: Draw) -> Call:
    kinds = "bool", "signed integer", "unsigned integer", "integral", "real floating"
    return Call(draw.dtype(), draw.pick(*kinds, "complex floating", "numeric"))


def _float_limits(dtype: DType) -> list[Any]:
    info = np.finfo(dtype)
    limits = "eps epsneg max min smallest_normal smallest_subnormal tiny"
    counts = [info.bits, info.nexp, info.nmant, info.precision]
    return [info.dtype, counts, [float(getattr(info, name)) for name in limits.split()]]


def _integer_limits(dtype: DType) -> list[Any]:
    info = np.iinfo(dtype)
    return [info.dtype, [info.bits, info.min], np.uint64(info.max)]


cases_of("finfo", twin=_float_limits)(lambda draw: Call(draw.dtype(draw.mostly(INEXACT))))
cases_of("iinfo", twin=_integer_limits)(lambda draw: Call(draw.dtype(draw.mostly("iu"))))
