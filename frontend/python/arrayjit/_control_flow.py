"""Branches and loops that depend on traced values, or that must not be unrolled."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from . import _core
from ._core import Array
from ._trees import Flat, leaves_like, leaves_of, with_leaves
from ._types import ArrayLike, Size, Tree

__all__ = [
    "cond", "fori_loop", "map", "scan", "switch_case", "while_loop",
]  # fmt: skip


def _choose(
    op: str, selector: ArrayLike, branches: Sequence[Callable[..., Tree]], operands: Sequence[Tree]
) -> Tree:
    results: list[Tree] = []

    def run(branch: Callable[..., Tree], _: Sequence[Array]) -> list[Any]:
        # Each branch gets arrays of its own, so that a write in one does not reach the next.
        results.append(branch(*_core.map_leaves(op, operands, _core.alias)))
        return leaves_like(op, results[0], results[-1], "a branch's result")

    flat = [
        Flat((), partial(run, each), lambda: _core.paths(results[0], "result")) for each in branches
    ]
    chosen = _core.switch(selector, flat, op == "cond")
    return with_leaves(results[0], chosen)


def cond(
    predicate: ArrayLike,
    if_true: Callable[..., Tree],
    if_false: Callable[..., Tree],
    *operands: Tree,
) -> Tree:
    """if_true(*operands) or if_false(*operands). Both must give the same shapes and dtypes."""
    return _choose("cond", predicate, (if_true, if_false), operands)


def switch_case(index: ArrayLike, branches: Sequence[Callable[..., Tree]], *operands: Tree) -> Tree:
    """branches[index](*operands). An index out of range picks the nearest branch."""
    return _choose("switch_case", index, branches, operands)


def _carrying(op: str, init: Tree, step: Callable[[Sequence[Array]], Tree]) -> Flat:
    return Flat(
        leaves_of(op, init),
        lambda leaves: leaves_like(op, init, step(leaves), "the carry"),
        lambda: _core.paths(init, "carry"),
    )


def while_loop(
    keep_going: Callable[[Tree], ArrayLike], body: Callable[[Tree], Tree], init: Tree
) -> Tree:
    """From init, carry = body(carry) while keep_going(carry)."""
    step = _carrying("while_loop", init, lambda leaves: body(with_leaves(init, leaves)))
    return with_leaves(
        init, _core.while_loop(lambda leaves: keep_going(with_leaves(init, leaves)), step)
    )


def fori_loop(
    lower: ArrayLike, upper: ArrayLike, body: Callable[[Array, Tree], Tree], init: Tree
) -> Tree:
    """From init, carry = body(i, carry) for i in range(lower, upper). The bounds may be traced."""
    step = _carrying("fori_loop", init, lambda leaves: body(leaves[-1], with_leaves(init, leaves)))
    return with_leaves(init, _core.fori_loop(lower, upper, step))


def scan(
    f: Callable[[Tree, Tree], tuple[Tree, Tree]],
    init: Tree,
    xs: Tree = None,
    length: Size | None = None,
    reverse: bool = False,
) -> tuple[Tree, Tree]:
    """From init, carry, ys[i] = f(carry, xs[i]). Gives the last carry and ys."""
    row: Tree = None

    def step(leaves: Sequence[Array]) -> list[Any]:
        nonlocal row
        carry, row = f(*with_leaves((init, xs), leaves))
        return leaves_like("scan", init, carry, "the carry") + leaves_of("scan", row)

    flat = Flat(
        leaves_of("scan", (init, xs)),
        step,
        lambda: _core.paths(init, "carry") + _core.paths(xs, "xs"),
    )
    results = iter(_core.scan(flat, len(leaves_of("scan", init)), length, reverse))
    return with_leaves(init, results), with_leaves(row, results)


def map(f: Callable[[Tree], Tree], xs: Tree) -> Tree:
    """f of each row of xs, stacked. It is a loop; vmap gives the same all at once."""
    return scan(lambda _, row: (None, f(row)), None, xs)[1]
