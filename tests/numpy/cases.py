"""A call with its arguments, how it is to be run, and what came of it."""

import enum
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Number = bool | int | float | complex
Shape = tuple[int, ...]


@dataclass(frozen=True)
class Weak:
    """A Python number in an array's place. The driver passes a C++ number."""

    value: Number


@dataclass(frozen=True)
class Known:
    """An array that decides the result's shape. Only the dynamic way traces it."""

    value: Array


Operand = Array | Weak


def map_leaves(f: Callable[[Any], Any], tree: Any) -> Any:
    if isinstance(tree, list | tuple):
        return type(tree)(map_leaves(f, entry) for entry in tree)
    return f(tree)


class Call:
    """Arguments in the C++ function's order. NumPy gets the named ones by name."""

    def __init__(self, *positional: Any, **named: Any) -> None:
        self.positional = positional
        self.named = named

    def arguments(self) -> list[Any]:
        return [*self.positional, *self.named.values()]

    def leaves(self) -> list[Any]:
        found: list[Any] = []
        map_leaves(found.append, self.arguments())
        return found

    def arrays(self) -> list[Array]:
        return [leaf for leaf in self.plain().leaves() if isinstance(leaf, np.ndarray)]

    def map(self, f: Callable[[Any], Any]) -> "Call":
        named = {name: map_leaves(f, value) for name, value in self.named.items()}
        return Call(*map_leaves(f, self.positional), **named)

    def plain(self) -> "Call":
        """The call as NumPy takes it, with arrays of its own to write to."""
        bare = self.map(lambda leaf: leaf.value if isinstance(leaf, Weak | Known) else leaf)
        return bare.map(lambda leaf: leaf.copy() if isinstance(leaf, np.ndarray) else leaf)

    def apply(self, f: Callable[..., Any]) -> Any:
        plain = self.plain()
        return f(*plain.positional, **plain.named)

    def __str__(self) -> str:
        plain = self.plain().map(_Shown)
        named = [f"{name}={value!r}" for name, value in plain.named.items()]
        return ", ".join([*map(repr, plain.positional), *named])


@dataclass(frozen=True)
class _Shown:
    value: Any

    def __repr__(self) -> str:
        if isinstance(self.value, np.ndarray):
            return show(self.value)
        return str(self.value) if isinstance(self.value, np.dtype) else repr(self.value)


def show(x: Array) -> str:
    text = np.array2string(x, separator=", ", threshold=40, floatmode="unique")
    return f"{x.dtype}{list(x.shape)} {' '.join(text.split())}"


class Way(enum.Enum):
    EAGER = "eager"
    COMPILED = "compiled"
    MAPPED = "mapped"  # compiled under vmap, over two copies of each array
    DYNAMIC = "dynamic"  # compiled with named sizes


@dataclass(frozen=True)
class Naming:
    """Which sizes the dynamic way makes symbolic, beyond the axes whose size is not 1."""

    seed: int  # of which equal sizes share a name, and of which few stay numbers
    ones: bool
    counts: bool  # shapes and counts that are passed as numbers


@dataclass(frozen=True)
class Case:
    name: str
    call: Call
    way: Way
    boxed: bool  # numbers are held in `jit::array`s, and so are traced when arrays are
    naming: Naming


@dataclass(frozen=True)
class Refusal:
    """An error that blames the arguments."""

    kind: str
    message: str


@dataclass(frozen=True)
class Failure:
    """A crash, a hang or a faulty error, which is wrong whatever NumPy does with the call."""

    cause: str


Outcome = list[Array] | Refusal | Failure


def describe(outcome: Outcome) -> str:
    if isinstance(outcome, Refusal):
        return f"{outcome.kind}: {outcome.message}"
    if isinstance(outcome, Failure):
        return outcome.cause
    return "; ".join(map(show, outcome))
