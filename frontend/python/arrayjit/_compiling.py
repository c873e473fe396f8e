"""Compiling functions, just in time or ahead of it."""

import inspect
import os
from collections.abc import Callable, Sequence
from functools import partial, update_wrapper
from typing import Any, NamedTuple, ParamSpec, TypeVar, overload

from . import _core
from ._core import Array, spec, target
from ._errors import ArgumentError
from ._trees import leaves_of, with_leaves
from ._types import Tree

__all__ = [
    "aot_library", "counters", "function",
]  # fmt: skip

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _static_arguments(
    f: Callable[..., Any], positions: int | Sequence[int], names: str | Sequence[str]
) -> tuple[list[int], list[str]]:
    """Each by position and by name, since a call may pass it either way."""
    positions = [positions] if isinstance(positions, int) else list(positions)
    names = [names] if isinstance(names, str) else list(names)
    if not positions and not names:
        return positions, names
    parameters = inspect.signature(f).parameters
    kinds = {parameter.kind for parameter in parameters.values()}
    ordered = [name for name, each in parameters.items() if each.kind < each.VAR_POSITIONAL]
    for position in positions:
        if position < 0 or (
            position >= len(ordered) and inspect.Parameter.VAR_POSITIONAL not in kinds
        ):
            raise ArgumentError(
                f"function: static_argnums has {position}, which is no position of an argument"
            )
    for name in names:
        if name not in parameters and inspect.Parameter.VAR_KEYWORD not in kinds:
            raise ArgumentError(f"function: static_argnames has {name!r}, which is no parameter")
    both = [(i, name) for i, name in enumerate(ordered) if i in positions or name in names]
    return positions + [i for i, _ in both], names + [name for _, name in both]


@overload
def function(
    f: Callable[_P, _R],
    /,
    *,
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    signature: Sequence[spec | None] | None = None,
) -> "_core.Function[_R]": ...
@overload
def function(
    *,
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    signature: Sequence[spec | None] | None = None,
) -> Callable[[Callable[_P, _R]], "_core.Function[_R]"]: ...
def function(
    f: Callable[..., Any] | None = None,
    /,
    *,
    static_argnums: int | Sequence[int] = (),
    static_argnames: str | Sequence[str] = (),
    signature: Sequence[spec | None] | None = None,
) -> Any:
    """f, traced and compiled once for each signature. It is also a decorator, bare or with options.

    Arrays and numbers are traced, except in static arguments, which key the cache by value. A
    signature has a spec for each array, or None for a whole argument; a size that it names may
    vary with no new compilation.
    """
    if f is None:
        return partial(
            function,
            static_argnums=static_argnums,
            static_argnames=static_argnames,
            signature=signature,
        )
    if not callable(f):
        raise TypeError(f"function: a {type(f).__name__} is not callable")
    return update_wrapper(
        _core.Function(*_static_arguments(f, static_argnums, static_argnames), signature), f
    )


class Counters(NamedTuple):
    traces: int
    compilations: int
    disk_hits: int


def counters() -> Counters:
    """How much work the compiler has done in this process."""
    return Counters(*_core.counters())


class aot_library:
    """Compiles functions into a C header and a static library."""

    def __init__(self, name: str, target: target | None = None) -> None:
        self._library = _core.Library(name) if target is None else _core.Library(name, target)

    def add(
        self,
        name: str,
        f: Callable[..., Tree],
        *args: Tree,
        inputs: Sequence[str] | None = None,
        outputs: Sequence[str] | None = None,
        summary: str = "",
    ) -> None:
        """Traces f now. Each argument is a tree of specs or example arrays, or is compiled in.

        inputs names the arguments that hold arrays, and outputs the result or its entries.
        """
        traced = [
            i
            for i, each in enumerate(args)
            if not isinstance(each, int | float | complex) and _core.paths(each, "")
        ]
        trees = [args[i] for i in traced]
        specs = [
            x if isinstance(x, spec) else spec(_core.alias(x).dtype, _core.alias(x).shape)
            for x in leaves_of("aot_library", trees)
        ]

        def body(leaves: Sequence[Array]) -> list[tuple[list[Any], Sequence[str]]]:
            given = dict(zip(traced, with_leaves(trees, leaves), strict=True))
            result = f(*(given.get(i, each) for i, each in enumerate(args)))
            entries = result if type(result) is tuple else (result,)
            return [(leaves_of("aot_library", each), _core.paths(each, "")) for each in entries]

        added = self._library.add(name, specs, [_core.paths(each, "") for each in trees], body)
        added.summary(summary)
        if inputs is not None:
            added.inputs(inputs)
        if outputs is not None:
            added.outputs(outputs)

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Compiles the functions, and writes NAME.h and libNAME.a into a folder."""
        self._library.write(folder)
