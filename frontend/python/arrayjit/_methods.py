"""The methods of Array that are other spellings of functions, and its protocols."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import numpy.typing as npt

from . import _core, _creation, _dtypes, _elementwise, _manipulation, _statistics
from ._errors import ArgumentError

if TYPE_CHECKING:
    from ._core import Array, Device
    from ._types import ArrayLike, Axes, DTypeLike, Shape

API_VERSION = "2024.12"
_DLPACK_CPU, _DLPACK_CUDA = 1, 2


class Indexed:
    """What x.at[...] gives. Its updates return a new array.

    mode says what an index out of range does: "check", "clip", "fill" or "wrap".
    """

    def __init__(self, x: Array, index: object = ()) -> None:
        self._x, self._index = x, index

    def __getitem__(self, index: object) -> Indexed:
        return Indexed(self._x, index)

    def get(self, *, mode: str = "check", fill_value: ArrayLike | None = None) -> Array:
        return _core.at_get(self._x, self._index, mode, fill_value)

    def set(self, values: ArrayLike, *, mode: str = "check") -> Array:
        return _core.at_set(self._x, self._index, values, mode)

    def add(self, values: ArrayLike, *, mode: str = "check") -> Array:
        return _core.at_add(self._x, self._index, values, mode)

    def subtract(self, values: ArrayLike, *, mode: str = "check") -> Array:
        return _core.at_subtract(self._x, self._index, values, mode)

    def multiply(self, values: ArrayLike, *, mode: str = "check") -> Array:
        return _core.at_multiply(self._x, self._index, values, mode)

    def min(self, values: ArrayLike, *, mode: str = "check") -> Array:
        return _core.at_min(self._x, self._index, values, mode)

    def max(self, values: ArrayLike, *, mode: str = "check") -> Array:
        return _core.at_max(self._x, self._index, values, mode)


def _as_numpy_calls_it(f: Callable[..., Array]) -> Callable[..., Array]:
    """numpy.sum(x) calls x.sum(axis=..., out=...). Options that only NumPy has go back to it."""

    def method(self: Array, *args: Any, **options: Any) -> Any:
        options = {name: value for name, value in options.items() if value is not None}
        parameters = f.__code__.co_varnames[: f.__code__.co_argcount + f.__code__.co_kwonlyargcount]
        if all(name in parameters for name in options):
            return f(self, *args, **options)
        return getattr(np.asarray(self), f.__name__)(*args, **options)

    method.__doc__ = f.__doc__
    return method


def _is_plain(operand: object) -> bool:
    if type(operand) is np.ndarray or isinstance(operand, np.generic):
        return operand.dtype.kind in "biufc" or operand.dtype == _dtypes.bfloat16
    return isinstance(operand, _core.Array | int | float | complex | list | tuple)


class Methods:
    """These are copied into Array, which as an extension type cannot inherit them."""

    __array_priority__ = 100

    @property
    def T(self: Any) -> Array:
        return _core.permute_dims(self, None)

    @property
    def mT(self: Any) -> Array:
        return _core.matrix_transpose(self)

    @property
    def real(self: Any) -> Array:
        return _core.real(self)

    @property
    def imag(self: Any) -> Array:
        return _core.imag(self)

    @property
    def at(self: Any) -> Indexed:
        return Indexed(self.__copy__())

    @property
    def itemsize(self: Any) -> int:
        return int(self.dtype.itemsize)

    @property
    def nbytes(self: Any) -> int:
        return int(self.size * self.itemsize)

    sum = _as_numpy_calls_it(_statistics.sum)
    prod = _as_numpy_calls_it(_statistics.prod)
    mean = _as_numpy_calls_it(_statistics.mean)
    var = _as_numpy_calls_it(_statistics.var)
    std = _as_numpy_calls_it(_statistics.std)
    max = _as_numpy_calls_it(_statistics.max)
    min = _as_numpy_calls_it(_statistics.min)
    argmax = _as_numpy_calls_it(_statistics.argmax)
    argmin = _as_numpy_calls_it(_statistics.argmin)
    all = _as_numpy_calls_it(_statistics.all)
    any = _as_numpy_calls_it(_statistics.any)
    cumsum = _as_numpy_calls_it(_statistics.cumsum)
    cumprod = _as_numpy_calls_it(_statistics.cumprod)
    clip = _as_numpy_calls_it(_elementwise.clip)
    round = _as_numpy_calls_it(_elementwise.round)
    squeeze = _manipulation.squeeze
    swapaxes = _manipulation.swapaxes
    ravel = _manipulation.ravel
    astype = _creation.astype
    copy = _creation.copy

    def conj(self: Any) -> Array:
        return _core.conj(self)

    def dot(self: Any, other: ArrayLike) -> Array:
        return _core.dot(self, other)

    def flatten(self: Any) -> Array:
        return _core.unshared(self.ravel())

    def reshape(self: Any, *shape: Shape) -> Array:
        return _core.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self: Any, *axes: Axes) -> Array:
        return _core.permute_dims(self, axes[0] if len(axes) == 1 else axes or None)

    def tolist(self: Any) -> Any:
        return np.asarray(_core.stop_gradient(self)).tolist()

    def to_device(self: Any, device: Device, /, *, stream: None = None) -> Array:
        if stream is not None:
            raise ArgumentError("to_device: arrayjit orders its own work; pass no stream")
        return _core.to_device(self, device)

    def __len__(self: Any) -> int:
        if self.ndim == 0:
            raise TypeError("an array of rank 0 has no length")
        return cast(int, self.shape[0])

    def __iter__(self: Any) -> Iterator[Array]:
        return (self[i] for i in range(len(self)))

    def __contains__(self: Any, value: ArrayLike) -> bool:
        return bool((self == value).any())

    def __divmod__(self: Any, other: ArrayLike) -> tuple[Array, Array]:
        return _elementwise.divmod(self, other)

    def __rdivmod__(self: Any, other: ArrayLike) -> tuple[Array, Array]:
        return _elementwise.divmod(other, self)

    def __bool__(self: Any) -> bool:
        return bool(self.item())

    def __int__(self: Any) -> int:
        return int(self.item())

    def __index__(self: Any) -> int:
        if self.ndim != 0 or self.dtype.kind not in "iu":
            raise TypeError(f"an array of {self.dtype} and shape {self.shape} is not one integer")
        return int(self.item())

    def __float__(self: Any) -> float:
        _core.require_no_derivative(self, "float")
        return float(self.item())

    def __complex__(self: Any) -> complex:
        _core.require_no_derivative(self, "complex")
        return complex(self.item())

    def __format__(self: Any, specification: str) -> str:
        return format(self.item(), specification) if specification else str(self)

    def __repr__(self: Any) -> str:
        return "Array(" + str(self).replace("\n", "\n      ") + f", dtype={self.dtype})"

    def __deepcopy__(self: Any, memo: object) -> Array:
        return _core.unshared(self)

    def __reduce__(self: Any) -> tuple[Any, ...]:
        return _creation.asarray, (np.asarray(self),)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version not in (None, "2021.12", "2022.12", "2023.12", API_VERSION):
            raise ArgumentError(
                f"arrayjit follows version {API_VERSION} of the array API, not {api_version}"
            )
        return sys.modules["arrayjit"]

    def __dlpack_device__(self: Any, /) -> tuple[int, int]:
        return (_DLPACK_CUDA, self.device.index) if self.device.is_gpu else (_DLPACK_CPU, 0)

    def __dlpack__(
        self: Any,
        /,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        _core.require_no_derivative(self, "__dlpack__")
        if (dl_device or self.__dlpack_device__())[0] != _DLPACK_CPU or (
            self.device.is_gpu and copy is False
        ):
            raise BufferError("arrayjit exports only the CPU's memory; use to_device(cpu()) first")
        x = (
            _core.to_device(self, _core.cpu())
            if self.device.is_gpu
            else _core.copy(self)
            if copy
            else self
        )
        return _core.to_dlpack(x, max_version is not None and max_version[0] >= 1)

    def __array__(
        self: Any, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> npt.NDArray[Any]:
        _core.require_no_derivative(self, "numpy.asarray")
        if self.device.is_gpu and copy is False:
            raise ValueError("numpy.asarray: copy is False, but the elements are on a GPU")
        x = _core.to_device(self, _core.cpu()) if self.device.is_gpu else self
        if x.dtype == _dtypes.bfloat16:
            return np.asarray(
                np.from_dlpack(_core.bits_of_bfloat16(x)).view(x.dtype), dtype, copy=copy
            )
        return np.asarray(np.from_dlpack(x), dtype, copy=copy)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        """A plain call of one of NumPy's ufuncs runs ours, so that ndarray + x is an Array."""
        name = ufunc.__name__
        ours = (
            getattr(sys.modules["arrayjit"], name, None)
            if getattr(np, name, None) is ufunc
            else None
        )
        if ours and method == "__call__" and not options and all(map(_is_plain, inputs)):
            return ours(*inputs)
        written = inputs[:1] if method == "at" else options.get("out", ())
        if any(isinstance(each, _core.Array) for each in written):
            raise TypeError(f"numpy.{name} cannot write to an arrayjit array; assign its result")
        if isinstance(options.get("where"), _core.Array):
            options["where"] = np.asarray(options["where"])
        operands = [np.asarray(x) if isinstance(x, _core.Array) else x for x in inputs]
        return getattr(ufunc, method)(*operands, **options)


for _name, _member in vars(Methods).items():
    if _name not in (
        "__module__",
        "__doc__",
        "__dict__",
        "__weakref__",
        "__firstlineno__",
        "__static_attributes__",
    ):
        setattr(_core.Array, _name, _member)
