"""Functions that reshape, join, rearrange and pick elements."""

from collections.abc import Sequence
from numbers import Integral

from . import _core
from ._core import Array
from ._types import ArrayLike, Axes, Shape, Size

__all__ = [
    "broadcast_arrays", "broadcast_shapes", "broadcast_to", "concat", "concatenate", "diagonal",
    "dynamic_slice", "dynamic_update_slice", "expand_dims", "flip", "hstack", "matrix_transpose",
    "moveaxis", "pad", "permute_dims", "ravel", "repeat", "reshape", "roll", "sliding_window_view",
    "split", "squeeze", "stack", "swapaxes", "take", "take_along_axis", "tile", "transpose",
    "unstack", "vstack",
]  # fmt: skip


def reshape(x: ArrayLike, /, shape: Shape, *, copy: bool | None = None) -> Array:
    """The same elements under another shape. One size may be -1."""
    result = _core.reshape(x, shape)
    return _core.copy(result) if copy else result


def ravel(x: ArrayLike, /) -> Array:
    """The elements in one axis."""
    return _core.reshape(x, -1)


def expand_dims(x: ArrayLike, /, axis: Axes = 0) -> Array:
    """Adds axes of size 1, at these positions of the result."""
    return _core.expand_dims(x, axis)


def squeeze(x: ArrayLike, /, axis: Axes = None) -> Array:
    """Removes these axes, or all that have size 1."""
    return _core.squeeze(x, axis)


def permute_dims(x: ArrayLike, /, axes: Axes = None) -> Array:
    """Axis i of the result is axis axes[i] of x. By default, reverses the axes."""
    return _core.permute_dims(x, axes)


transpose = permute_dims


def matrix_transpose(x: ArrayLike, /) -> Array:
    """Exchanges the last two axes."""
    return _core.matrix_transpose(x)


def swapaxes(x: ArrayLike, /, axis1: int, axis2: int) -> Array:
    """Exchanges two axes."""
    return _core.swapaxes(x, axis1, axis2)


def moveaxis(x: ArrayLike, /, source: Axes, destination: Axes) -> Array:
    """Moves one axis or several, and keeps the others in order."""
    return _core.moveaxis(x, source, destination)


def broadcast_to(x: ArrayLike, /, shape: Shape) -> Array:
    """Repeats x to fill a shape."""
    return _core.broadcast_to(x, shape)


def broadcast_arrays(*arrays: ArrayLike) -> list[Array]:
    """Each array, repeated to fill the shape that they all broadcast to."""
    return list(_core.broadcast_arrays(arrays))


def broadcast_shapes(*shapes: Shape) -> tuple[int, ...]:
    """The shape that all of these broadcast to."""
    return _core.broadcast_shapes(shapes)


def concat(arrays: Sequence[ArrayLike], /, axis: int | None = 0) -> Array:
    """Joins arrays along an axis that they have, or flattened."""
    return _core.unshared(_core.concat(arrays, axis))


concatenate = concat


def stack(arrays: Sequence[ArrayLike], /, axis: int = 0) -> Array:
    """Joins arrays of one shape along a new axis."""
    return _core.unshared(_core.stack(arrays, axis))


def hstack(arrays: Sequence[ArrayLike], /) -> Array:
    """Joins arrays along axis 1, or vectors end to end."""
    return _core.unshared(_core.hstack(arrays))


def vstack(arrays: Sequence[ArrayLike], /) -> Array:
    """Joins arrays along axis 0, with vectors as rows."""
    return _core.unshared(_core.vstack(arrays))


def unstack(x: ArrayLike, /, axis: int = 0) -> tuple[Array, ...]:
    """The array at each position of an axis."""
    return _core.unstack(x, axis)


def split(x: ArrayLike, /, indices_or_sections: Shape, axis: int = 0) -> list[Array]:
    """Cuts an axis into so many equal sections, or at positions."""
    cut = _core.split_into if isinstance(indices_or_sections, Integral) else _core.split_at
    return list(cut(x, indices_or_sections, axis))


def flip(x: ArrayLike, /, axis: Axes = None) -> Array:
    """Reverses the elements along these axes, or along all."""
    return _core.flip(x, axis)


def roll(x: ArrayLike, /, shift: Shape, axis: Axes = None) -> Array:
    """Shifts elements; those that fall off come round."""
    return _core.roll(x, shift, axis)


def repeat(x: ArrayLike, /, repeats: ArrayLike, axis: int | None = None) -> Array:
    """Repeats each element, by one count or by one for each."""
    return _core.repeat(x, repeats, axis)


def tile(x: ArrayLike, repetitions: Shape, /) -> Array:
    """Repeats the whole array along each of the last axes."""
    return _core.tile(x, repetitions)


def pad(
    x: ArrayLike, /, pad_width: ArrayLike, mode: str = "constant", *, constant_values: ArrayLike = 0
) -> Array:
    """Adds a margin: "constant", "edge", "reflect", "symmetric" or "wrap"."""
    if mode == "constant":
        return _core.pad_with(x, pad_width, constant_values)
    return _core.pad(x, pad_width, mode)


def diagonal(x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A diagonal of the matrices in two axes, as a last axis."""
    return _core.diagonal(x, offset, axis1, axis2)


def take(
    x: ArrayLike, indices: ArrayLike, /, axis: int | None = None, *, mode: str = "check"
) -> Array:
    """The entries at these indices along an axis, or of the flattened array."""
    return _core.take(x, indices, axis, mode)


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, axis: int | None = -1) -> Array:
    """Picks from each line along an axis by the matching line of indices."""
    return _core.take_along_axis(x, indices, axis)


def dynamic_slice(
    x: ArrayLike, /, starts: Sequence[ArrayLike], shape: Sequence[Size], *, mode: str = "check"
) -> Array:
    """The block of this shape that begins at starts, which may be traced."""
    return _core.dynamic_slice(x, starts, shape, mode)


def dynamic_update_slice(
    x: ArrayLike, block: ArrayLike, /, starts: Sequence[ArrayLike], *, mode: str = "check"
) -> Array:
    """x with a block written at starts."""
    return _core.dynamic_update_slice(x, block, starts, mode)


def sliding_window_view(x: ArrayLike, /, window_shape: Shape, axis: Axes = None) -> Array:
    """Every window of these sizes, in new last axes."""
    return _core.sliding_window_view(x, window_shape, axis)
