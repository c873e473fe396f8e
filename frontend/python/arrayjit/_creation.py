"""Functions that make arrays, or bring them in."""

import os
from typing import Any, Literal

import numpy as np

from . import _core
from ._core import Array, Device, Dim
from ._types import ArrayLike, DTypeLike, Shape, Size

__all__ = [
    "arange", "array", "asarray", "astype", "copy", "diag", "empty", "empty_like", "eye",
    "from_dlpack", "full", "full_like", "linspace", "load", "meshgrid", "one_hot", "ones",
    "ones_like", "save", "tril", "triu", "zeros", "zeros_like",
]  # fmt: skip


def _on(device: Device | None, x: Array) -> Array:
    return x if device is None else _core.to_device(x, device)


def _shares(x: Array, source: Any) -> bool:
    """NumPy's part in an import may itself have been a copy."""
    return _core.is_borrowed(x) and np.may_share_memory(
        np.asarray(x), np.asarray(_core.alias(source))
    )


def _offset(k: Size) -> Size:
    """Python's integers have no end, and every diagonal past these is as empty."""
    return max(-(2**62), min(k, 2**62)) if isinstance(k, int) else k


def _or_float(dtype: DTypeLike | None) -> DTypeLike:
    return _core.default_float() if dtype is None else dtype


def asarray(
    obj: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
    copy: bool | None = None,
) -> Array:
    """An array from any library's array, a buffer, a number, or nested lists of those."""
    x = _on(device, _core.asarray(obj, dtype))
    if copy:
        return _core.copy(x)
    if isinstance(obj, list | tuple):
        x = _core.unshared(x)  # a list of one array would be a reshape of it
    elif isinstance(obj, Array):
        if (x.dtype, x.device) == (obj.dtype, obj.device):
            return x if _core.is_weak(obj) else obj
    elif copy is False and (x.size == 0 or _shares(x, obj)):
        return x
    if copy is False:
        raise ValueError("asarray: copy is False, but the elements cannot be used where they are")
    return x


def array(obj: Any, /, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """asarray, in memory of its own."""
    return asarray(obj, dtype, device=device, copy=True)


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Array:
    """An array from one that offers DLPack."""
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"from_dlpack: a {type(x).__name__} has no __dlpack__; use asarray")
    return asarray(x, device=device, copy=copy)


def astype(
    x: ArrayLike, dtype: DTypeLike, /, *, copy: bool = True, device: Device | None = None
) -> Array:
    """Converted elements. A float saturates when it becomes an integer, and NaN becomes 0."""
    result = _on(device, _core.astype(x, dtype))
    if not copy:
        return (
            asarray(x)
            if isinstance(x, Array) and (x.dtype, x.device) == (result.dtype, result.device)
            else result
        )
    return _core.unshared(result)


def copy(x: ArrayLike, /) -> Array:
    """The same elements in memory of their own."""
    return _core.copy(x)


def full(
    shape: Shape,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """An array that holds one value everywhere."""
    return _on(device, _core.full(shape, fill_value, dtype))


def zeros(shape: Shape, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """An array of zeros."""
    return _on(device, _core.zeros(shape, _or_float(dtype)))


def ones(shape: Shape, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """An array of ones."""
    return _on(device, _core.ones(shape, _or_float(dtype)))


def empty(shape: Shape, dtype: DTypeLike | None = None, *, device: Device | None = None) -> Array:
    """An array to be written to, which holds zeros until then."""
    return _on(device, _core.empty(shape, _or_float(dtype)))


def full_like(
    x: ArrayLike,
    /,
    fill_value: ArrayLike,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """full, with the shape and by default the dtype of x."""
    return _on(device, _core.full_like(x, fill_value, dtype))


def zeros_like(
    x: ArrayLike, /, dtype: DTypeLike | None = None, *, device: Device | None = None
) -> Array:
    """zeros, with the shape and by default the dtype of x."""
    return _on(device, _core.zeros_like(x, dtype))


def ones_like(
    x: ArrayLike, /, dtype: DTypeLike | None = None, *, device: Device | None = None
) -> Array:
    """ones, with the shape and by default the dtype of x."""
    return _on(device, _core.ones_like(x, dtype))


def empty_like(
    x: ArrayLike, /, dtype: DTypeLike | None = None, *, device: Device | None = None
) -> Array:
    """empty, with the shape and by default the dtype of x."""
    return _on(device, _core.empty_like(x, dtype))


def arange(
    start: float | Dim,
    /,
    stop: float | Dim | None = None,
    step: float = 1,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """Evenly spaced values from start up to, but not including, stop."""
    if stop is None:
        start, stop = 0, start
    make = _core.arange_of_sizes if Dim in (type(start), type(stop)) else _core.arange
    return _on(device, make(start, stop, step, dtype))


def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    /,
    num: Size = 50,
    endpoint: bool = True,
    *,
    dtype: DTypeLike | None = None,
    device: Device | None = None,
    axis: int = 0,
) -> Array:
    """So many evenly spaced values from start to stop."""
    return _on(device, _core.linspace(start, stop, num, endpoint, dtype, axis))


def eye(
    n_rows: Size,
    n_cols: Size | None = None,
    /,
    k: Size = 0,
    dtype: DTypeLike | None = None,
    *,
    device: Device | None = None,
) -> Array:
    """A matrix with ones on the diagonal that lies k above the main one."""
    columns = n_rows if n_cols is None else n_cols
    return _on(device, _core.eye(n_rows, columns, _offset(k), _or_float(dtype)))


def meshgrid(*arrays: ArrayLike, indexing: Literal["xy", "ij"] = "xy") -> list[Array]:
    """Each vector of coordinates, repeated to fill the grid that they span together."""
    return list(_core.meshgrid(arrays, indexing))


def tril(x: ArrayLike, /, k: Size = 0) -> Array:
    """The matrices, with zeros above diagonal k."""
    return _core.tril(x, _offset(k))


def triu(x: ArrayLike, /, k: Size = 0) -> Array:
    """The matrices, with zeros below diagonal k."""
    return _core.triu(x, _offset(k))


def diag(x: ArrayLike, /, k: int = 0) -> Array:
    """Diagonal k of a matrix, or the matrix that has a vector as that diagonal."""
    return _core.diag(x, k)


def one_hot(
    indices: ArrayLike, classes: Size, /, *, dtype: DTypeLike | None = None, axis: int = -1
) -> Array:
    """A new axis, with 1 at each index and 0 elsewhere."""
    return _core.one_hot(indices, classes, _or_float(dtype), axis)


def load(file: str | os.PathLike[str], /) -> Array:
    """The array in a .npy file."""
    return _core.load(file)


def save(file: str | os.PathLike[str], x: ArrayLike, /) -> None:
    """Writes a .npy file, at exactly this path."""
    _core.save(file, x)
