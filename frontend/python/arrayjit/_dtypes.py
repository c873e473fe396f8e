"""The dtypes, which are NumPy's own objects, and questions about them."""

import builtins
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._core import Device
from ._types import ArrayLike, DType, DTypeLike

__all__ = [
    "bfloat16", "bool", "can_cast", "complex128", "complex64", "finfo", "float16", "float32",
    "float64", "iinfo", "int16", "int32", "int64", "int8", "isdtype", "result_type", "uint16",
    "uint32", "uint64", "uint8",
]  # fmt: skip

bool: DType = np.dtype("bool")
int8: DType = np.dtype("int8")
int16: DType = np.dtype("int16")
int32: DType = np.dtype("int32")
int64: DType = np.dtype("int64")
uint8: DType = np.dtype("uint8")
uint16: DType = np.dtype("uint16")
uint32: DType = np.dtype("uint32")
uint64: DType = np.dtype("uint64")
float16: DType = np.dtype("float16")
bfloat16: DType = np.dtype("bfloat16")
float32: DType = np.dtype("float32")
float64: DType = np.dtype("float64")
complex64: DType = np.dtype("complex64")
complex128: DType = np.dtype("complex128")

_STANDARD = (
    bool,
    int8,
    int16,
    int32,
    int64,
    uint8,
    uint16,
    uint32,
    uint64,
    float32,
    float64,
    complex64,
    complex128,
)


class FloatInfo(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    dtype: DType


class IntegerInfo(NamedTuple):
    bits: int
    max: int
    min: int
    dtype: DType


def finfo(type: DTypeLike | ArrayLike, /) -> FloatInfo:
    """The limits of a floating-point dtype, or of the parts of a complex one."""
    return FloatInfo(*_core.finfo(type))


def iinfo(type: DTypeLike | ArrayLike, /) -> IntegerInfo:
    """The limits of an integer dtype."""
    return IntegerInfo(*_core.iinfo(type))


def result_type(*arrays_and_dtypes: DTypeLike | ArrayLike) -> DType:
    """The dtype that these promote to."""
    return _core.result_type(arrays_and_dtypes)


def can_cast(
    from_: DTypeLike | ArrayLike, to: DTypeLike, /, casting: str = "safe"
) -> builtins.bool:
    """Whether NumPy's rule allows the conversion."""
    return _core.can_cast(from_, to, casting)


def isdtype(dtype: DType, kind: DType | str | tuple[DType | str, ...]) -> builtins.bool:
    """Whether a dtype is this one or of this kind, or matches one of several."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    return _core.isdtype(dtype, kind) if isinstance(kind, str) else dtype == kind


class __array_namespace_info__:
    """What the array API standard lets a program ask about a namespace."""

    def capabilities(self) -> dict[str, Any]:
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": _core.max_rank,
        }

    def default_device(self) -> Device:
        return _core.zeros((), bool).device

    def devices(self) -> list[Device]:
        return list(_core.devices())

    def default_dtypes(self, *, device: Device | None = None) -> dict[str, DType]:
        real = _core.default_float()
        return {
            "real floating": real,
            "complex floating": result_type(real, 1j),
            "integral": int64,
            "indexing": int64,
        }

    def dtypes(
        self, *, device: Device | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        return {each.name: each for each in _STANDARD if kind is None or isdtype(each, kind)}
