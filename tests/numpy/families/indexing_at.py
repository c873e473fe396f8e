"""`x.at(...)` and dynamic slices. Their bounds modes, which NumPy lacks, are modelled in it."""

import operator
from typing import Any

import numpy as np

from cases import Array, Call, Weak
from draw import ANY, Draw
from families.indexing import Index, some_target, some_value
from functions import cases_of
from judge import EITHER_ZERO, Tolerance, Twin, largest


def _bounded(x: Array, index: Index, mode: str) -> tuple[Array, Index]:
    """An array and an index that plain NumPy takes. Under "fill" each axis gains a spare end."""
    if mode == "check":
        return x, index

    def within(entry: Any, size: int) -> Any:
        if isinstance(entry, slice):
            return slice(size)
        position = np.asarray(entry, np.int64)
        position = np.where(position < 0, position + size, position)
        if mode == "fill":
            return np.where((position >= 0) & (position < size), position, size)
        return position % size if mode == "wrap" else position.clip(0, size - 1)

    return np.pad(x, (0, 1)) if mode == "fill" else x, tuple(map(within, index, x.shape))


def _get(x: Array, index: Index, mode: str = "check", fill: Any = None) -> Any:
    padded, index = _bounded(x, index, mode)
    if mode == "fill":
        padded[...] = fill
        padded[tuple(map(slice, x.shape))] = x
    return padded[index]


def _updated_by(update: Twin) -> Twin:
    def twin(x: Array, index: Index, value: Any, mode: str = "check") -> Array:
        padded, index = _bounded(x, index, mode)
        update(padded, index, value)
        return np.asarray(padded[tuple(map(slice, x.shape))])

    return twin


def _stray_target(draw: Draw) -> tuple[Array, Index]:
    """An index with an entry for each axis, many of which are out of range."""
    x = draw.array(tuple(size or 1 for size in draw.shape(1)))
    together = draw.shape(0, 2)

    def entry(size: int) -> Any:
        several = draw.positions(together, 3 * size, 0)
        return draw.pick(slice(None), draw.position(2 * size, 0), several, several)

    return x, tuple(map(entry, x.shape))


def _mode(draw: Draw) -> str:
    return draw.choice(["clip", "fill", "wrap"])


@cases_of("x.at[i].get", twin=_get, weight=6)
def get(draw: Draw) -> Call:
    if draw.chance(0.3):
        return Call(*some_target(draw))
    mode = _mode(draw)
    return Call(*_stray_target(draw), mode, *([Weak(7)] if mode == "fill" else []))


# The length of the index, which bounds the number of terms, is in the tolerance already.
SCATTERED_SUM = Tolerance(16, lambda _, call: largest(call), signed_zeros=False)


@cases_of("x.at[i].set", twin=_updated_by(operator.setitem), weight=8)
@cases_of("x.at[i].add", SCATTERED_SUM, twin=_updated_by(np.add.at), weight=8)
@cases_of("x.at[i].subtract", SCATTERED_SUM, twin=_updated_by(np.subtract.at), weight=2)
@cases_of("x.at[i].multiply", Tolerance(16), twin=_updated_by(np.multiply.at), weight=3)
@cases_of("x.at[i].min", EITHER_ZERO, twin=_updated_by(np.minimum.at), weight=3)
@cases_of("x.at[i].max", EITHER_ZERO, twin=_updated_by(np.maximum.at), weight=3)
def update(draw: Draw) -> Call:
    if draw.chance(0.8):
        x, index = some_target(draw)
        return Call(x, index, some_value(draw, x, index, ANY, wild=x.dtype.kind in "iu"))
    x, index = _stray_target(draw)
    return Call(x, index, draw.array(np.shape(_get(x, index, "wrap")), x.dtype), _mode(draw))


def _window(x: Array, starts: list[Any], sizes: tuple[int, ...], mode: str) -> Index:
    def span(start: int, size: int, whole: int) -> slice:
        start += whole if start < 0 else 0
        start = min(max(start, 0), whole - size) if mode == "clip" else start
        if not 0 <= start <= whole - size:
            raise IndexError("the block sticks out")
        return slice(start, start + size)

    return tuple(span(int(a), b, c) for a, b, c in zip(starts, sizes, x.shape, strict=True))


def _slice(x: Array, starts: list[Any], sizes: tuple[int, ...], mode: str = "check") -> Any:
    return x[_window(x, starts, sizes, mode)]


def _update_slice(x: Array, block: Array, starts: list[Any], mode: str = "check") -> Array:
    x[_window(x, starts, block.shape, mode)] = block
    return x


def _block(draw: Draw, x: Array) -> tuple[list[Any], tuple[int, ...]]:
    sizes = tuple(draw.randint(min(size, 1), size) for size in x.shape)
    room = [whole - size for whole, size in zip(x.shape, sizes, strict=True)]
    starts = [draw.randint(0, last) if draw.chance(0.8) else draw.randint(-6, 6) for last in room]
    return [
        draw.pick(Weak(start), np.array(start, draw.dtype("i"))) for start in starts
    ], draw.spoil(sizes)


@cases_of("dynamic_slice", twin=_slice, weight=2)
def dynamic_slice(draw: Draw) -> Call:
    x = draw.array()
    return draw.call(x, *_block(draw, x), mode="clip")


@cases_of("dynamic_update_slice", twin=_update_slice, weight=2)
def dynamic_update_slice(draw: Draw) -> Call:
    x = draw.array()
    starts, sizes = _block(draw, x)
    return draw.call(x, draw.array(sizes, x.dtype), starts, mode="clip")
