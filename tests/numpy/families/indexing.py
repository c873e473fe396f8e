"""Reading and writing with index expressions."""

import operator
from typing import Any

import numpy as np

from cases import Array, Call, Known, Operand, Shape
from draw import ANY, REAL, Draw
from functions import cases_of
from judge import EXACT, MATH, Tolerance, Twin

Index = tuple[Any, ...]

FAR_BOUNDS = [2**31, 2**63 - 1, -(2**63)]


def some_slice(draw: Draw, size: int) -> slice:
    def bound() -> int | None:
        if draw.chance(0.4):
            return None
        return draw.choice(FAR_BOUNDS) if draw.chance(0.08) else draw.randint(-size - 2, size + 2)

    step = draw.pick(1, 1, 1, 1, -1, -1, 2, -2, 3, -3)
    if draw.chance(0.04):
        step = draw.pick(0, size + 1, *FAR_BOUNDS)
    return slice(bound(), bound(), step)


def some_mask(draw: Draw, shape: Shape) -> Known:
    density = draw.pick(0, 0.3, 0.5, 0.8, 1)
    shape = draw.spoil(shape, 0.04)
    flags = [draw.chance(density) for _ in range(int(np.prod(shape)))]
    return Known(np.array(flags, bool).reshape(shape))


def some_index(draw: Draw, shape: Shape) -> Index:
    """Entries for the axes in order, of which an ellipsis or the end may stand for some."""
    weights = [3, 4, draw.pick(0, 2, 5), draw.pick(0, 0, 2)]
    together = draw.shape(0, 2)  # what the index arrays broadcast to
    entries: list[Any] = []
    axis = 0
    while axis < len(shape):
        size, covered = shape[axis], 1
        match draw.choices(["integer", "slice", "array", "mask"], weights)[0]:
            case "integer":
                entries.append(draw.position(size, 0.03))
            case "slice":
                entries.append(some_slice(draw, size))
            case "array":
                entries.append(draw.positions(draw.broadcastable(together), size, 0.04))
            case "mask":
                covered = draw.randint(1, len(shape) - axis)
                entries.append(some_mask(draw, shape[axis : axis + covered]))
                if draw.chance(0.9):
                    together, weights[3] = (int(entries[-1].value.sum()),), 0
        axis += covered

    start = draw.randint(0, len(entries))
    if draw.chance(0.3):
        entries[start : draw.randint(start, len(entries))] = [...]
    elif draw.chance(0.3):
        del entries[max(start, 1) :]
    extras = [(0.2, None), (0.05, None), (0.06, Known(np.array(draw.chance(0.7))))]
    mistakes = [(0.01, ...), (0.01, 0), (0.01, np.zeros(1))]
    for probability, entry in [*extras, *mistakes]:
        if draw.chance(probability):
            entries.insert(draw.randint(0, len(entries)), entry)
    return tuple(entries)


def selected_shape(x: Array, index: Index) -> Shape | None:
    try:
        shape: Shape = np.shape(Call(x, index).apply(operator.getitem))
    except (IndexError, ValueError):
        return None
    return shape


def some_target(draw: Draw, kinds: str = ANY) -> tuple[Array, Index]:
    """An array and an index into it. Random ones select nothing too often, so most are redrawn."""
    x = draw.array(draw.shape(draw.pick(0, 1, 1, 2)), kinds)
    index = some_index(draw, x.shape)
    if 0 in (selected_shape(x, index) or ()) and draw.chance(0.6):
        return some_target(draw, kinds)
    return x, index


def some_value(draw: Draw, x: Array, index: Index, kinds: str, wild: bool = False) -> Operand:
    shape = selected_shape(x, index) or ()
    if draw.chance(0.05):
        shape = (1, *shape)
    return draw.operand(shape, x.dtype if draw.chance(0.6) else kinds, wild=wild)


@cases_of("x[i]", twin=operator.getitem, weight=70)
def read(draw: Draw) -> Call:
    return Call(*some_target(draw))


def _assign(x: Array, index: Index, value: Any, shared: bool = False) -> list[Array]:
    """With `shared`, the driver holds a second array on the same memory, and returns that too."""
    before = x.copy()
    x[index] = value
    return [x, before] if shared else [x]


@cases_of("x[i]=v", twin=_assign, weight=30)
def assign(draw: Draw) -> Call:
    x, index = some_target(draw)
    return Call(x, index, some_value(draw, x, index, ANY, wild=True), shared=draw.chance(0.3))


def _in_place(update: Twin) -> Twin:
    def twin(x: Array, index: Index, value: Any, shared: bool = False) -> list[Array]:
        return _assign(x, index, update(x[index].copy(), value), shared)

    return twin


def _compound(symbol: str, update: Twin, kinds: str, on_complex: Tolerance = EXACT) -> None:
    @cases_of(f"x[i]{symbol}v", on_complex=on_complex, twin=_in_place(update), weight=3)
    def indexed(draw: Draw) -> Call:
        x, index = some_target(draw, draw.mostly(kinds))
        return Call(x, index, some_value(draw, x, index, kinds), shared=draw.chance(0.3))

    @cases_of(f"x{symbol}v", on_complex=on_complex, twin=update)
    def whole(draw: Draw) -> Call:
        x = draw.array(kinds=draw.mostly(kinds))
        return Call(x, draw.operand(x.shape, draw.like(x, kinds), wild=x.dtype.kind in "iu"))


_compound("+=", operator.iadd, ANY)
_compound("-=", operator.isub, ANY)
_compound("*=", operator.imul, ANY, MATH)
_compound("/=", operator.itruediv, "fffc", MATH)
_compound("%=", operator.imod, REAL)
_compound("&=", operator.iand, "biiu")
_compound("|=", operator.ior, "biiu")
_compound("^=", operator.ixor, "biiu")
_compound("<<=", operator.ilshift, "iiu")
_compound(">>=", operator.irshift, "iiu")


def _window_pair(draw: Draw, size: int) -> list[Any]:
    """Two entries that select equally many positions of one axis."""
    count = draw.randint(min(size, 1), size)

    def window() -> Any:
        if draw.chance(0.1):
            return draw.positions((count,), size, 0)
        start = draw.randint(0, size - count)
        backward = slice(start + count - 1, start - 1 if start else None, -1)
        return backward if draw.chance(0.3) else slice(start, start + count)

    return [window(), window()]


def _copy_within(x: Array, target: Index, source: Index) -> list[Array]:
    return _assign(x, target, x[source].copy())


def _add_within(x: Array, target: Index, source: Index) -> list[Array]:
    x[target] += x[source].copy()
    return [x]


@cases_of("x[i]=x[j]", twin=_copy_within, weight=10)
@cases_of("x[i]+=x[j]", twin=_add_within, weight=5)
def overlap(draw: Draw) -> Call:
    x = draw.array(draw.shape(1))
    target, source = zip(*(_window_pair(draw, size) for size in x.shape), strict=True)
    return Call(x, target, source)
