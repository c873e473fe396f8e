"""PyTorch in NumPy's place, for linear algebra, convolutions and pools.

NumPy still says which calls are refused. It also answers those on empty arrays, and those that stay
in integers, since PyTorch takes fewer of them.
"""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from cases import Array, Call
from families import linalg, windows
from families.windows import Slide
from functions import FUNCTIONS
from judge import Twin


def _tensor(x: Any) -> Any:
    if not isinstance(x, np.ndarray):
        return x
    return torch.tensor(np.ascontiguousarray(x, np.float64 if x.dtype.kind in "biu" else x.dtype))


def _arrays(result: Any) -> Any:
    return tuple(map(_arrays, result)) if isinstance(result, tuple) else result.numpy(force=True)


class TorchLinalg:
    def __getattr__(self, name: str) -> Callable[..., Any]:
        f = getattr(torch.linalg, name)
        return lambda *given, **named: _arrays(f(*map(_tensor, given), **named))

    def solve(self, a: Array, b: Array) -> Any:
        """PyTorch would take some matrices for a batch of vectors."""
        sides = b[:, None] if b.ndim == 1 else b
        batch = np.broadcast_shapes(a.shape[:-2], sides.shape[:-2])
        x = self.__getattr__("solve")(a, np.broadcast_to(sides, (*batch, *sides.shape[-2:])))
        return x[..., 0] if b.ndim == 1 else x

    def lstsq(self, a: Array, b: Array, rtol: float | None) -> Any:
        return self.__getattr__("lstsq")(a, b, rtol, driver="gelsd")


class TorchWindows:
    @staticmethod
    def convolve(x: Array, filters: Array, slide: Slide, groups: int) -> Any:
        f = getattr(functional, f"conv{len(slide.taps)}d")
        return _arrays(
            f(_tensor(x), _tensor(filters), None, slide.stride, 0, slide.dilation, groups)
        )

    @staticmethod
    def greatest(x: Array, slide: Slide) -> Any:
        f = getattr(functional, f"max_pool{len(slide.taps)}d")
        return _arrays(f(_tensor(x), slide.taps, slide.stride, 0, slide.dilation))

    @staticmethod
    def total(x: Array, slide: Slide) -> Any:
        if max(slide.dilation) > 1 or x.dtype.kind == "c":  # which its pools lack
            ones = np.ones((x.shape[1], 1, *slide.taps), x.dtype)
            return TorchWindows.convolve(x, ones, slide, x.shape[1])
        f = getattr(functional, f"avg_pool{len(slide.taps)}d")
        return _arrays(f(_tensor(x), slide.taps, slide.stride) * int(np.prod(slide.taps)))


def _answer(numpy_twin: Twin, torch_twin: Twin, *arguments: Any) -> Any:
    expected = numpy_twin(*arguments)
    given = Call(*arguments).arrays()
    is_exact = not isinstance(expected, tuple | list) and expected.dtype.kind in "biu"
    if any(x.size == 0 for x in given) or (is_exact and given[0].dtype.kind in "biu"):
        return expected
    return torch_twin(*arguments)


def use_torch() -> list[str]:
    """Changes the twins that PyTorch has, and gives their names."""
    for twins, library in ((linalg.TWINS, TorchLinalg()), (windows.TWINS, TorchWindows)):
        for name, twin in twins.items():
            both = partial(_answer, FUNCTIONS[name].twin, partial(twin, library))
            FUNCTIONS[name] = dataclasses.replace(FUNCTIONS[name], twin=both)
    return [*linalg.TWINS, *windows.TWINS]
