"""Trees: tuples, named tuples, lists and dicts, whose leaves are arrays and numbers."""

import enum
import inspect
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._core import Array
from ._errors import ShapeError
from ._types import Tree


def is_static(value: object) -> bool:
    """Whether a value that is no array may be carried along in a tree, and key a cache."""
    kinds = (bytes, type, enum.Enum, np.dtype, np.ufunc, _core.Device, _core.Function, partial)
    return isinstance(value, kinds) or inspect.isfunction(value) or inspect.isbuiltin(value)


def leaves_of(op: str, tree: Tree) -> list[Any]:
    found: list[Any] = []
    _core.map_leaves(op, tree, found.append)
    return found


def with_leaves(tree: Tree, others: Iterable[Any]) -> Tree:
    """A tree like this one. It takes from an iterator only the leaves that it needs."""
    following = iter(others)
    return _core.map_leaves("tree", tree, lambda _: next(following))


def leaves_like(op: str, like: Tree, tree: Tree, path: str) -> list[Any]:
    """The leaves of a tree that must have the structure of another, in that one's order."""
    if _core.is_leaf(like) and _core.is_leaf(tree):
        return [tree]
    names: Iterable[Any] | None = None
    if type(like) is type(tree):
        if isinstance(like, dict):
            names = like if like.keys() == tree.keys() else None
        elif isinstance(like, list | tuple):
            names = range(len(like)) if len(like) == len(tree) else None
        elif like == tree:
            names = ()
    if names is None:
        raise ShapeError(f"{op}: {path} should be {_outline(like)}, but is {_outline(tree)}")
    return [x for name in names for x in leaves_like(op, like[name], tree[name], f"{path}.{name}")]


def _outline(node: Tree) -> str:
    if _core.is_leaf(node):
        return "an array"
    if isinstance(node, dict):
        return f"a dict with the keys {list(node)}"
    if isinstance(node, list | tuple):
        return f"a {type(node).__name__} of {len(node)}"
    return repr(node)


class Flat(NamedTuple):
    """A function from leaves to leaves, as the library's transforms take it."""

    inputs: Sequence[Any]
    body: Callable[[Sequence[Array]], Sequence[Any]]
    paths: Callable[[], Sequence[str]]
    result_paths: Callable[[], Sequence[str]] = tuple


def tree_leaves(tree: Tree) -> list[Any]:
    """A tree's arrays and numbers, in order."""
    return leaves_of("tree_leaves", tree)


def tree_map(f: Callable[..., Any], tree: Tree, *rest: Tree) -> Tree:
    """A tree like the first, whose every leaf is f of the trees' leaves in that place."""
    others = [leaves_like("tree_map", tree, each, f"tree {i}") for i, each in enumerate(rest, 1)]
    return with_leaves(
        tree, [f(*row) for row in zip(leaves_of("tree_map", tree), *others, strict=True)]
    )
