"""Names for the types of arguments."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from ._core import Array, Dim

ArrayLike: TypeAlias = Array | Dim | npt.ArrayLike | Sequence[Any]
DType: TypeAlias = np.dtype[Any]
DTypeLike: TypeAlias = npt.DTypeLike
Size: TypeAlias = int | Dim
Shape: TypeAlias = Size | Sequence[Size]
Axes: TypeAlias = int | Sequence[int] | None
Tree: TypeAlias = Any
