"""Convolutions, pools and sliding windows. NumPy has only the last; the others are made of it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cases import Array, Call, Shape
from draw import ANY, REAL, Draw
from functions import cases_of
from judge import EITHER_ZERO, SUM

Numbers = Sequence[int]
Padding = str | list[list[int]]
TWINS: dict[str, Callable[..., Any]] = {}


class Slide:
    """Windows along the last axes of an array."""

    def __init__(self, taps: Numbers, stride: Numbers, padding: Padding, dilation: Numbers) -> None:
        self.taps, self.stride, self.padding, self.dilation = taps, stride, padding, dilation
        self.spans = [(count - 1) * step + 1 for count, step in zip(taps, dilation, strict=True)]

    def padded(self, x: Array, filler: Any = 0) -> Array:
        rank = len(self.taps)
        widths = [[0, 0]] * rank if isinstance(self.padding, str) else self.padding
        if self.padding == "same":
            each = zip(x.shape[-rank:], self.stride, self.spans, strict=True)
            totals = [
                max((-(-size // step) - 1) * step + span - size, 0) for size, step, span in each
            ]
            widths = [[total // 2, total - total // 2] for total in totals]
        fill = np.asarray(filler, x.dtype)
        return np.pad(x, [[0, 0]] * (x.ndim - rank) + widths, constant_values=fill)

    def windows(self, padded: Array) -> Array:
        every = sliding_window_view(padded, self.spans, tuple(range(-len(self.taps), 0)))
        steps = [slice(None, None, step) for step in (*self.stride, *self.dilation)]
        return np.asarray(every[(slice(None),) * (every.ndim - len(steps)) + tuple(steps)])


class NumPyWindows:
    """What a twin asks of a library: it works on a padded batch, with the channels first."""

    @staticmethod
    def convolve(x: Array, filters: Array, slide: Slide, groups: int) -> Array:
        windows = slide.windows(x)
        places, taps = "ij"[: len(slide.taps)], "kl"[: len(slide.taps)]
        by_group = windows.reshape(len(x), groups, filters.shape[1], *windows.shape[2:])
        own = filters.reshape(groups, len(filters) // groups, *filters.shape[1:])
        y = np.einsum(f"ngc{places}{taps},goc{taps}->ngo{places}", by_group, own)
        return np.asarray(y.reshape(len(x), len(filters), *y.shape[3:]))

    @staticmethod
    def greatest(x: Array, slide: Slide) -> Array:
        return np.asarray(slide.windows(x).max(tuple(range(-len(slide.taps), 0))))

    @staticmethod
    def total(x: Array, slide: Slide) -> Array:
        return np.asarray(slide.windows(x).sum(tuple(range(-len(slide.taps), 0))))


def _on_batch(f: Callable[[Array], Array], x: Array, rank: int, is_last: bool) -> Array:
    x = np.moveaxis(x, -1, -rank - 1) if is_last else x
    batch, image = x.shape[: -rank - 1], x.shape[-rank - 1 :]
    y = f(x.reshape(np.prod(batch, dtype=int), *image))
    y = y.reshape(*batch, *y.shape[1:])
    return np.moveaxis(y, -rank - 1, -1) if is_last else y


def _widened(x: Array) -> Array:
    return x.astype(np.float32) if x.dtype == np.float16 else x


def _convolution(library: Any, x: Array, filters: Array, *options: Any) -> Array:
    stride, padding, dilation, groups, is_last = options
    dtype = np.result_type(x, filters)
    if dtype.kind == "b":
        raise TypeError("bools are not convolved")
    x, filters = (_widened(a.astype(dtype)) for a in (x, filters))
    filters = np.moveaxis(filters, (-1, -2), (0, 1)) if is_last else filters
    slide = Slide(filters.shape[2:], stride, padding, dilation)

    def convolve(batch: Array) -> Array:
        if batch.shape[1] != filters.shape[1] * groups:
            raise ValueError("the channels differ")
        return np.asarray(library.convolve(slide.padded(batch), filters, slide, groups))

    return _on_batch(convolve, x, len(stride), is_last).astype(dtype)


def _max_pool(library: Any, x: Array, window: Numbers, *options: Any) -> Array:
    slide = Slide(window, *options[:3])
    lowest = {"f": -np.inf, "b": False}.get(x.dtype.kind)
    filler = np.iinfo(x.dtype).min if lowest is None else lowest
    return _on_batch(
        lambda a: library.greatest(slide.padded(a, filler), slide), x, len(window), options[-1]
    )


def _avg_pool(library: Any, x: Array, window: Numbers, *options: Any) -> Array:
    slide = Slide(window, *options[:3])
    dtype = np.result_type(x, 1.0)

    def mean(batch: Array) -> Array:
        counts = library.total(slide.padded(np.ones_like(batch), options[-2]), slide)
        return np.asarray(library.total(slide.padded(batch), slide) / counts)

    return _on_batch(mean, _widened(x.astype(dtype)), len(window), options[-1]).astype(dtype)


def _image(draw: Draw, rank: int, channels: int, is_last: bool) -> Shape:
    batch = draw.pick((), (1,), (2,), (3,), (0,), (2, 2))
    spatial = tuple(draw.pick(draw.randint(1, 6), draw.randint(5, 13)) for _ in range(rank))
    return (*batch, *spatial, channels) if is_last else (*batch, channels, *spatial)


def _sliding(draw: Draw, rank: int) -> tuple[list[int], Padding, list[int]]:
    stride, dilation = ([draw.pick(1, 1, 2, 3) for _ in range(rank)] for _ in "sd")
    widths = [[draw.randint(0, 2), draw.randint(0, 2)] for _ in range(rank)]
    return stride, draw.pick("same", "valid", widths, widths), dilation


def _convolution_call(rank: int, draw: Draw) -> Call:
    groups, is_last = draw.pick(1, 1, 1, 2, 3), draw.chance(0.5)
    inputs, outputs = draw.pick(1, 1, 2, 3, 5), groups * draw.pick(1, 2, 3, 9, 17)
    taps = [draw.randint(1, 3) for _ in range(rank)]
    x = draw.array(_image(draw, rank, inputs * groups + draw.chance(0.03), is_last), finite=True)
    shape = (*taps, inputs, outputs) if is_last else (outputs, inputs, *taps)
    filters = draw.array(shape, draw.like(x), finite=True)
    return Call(x, filters, *_sliding(draw, rank), groups, is_last)


def _pool_call(rank: int, kinds: str, draw: Draw) -> Call:
    is_last = draw.chance(0.5)
    x = draw.array(_image(draw, rank, draw.pick(1, 3, 18), is_last), kinds, finite=kinds == ANY)
    window = [draw.randint(1, 3) for _ in range(rank)]
    stride, padding, dilation = _sliding(draw, rank)
    if draw.chance(0.4):
        stride, dilation = window, [1] * rank
    return Call(x, window, stride, padding, dilation, draw.chance(0.5), is_last)


for _rank in (1, 2):
    for _name, _twin, _tolerance, _drawer in (
        (f"conv{_rank}d", _convolution, SUM, partial(_convolution_call, _rank)),
        (f"max_pool{_rank}d", _max_pool, EITHER_ZERO, partial(_pool_call, _rank, REAL)),
        (f"avg_pool{_rank}d", _avg_pool, SUM, partial(_pool_call, _rank, ANY)),
    ):
        TWINS[_name] = _twin
        cases_of(_name, _tolerance, twin=partial(_twin, NumPyWindows))(_drawer)


@cases_of("sliding_window_view", twin=sliding_window_view)
def windows(draw: Draw) -> Call:
    x = draw.array(draw.shape(1, 3))
    if draw.chance(0.3):
        return Call(x, draw.spoil(tuple(draw.randint(0, size) for size in x.shape)))
    axes = tuple(draw.position(x.ndim) for _ in range(draw.randint(1, 2)))
    return Call(x, tuple(draw.randint(1, 3) for _ in axes), axes)
