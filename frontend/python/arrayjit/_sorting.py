"""Sorting, searching and sets. NaNs come last, and every sort is stable."""

from typing import Literal, NamedTuple

from . import _core
from ._core import Array
from ._types import ArrayLike, Size

__all__ = [
    "argsort", "isin", "nonzero", "searchsorted", "sort", "top_k", "unique", "unique_all",
    "unique_counts", "unique_inverse", "unique_values",
]  # fmt: skip


class TopK(NamedTuple):
    values: Array
    indices: Array


class UniqueCounts(NamedTuple):
    values: Array
    counts: Array


class UniqueInverse(NamedTuple):
    values: Array
    inverse_indices: Array


class UniqueAll(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


def sort(
    x: ArrayLike, /, axis: int | None = -1, *, descending: bool = False, stable: bool = True
) -> Array:
    """The elements in order along an axis."""
    return _core.sort(x, axis, descending)


def argsort(
    x: ArrayLike, /, axis: int | None = -1, *, descending: bool = False, stable: bool = True
) -> Array:
    """The positions that sort takes its elements from."""
    return _core.argsort(x, axis, descending)


def top_k(x: ArrayLike, k: Size, /, axis: int = -1) -> TopK:
    """The k greatest elements along an axis, and their positions."""
    return TopK(*_core.top_k(x, k, axis))


def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Array:
    """Where the elements of x2 would go in the sorted vector x1."""
    return _core.searchsorted(x1, x2, side, sorter)


def isin(x1: ArrayLike, x2: ArrayLike, /) -> Array:
    """Whether each element of x1 is in x2."""
    return _core.isin(x1, x2)


def nonzero(x: ArrayLike, /) -> tuple[Array, ...]:
    """For each axis, the indices of the elements that are not zero."""
    return _core.nonzero(x)


def unique(x: ArrayLike, /) -> Array:
    """The distinct elements in order, with one NaN for all."""
    return _core.unique(x)


def unique_values(x: ArrayLike, /) -> Array:
    """The distinct elements in order, with every NaN distinct."""
    return _core.unique_values(x)


def unique_counts(x: ArrayLike, /) -> UniqueCounts:
    """unique_values, and how often each occurs."""
    return UniqueCounts(*_core.unique_counts(x))


def unique_inverse(x: ArrayLike, /) -> UniqueInverse:
    """unique_values, and the positions among them that rebuild x."""
    return UniqueInverse(*_core.unique_inverse(x))


def unique_all(x: ArrayLike, /) -> UniqueAll:
    """All of those, and where each value first occurs."""
    return UniqueAll(*_core.unique_all(x))
