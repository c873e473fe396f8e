"""Convolution and pooling, as neural networks have them."""

from collections.abc import Sequence
from typing import TypeAlias

from . import _core
from ._core import Array
from ._types import ArrayLike

__all__ = [
    "avg_pool1d", "avg_pool2d", "conv1d", "conv2d", "max_pool1d", "max_pool2d",
]  # fmt: skip

_PerAxis: TypeAlias = int | Sequence[int]
_Padding: TypeAlias = str | int | Sequence[int | tuple[int, int]]


def conv1d(
    x: ArrayLike,
    filters: ArrayLike,
    /,
    *,
    stride: _PerAxis = 1,
    padding: _Padding = 0,
    dilation: _PerAxis = 1,
    groups: int = 1,
    channels_last: bool = False,
) -> Array:
    """Slides filters [out, in / groups, width] along x [batch, in, width]."""
    return _core.conv1d(x, filters, stride, padding, dilation, groups, channels_last)


def conv2d(
    x: ArrayLike,
    filters: ArrayLike,
    /,
    *,
    stride: _PerAxis = 1,
    padding: _Padding = 0,
    dilation: _PerAxis = 1,
    groups: int = 1,
    channels_last: bool = False,
) -> Array:
    """Slides filters [out, in / groups, height, width] along x [batch, in, height, width]."""
    return _core.conv2d(x, filters, stride, padding, dilation, groups, channels_last)


def max_pool1d(
    x: ArrayLike,
    /,
    window: _PerAxis,
    *,
    stride: _PerAxis | None = None,
    padding: _Padding = 0,
    dilation: _PerAxis = 1,
    channels_last: bool = False,
) -> Array:
    """The greatest element of each window."""
    return _core.max_pool1d(x, window, stride, padding, dilation, True, channels_last)


def max_pool2d(
    x: ArrayLike,
    /,
    window: _PerAxis,
    *,
    stride: _PerAxis | None = None,
    padding: _Padding = 0,
    dilation: _PerAxis = 1,
    channels_last: bool = False,
) -> Array:
    """The greatest element of each window."""
    return _core.max_pool2d(x, window, stride, padding, dilation, True, channels_last)


def avg_pool1d(
    x: ArrayLike,
    /,
    window: _PerAxis,
    *,
    stride: _PerAxis | None = None,
    padding: _Padding = 0,
    dilation: _PerAxis = 1,
    count_padding: bool = True,
    channels_last: bool = False,
) -> Array:
    """The mean of each window."""
    return _core.avg_pool1d(x, window, stride, padding, dilation, count_padding, channels_last)


def avg_pool2d(
    x: ArrayLike,
    /,
    window: _PerAxis,
    *,
    stride: _PerAxis | None = None,
    padding: _Padding = 0,
    dilation: _PerAxis = 1,
    count_padding: bool = True,
    channels_last: bool = False,
) -> Array:
    """The mean of each window."""
    return _core.avg_pool2d(x, window, stride, padding, dilation, count_padding, channels_last)
