"""Random dtypes, shapes, axes, numbers and arrays, with the awkward ones made likely."""

import math
import random
from typing import Any

import numpy as np

from cases import Array, Call, Number, Operand, Shape, Weak

DType = np.dtype[Any]

# Kinds of dtype, by NumPy's letters. One is picked first, so a repeated letter is likelier.
ANY = "biiuffffc"
REAL = "biiuffff"
INTEGER = "iiu"
INEXACT = "fffc"

DTYPES = {
    "b": ["bool"],
    "i": ["int8", "int16", "int32", "int64"],
    "u": ["uint8", "uint16", "uint32", "uint64"],
    "f": ["float16", "float32", "float64"],
    "c": ["complex64", "complex128"],
}
SPECIAL_FLOATS = [0.0, -0.0, math.inf, -math.inf, math.nan]
EDGE_INTEGERS = [127, 128, -128, -129, 255, 256, 2**15, 2**16, 2**31, -(2**31) - 1, 2**32]
EDGE_INTEGERS += [2**63 - 1, -(2**63)]


class Draw(random.Random):
    """A source of arguments. Most are valid, and a few of each sort are not.

    Values are moderate, so that the order of a sum decides nothing but its rounding, unless they
    are asked to be `wild`: then they reach the ends of their dtype.
    """

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *options: Any) -> Any:
        return self.choice(options)

    def dtype(self, kinds: str = ANY) -> DType:
        return np.dtype(self.choice(DTYPES[self.choice(kinds)]))

    def mostly(self, kinds: str) -> str:
        """The kinds that a function takes, or now and then any."""
        return ANY if self.chance(0.1) else kinds

    def size(self) -> int:
        return self.choices([0, 1, 2, 3, 4, 5], [1, 4, 6, 6, 3, 2])[0]

    def shape(self, least_rank: int = 0, most_rank: int = 4) -> Shape:
        ranks = range(least_rank, most_rank + 1)
        rank = self.choices(ranks, [(1, 4, 4, 3, 1)[rank] for rank in ranks])[0]
        sizes = [self.size() for _ in range(rank)]
        if 0 < rank < 4 and self.chance(0.25):  # long enough for a vector loop and its tail
            sizes[self.randrange(rank)] = self.randint(7, 70 // rank)
        return tuple(sizes)

    def spoil(self, shape: Shape, probability: float = 0.05) -> Shape:
        """The shape, or rarely one with a size or an axis too many."""
        if not self.chance(probability):
            return shape
        at = self.randint(0, len(shape))
        return (*shape[:at], self.size(), *shape[at + self.randint(0, 1) :])

    def broadcastable(self, shape: Shape) -> Shape:
        """A shape that nearly always broadcasts to the one given."""
        if self.chance(0.5):
            kept = shape[self.randint(0, len(shape)) :] if self.chance(0.5) else shape
            shape = tuple(1 if self.chance(0.3) else size for size in kept)
        return self.spoil(shape)

    def position(self, size: int, wrong: float = 0.05) -> int:
        """A position among `size`, counted from either end. It serves for axes too."""
        if size == 0 or self.chance(wrong):
            return self.choice([size, -size - 1, size + 3])
        return self.randrange(-size, size)

    def positions(self, shape: Shape, size: int, wrong: float = 0.05) -> Array:
        dtype = self.dtype(INTEGER) if self.chance(0.4) else np.dtype("int64")
        values = [self.position(size, 0) for _ in range(math.prod(shape))]
        if values and self.chance(wrong):
            values[self.randrange(len(values))] = self.position(size, 1)
        if dtype.kind == "u":
            values = [value + size if -size <= value < 0 else abs(value) for value in values]
        return np.array(values, np.int64).astype(dtype).reshape(shape)

    def axis_or_none(self, rank: int) -> int | None:
        return None if self.chance(0.25) else self.position(rank)

    def some_axes(self, rank: int, count: int | None = None) -> tuple[int, ...]:
        chosen = self.sample(range(rank), self.randint(0, rank) if count is None else count)
        if self.chance(0.05):
            chosen.append(self.position(rank, 0.5))
        return tuple(axis - rank if axis >= 0 and self.chance(0.4) else axis for axis in chosen)

    def axes(self, rank: int) -> int | tuple[int, ...] | None:
        return self.some_axes(rank) if self.chance(0.35) else self.axis_or_none(rank)

    def _real(self, dtype: DType, special: float, wild: bool) -> float:
        if self.chance(special):
            return self.choice(SPECIAL_FLOATS)
        if wild and self.chance(0.3):
            info = np.finfo(dtype)
            exponent = self.uniform(info.minexp - info.nmant, info.maxexp - 0.01)
            edges = float(info.max), float(info.smallest_normal), float(info.smallest_subnormal)
            return float(self.pick(-1, 1) * self.pick(self.choice(edges), 2.0**exponent))
        if self.chance(0.3):  # ties, halves and whole numbers
            return self.randint(-6, 6) / 2
        return self.gauss(0, self.pick(1, 1, 30 if wild else 3))

    def _element(self, dtype: DType, special: float, wild: bool) -> Number:
        if dtype.kind == "b":
            return self.chance(0.5)
        if dtype.kind == "f":
            return self._real(dtype, special, wild)
        if dtype.kind == "c":
            return complex(self._real(dtype, special, wild), self._real(dtype, special, wild))
        info = np.iinfo(dtype)
        if wild and self.chance(0.3):
            anywhere = self.randint(info.min, info.max)
            return self.choice([info.min, info.max, anywhere, self.randint(0, 70)])
        return self.randint(max(info.min, -6), 9)

    def array(
        self,
        shape: Shape | None = None,
        kinds: str | DType = ANY,
        *,
        wild: bool = False,
        finite: bool = False,
    ) -> Array:
        shape = self.shape() if shape is None else shape
        dtype = self.dtype(kinds) if isinstance(kinds, str) else kinds
        special = 0 if finite else self.pick(0, 0, 0.05, 0.3)
        values = [self._element(dtype, special, wild) for _ in range(math.prod(shape))]
        return np.array(values, dtype).reshape(shape)

    def number(self, kinds: str = ANY, *, wild: bool = False) -> Weak:
        kind = self.choice(kinds)
        if kind in "iu" and wild and self.chance(0.3):
            return Weak(self.choice(EDGE_INTEGERS))
        widest = np.dtype(DTYPES["i" if kind == "u" else kind][-1])
        return Weak(self._element(widest, 0.15, wild))

    def operand(self, shape: Shape, kinds: str | DType = ANY, *, wild: bool = False) -> Operand:
        """A number, or an array that nearly always broadcasts to the shape."""
        if self.chance(0.25):
            return self.number(kinds if isinstance(kinds, str) else kinds.kind, wild=wild)
        return self.array(self.broadcastable(shape), kinds, wild=wild)

    def like(self, x: Array, kinds: str = ANY) -> str | DType:
        """The dtype of `x` half the time, and otherwise the kinds."""
        return x.dtype if self.chance(0.5) else kinds

    def operands(self, count: int, kinds: str = ANY, *, wild: bool = False) -> list[Operand]:
        """Operands that nearly always broadcast together. One at least is an array."""
        shape = self.shape()
        first = self.array(self.broadcastable(shape), kinds, wild=wild)
        rest = [self.operand(shape, self.like(first, kinds), wild=wild) for _ in range(count - 1)]
        return self.sample([first, *rest], count)

    def call(self, *required: Any, **optional: Any) -> Call:
        """A call that may leave some of the last arguments to their defaults."""
        given = self.randint(0, len(optional)) if self.chance(0.5) else len(optional)
        return Call(*required, **dict(list(optional.items())[:given]))
