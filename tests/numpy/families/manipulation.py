"""Functions that convert, rearrange, join, cut up and pick elements."""

from typing import Any

import numpy as np

from cases import Array, Call, Known, Shape
from draw import Draw
from functions import cases_of


@cases_of("astype", weight=3)
def astype(draw: Draw) -> Call:
    return Call(draw.array(wild=True), draw.dtype())


@cases_of("ravel fliplr flipud atleast_1d atleast_2d atleast_3d matrix_transpose")
def one_array(draw: Draw) -> Call:
    return Call(draw.array())


@cases_of("reshape")
def reshape(draw: Draw) -> Call:
    x = draw.array()
    sizes = [1] * draw.randint(0 if x.size == 1 else 1, 4)
    for size in x.shape if sizes else ():
        sizes[draw.randrange(len(sizes))] *= size
    for probability in (0.5, 0.05):
        if sizes and draw.chance(probability):
            sizes[draw.randrange(len(sizes))] = -1
    return Call(x, draw.spoil(tuple(sizes)))


@cases_of("expand_dims")
def expand_dims(draw: Draw) -> Call:
    x, count = draw.array(), draw.randint(0, 2)
    return Call(x, draw.pick(draw.position(x.ndim + 1), draw.some_axes(x.ndim + count, count)))


@cases_of("squeeze")
def squeeze(draw: Draw) -> Call:
    x = draw.array(tuple(1 if draw.chance(0.6) else size for size in draw.shape()))
    return draw.call(x, axis=draw.axes(x.ndim))


@cases_of("transpose permute_dims")
def transpose(draw: Draw) -> Call:
    x = draw.array()
    return draw.call(x, axes=None if draw.chance(0.1) else draw.some_axes(x.ndim, x.ndim))


@cases_of("swapaxes")
def swapaxes(draw: Draw) -> Call:
    x = draw.array()
    return Call(x, draw.position(x.ndim), draw.position(x.ndim))


@cases_of("moveaxis")
def moveaxis(draw: Draw) -> Call:
    if draw.chance(0.5):
        return swapaxes(draw)
    x = draw.array()
    count = draw.randint(0, x.ndim)
    return Call(x, draw.some_axes(x.ndim, count), draw.some_axes(x.ndim, count))


def _shapes(draw: Draw) -> list[Shape]:
    shape = draw.shape()
    return [draw.broadcastable(shape) for _ in range(draw.randint(0, 4))]


@cases_of("broadcast_arrays", twin=lambda xs: np.broadcast_arrays(*xs))
def broadcast_arrays(draw: Draw) -> Call:
    return Call([draw.array(shape) for shape in _shapes(draw)])


@cases_of("broadcast_shapes", twin=lambda shapes: np.zeros(np.broadcast_shapes(*shapes)))
def broadcast_shapes(draw: Draw) -> Call:
    return Call(_shapes(draw))


@cases_of("broadcast_to")
def broadcast_to(draw: Draw) -> Call:
    shape = draw.shape()
    return Call(draw.array(draw.broadcastable(shape)), draw.spoil(shape))


def _resized(shape: Shape, axis: int | None, size: int) -> Shape:
    at = (axis, axis + len(shape)) if axis is not None else ()
    return tuple(size if i in at else old for i, old in enumerate(shape))


def _parts(draw: Draw, shape: Shape, axis: int | None = None) -> list[Array]:
    """Arrays of a shape, but of any size along the axis."""
    dtype = draw.dtype()
    return [
        draw.array(
            draw.spoil(_resized(shape, axis, draw.size()), 0.02),
            dtype if draw.chance(0.7) else draw.dtype(),
        )
        for _ in range(draw.choices(range(6), [1, 4, 10, 8, 2, 2])[0])
    ]


@cases_of("concatenate concat")
def concatenate(draw: Draw) -> Call:
    shape = draw.shape()
    axis = draw.pick(0, draw.axis_or_none(len(shape)))
    return Call(_parts(draw, shape, axis), *([] if axis == 0 else [axis]))


@cases_of("append")
def append(draw: Draw) -> Call:
    x = draw.array()
    axis = draw.axis_or_none(x.ndim)
    values = draw.array(draw.spoil(_resized(x.shape, axis, draw.size())), draw.like(x))
    return draw.call(x, draw.number() if draw.chance(0.2) else values, axis=axis)


def _joined_along(draw: Draw, axis: int) -> Call:
    shape = draw.shape(0, 3)
    return Call(_parts(draw, shape, draw.pick(axis, axis, 0)))


cases_of("vstack")(lambda draw: _joined_along(draw, 0))
cases_of("hstack column_stack")(lambda draw: _joined_along(draw, 1))
cases_of("dstack")(lambda draw: _joined_along(draw, 2))


@cases_of("block")
def block(draw: Draw) -> Call:
    batch = draw.shape(0, 1)
    grid = [[draw.size() for _ in range(draw.randint(1, 3))] for _ in range(draw.randint(0, 3))]

    def blocks(shape: Shape) -> Any:
        if len(shape) < len(grid):
            return [blocks((*shape, size)) for size in grid[len(shape)]]
        if not batch and set(shape) <= {1} and draw.chance(0.5):
            return draw.number().value
        return draw.array(draw.spoil((*batch, *shape), 0.01), "biff")

    return Call(blocks(()))


@cases_of("stack")
def stack(draw: Draw) -> Call:
    shape = draw.shape(0, 3)
    return draw.call(_parts(draw, shape), axis=draw.position(len(shape) + 1))


@cases_of("flip")
def flip(draw: Draw) -> Call:
    x = draw.array()
    return draw.call(x, axis=draw.axes(x.ndim))


@cases_of("rot90")
def rot90(draw: Draw) -> Call:
    x = draw.array(draw.shape(draw.pick(0, 2, 2)))
    return draw.call(x, k=draw.randint(-5, 5), axes=draw.some_axes(x.ndim, min(x.ndim, 2)))


@cases_of("roll")
def roll(draw: Draw) -> Call:
    x = draw.array()
    axis = draw.axes(x.ndim)
    count = len(axis) if isinstance(axis, tuple) else draw.pick(1, 2)
    shifts = tuple(draw.randint(-7, 7) for _ in range(count))
    return draw.call(x, draw.pick(draw.randint(-7, 7), shifts or 1), axis=axis)


@cases_of("repeat")
def repeat(draw: Draw) -> Call:
    x = draw.array(draw.shape(0, 3))
    axis = draw.axis_or_none(x.ndim)
    size = _length(x, axis)
    counts = np.array([draw.randint(0, 3) for _ in range(draw.pick(size, size, size, 1, 2))], int)
    return Call(x, draw.pick(draw.randint(-1, 3), Known(counts)), axis=axis)


@cases_of("tile")
def tile(draw: Draw) -> Call:
    counts = tuple(draw.choices(range(-1, 4), [1, 2, 9, 9, 5], k=draw.randint(0, 3)))
    return Call(draw.array(draw.shape(0, 3)), counts)


@cases_of("pad", weight=3)
def pad(draw: Draw) -> Call:
    x = draw.array(draw.shape(0, 3))

    def per_side(one: Any) -> Any:
        rows = draw.pick(x.ndim, x.ndim, x.ndim, 1, 2) or 1
        return draw.pick(one(), [one(), one()], [[one(), one()] for _ in range(rows)])

    widths = per_side(lambda: -1 if draw.chance(0.01) else draw.pick(0, 1, 1, 2, 3, 8))
    if draw.chance(0.3):
        return Call(x, widths, "constant", constant_values=per_side(lambda: draw.randint(0, 9)))
    return draw.call(x, widths, mode=draw.pick("constant", "edge", "reflect", "symmetric", "wrap"))


def _cuts(draw: Draw) -> int | tuple[int, ...]:
    if draw.chance(0.5):
        return draw.choices(range(-1, 5), [1, 1, 5, 9, 5, 2])[0]
    positions = [draw.randint(-3, 6) for _ in range(draw.randint(0, 3))]
    return tuple(sorted(positions) if draw.chance(0.7) else positions)


@cases_of("split array_split")
def split(draw: Draw) -> Call:
    x = draw.array()
    return draw.call(x, _cuts(draw), axis=draw.position(x.ndim))


@cases_of("hsplit vsplit dsplit")
def split_fixed_axis(draw: Draw) -> Call:
    return Call(draw.array(draw.shape(draw.pick(0, 2, 3))), _cuts(draw))


@cases_of("unstack")
def unstack(draw: Draw) -> Call:
    x = draw.array(tuple(min(size, 5) for size in draw.shape()))
    return draw.call(x, axis=draw.position(x.ndim))


def _length(x: Array, axis: int | None) -> int:
    return x.shape[axis] if axis is not None and -x.ndim <= axis < x.ndim else x.size


@cases_of("take")
def take(draw: Draw) -> Call:
    x = draw.array()
    axis = draw.axis_or_none(x.ndim)
    size = _length(x, axis)
    return Call(x, draw.pick(draw.position(size), draw.positions(draw.shape(0, 2), size)), axis)


def _along_axis(draw: Draw) -> tuple[Array, Array, int | None]:
    x = draw.array()
    axis = draw.axis_or_none(x.ndim)
    shape = (draw.size(),) if axis is None else _resized(x.shape, axis, draw.size())
    shape = tuple(1 if draw.chance(0.15) else size for size in shape)
    return x, draw.positions(draw.spoil(shape), _length(x, axis)), axis


@cases_of("take_along_axis")
def take_along_axis(draw: Draw) -> Call:
    x, indices, axis = _along_axis(draw)
    return Call(x, indices, *([] if axis == -1 else [axis]))


def _put_along_axis(x: Array, indices: Array, values: Any, axis: int | None) -> Array:
    np.put_along_axis(x.reshape(-1) if axis is None else x, indices, values, axis or 0)
    return x


@cases_of("put_along_axis", twin=_put_along_axis)
def put_along_axis(draw: Draw) -> Call:
    x, indices, axis = _along_axis(draw)
    return Call(x, indices, draw.operand(indices.shape, x.dtype), axis)


def _one_hot(indices: Array, classes: int, dtype: Any = np.float64, axis: int = -1) -> Array:
    return np.asarray(np.moveaxis(indices[..., None] == np.arange(classes), -1, axis), dtype)


@cases_of("one_hot", twin=_one_hot)
def one_hot(draw: Draw) -> Call:
    x = draw.array(draw.shape(0, 3), "iu")
    return draw.call(x, draw.randint(0, 8), dtype=draw.dtype(), axis=draw.position(x.ndim + 1))


@cases_of("select")
def select(draw: Draw) -> Call:
    shape, count = draw.shape(), draw.pick(0, 1, 1, 2, 2, 2, 3, 3)
    conditions = [draw.array(draw.broadcastable(shape), draw.mostly("b")) for _ in range(count)]
    choices = [draw.array(draw.broadcastable(shape)) for _ in range(count + draw.chance(0.05))]
    return draw.call(conditions, choices, default=draw.operand(shape))
