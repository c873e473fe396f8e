"""Devices, and the settings that a thread holds for a `with` block."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Literal

from . import _core
from ._core import Device
from ._types import DTypeLike

__all__ = [
    "cpu", "cuda", "default_float_scope", "device_scope", "devices", "promotion_scope",
    "synchronize",
]  # fmt: skip


def cpu() -> Device:
    """The processor that runs the program."""
    return _core.cpu()


def cuda(index: int = 0) -> Device:
    """An NVIDIA GPU."""
    return _core.cuda(index)


def devices() -> list[Device]:
    """The CPU, and then every GPU that can be used."""
    return list(_core.devices())


def synchronize() -> None:
    """Waits for all work on every GPU, and raises the first error of that work."""
    _core.synchronize()


@contextmanager
def promotion_scope(mode: Literal["numpy", "jax", "safe", "strict"]) -> Iterator[None]:
    """Sets how operands of different dtypes find a common one."""
    with closing(_core.promotion_scope(mode)):
        yield


@contextmanager
def default_float_scope(dtype: DTypeLike) -> Iterator[None]:
    """Sets the dtype of floats that nothing else gives a width."""
    with closing(_core.default_float_scope(dtype)):
        yield


@contextmanager
def device_scope(device: Device) -> Iterator[None]:
    """Runs every operation on a device, and moves its inputs there."""
    with closing(_core.device_scope(device)):
        yield
