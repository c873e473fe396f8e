"""Products of vectors, matrices and tensors."""

from collections.abc import Sequence

from . import _core
from ._core import Array
from ._types import ArrayLike, Axes, DTypeLike

__all__ = [
    "cross", "dot", "einsum", "kron", "matmul", "outer", "tensordot", "trace", "vecdot",
]  # fmt: skip


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """x1 @ x2."""
    return _core.matmul(x1, x2)


def dot(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Sums products over the last axis of x1 and the last but one of x2."""
    return _core.dot(x1, x2)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The sum of conj(x1) * x2 along one axis."""
    return _core.vecdot(x1, x2, axis)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The matrix of each element of x1 times each element of x2."""
    return _core.outer(x1, x2)


def kron(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """The Kronecker product."""
    return _core.kron(x1, x2)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Array:
    """The cross product of the 3-vectors along an axis."""
    return _core.cross(x1, x2, axis)


def tensordot(x1: ArrayLike, x2: ArrayLike, /, axes: int | Sequence[Axes] = 2) -> Array:
    """Sums products over so many adjoining axes, or over a pair of lists of axes."""
    if isinstance(axes, Sequence):
        return _core.tensordot_over(x1, x2, *axes)
    return _core.tensordot(x1, x2, axes)


def einsum(subscripts: str, /, *operands: ArrayLike) -> Array:
    """Sums products as subscripts such as "ij,kj->ik" say."""
    return _core.einsum(subscripts, operands)


def trace(
    x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DTypeLike | None = None
) -> Array:
    """The sum of a diagonal."""
    return _core.trace(x, offset, axis1, axis2, dtype)
