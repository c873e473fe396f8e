"""The library's errors. Each is also what NumPy or Python raises for such a mistake."""

import numpy as np

__all__ = [
    "ArgumentError", "AxisError", "DTypeError", "DeviceError", "Error", "FileError",
    "IndexingError", "InternalError", "LimitError", "LinAlgError", "NaNError", "ShapeError",
    "TraceError",
]  # fmt: skip


class Error(Exception):
    """The base of everything that arrayjit raises."""


class ArgumentError(Error, ValueError):
    """An argument that makes no sense."""


class ShapeError(Error, ValueError):
    """Shapes, or trees, that do not fit together."""


class AxisError(ShapeError, np.exceptions.AxisError):
    """An axis that an array does not have."""


class DTypeError(Error, TypeError):
    """A dtype, or a kind of object, that an operation does not accept."""


class IndexingError(Error, IndexError):
    """An index out of range, or a malformed index expression."""


class TraceError(Error, TypeError):
    """A traced value used where only a concrete one will do, or after its trace ended."""


class DeviceError(Error, RuntimeError):
    """A device, a target or a numerical library that cannot be used."""


class FileError(Error, OSError):
    """A file that cannot be read or written."""


class LimitError(Error, MemoryError):
    """More memory, elements or axes than there is room for."""


class NaNError(Error, FloatingPointError):
    """A NaN, made while JIT_CHECK_NANS is 1."""


class LinAlgError(Error, np.linalg.LinAlgError):
    """A matrix that is singular, or not positive definite."""


class InternalError(Error, RuntimeError):
    """A fault in arrayjit itself."""
