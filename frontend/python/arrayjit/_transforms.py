"""Derivatives and vectorisation. They nest in any order, inside or outside a function."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from . import _core
from ._core import Array
from ._errors import ArgumentError, ShapeError
from ._trees import Flat, leaves_like, leaves_of, with_leaves
from ._types import Tree

__all__ = [
    "checkpoint", "custom_jvp", "custom_vjp", "grad", "hessian", "jacfwd", "jacrev", "jvp",
    "value_and_grad", "vjp", "vmap",
]  # fmt: skip

_P = ParamSpec("_P")
_R = TypeVar("_R")
_Positions = int | Sequence[int]


class _Call:
    """A call of f in which the arguments at some positions are the inputs. The others stay."""

    def __init__(
        self,
        op: str,
        f: Callable[..., Any],
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        positions: _Positions | None = None,
    ) -> None:
        self.op = op
        self.is_single = isinstance(positions, int)
        chosen = (
            range(len(args))
            if positions is None
            else [positions]
            if isinstance(positions, int)
            else positions
        )
        for position in chosen:
            if not -len(args) <= position < len(args):
                raise ArgumentError(
                    f"{op}: there is no argument {position}, as {len(args)} were passed by position"
                )
        self.positions = [position % len(args) for position in chosen]
        if len(set(self.positions)) < len(self.positions):
            raise ArgumentError(f"{op}: argnums names an argument twice")
        self.f, self.args, self.kwargs = f, args, kwargs
        self.inputs = tuple(args[position] for position in self.positions)
        self.result: Tree = None

    def flat(self) -> Flat:
        return Flat(
            leaves_of(self.op, self.inputs),
            self.run,
            self.paths,
            lambda: _core.paths(self.result, "result"),
        )

    def arguments(self, leaves: Iterable[Array]) -> list[Any]:
        args = list(self.args)
        for position, tree in zip(self.positions, with_leaves(self.inputs, leaves), strict=True):
            args[position] = tree
        return args

    def run(self, leaves: Iterable[Array]) -> list[Any]:
        self.result = self.f(*self.arguments(leaves), **self.kwargs)
        return leaves_of(self.op, self.result)

    def paths(self) -> list[str]:
        return [path for i in self.positions for path in _core.paths(self.args[i], f"argument {i}")]

    def like_inputs(self, leaves: Iterable[Array]) -> Tree:
        return with_leaves(self.inputs[0] if self.is_single else self.inputs, leaves)


def _value_and_grad(op: str, call: _Call, has_aux: bool, with_value: bool) -> tuple[Tree, Tree]:
    def checked(leaves: Sequence[Array]) -> list[Any]:
        outputs = call.run(leaves)
        is_pair = isinstance(call.result, tuple | list) and len(call.result) == 2
        if is_pair != has_aux or not _core.is_leaf(call.result[0] if has_aux else call.result):
            raise ShapeError(
                f"{op}: the function must return a scalar, or with has_aux=True "
                "a pair of a scalar and a tree"
            )
        return outputs

    results = iter(_core.grad(call.flat()._replace(body=checked), with_value))
    return with_leaves(call.result, results) if with_value else None, call.like_inputs(results)


def grad(
    f: Callable[_P, Any], argnums: _Positions = 0, has_aux: bool = False
) -> Callable[_P, Tree]:
    """The gradient of a function that returns a scalar, or with has_aux a scalar and a tree."""

    @wraps(f)
    def gradient(*args: _P.args, **kwargs: _P.kwargs) -> Tree:
        value, slopes = _value_and_grad(
            "grad", _Call("grad", f, args, kwargs, argnums), has_aux, has_aux
        )
        return (slopes, value[1]) if has_aux else slopes

    return gradient


def value_and_grad(
    f: Callable[_P, _R], argnums: _Positions = 0, has_aux: bool = False
) -> Callable[_P, tuple[_R, Tree]]:
    """Like grad, but gives a pair of the function's result and the gradient."""

    @wraps(f)
    def both(*args: _P.args, **kwargs: _P.kwargs) -> tuple[_R, Tree]:
        return _value_and_grad(
            "value_and_grad", _Call("value_and_grad", f, args, kwargs, argnums), has_aux, True
        )

    return both


def jvp(f: Callable[..., _R], primals: Sequence[Tree], tangents: Sequence[Tree]) -> tuple[_R, _R]:
    """Forward mode: a pair of f(*primals) and its derivative in the direction of the tangents."""
    if not isinstance(primals, tuple | list) or not isinstance(tangents, tuple | list):
        raise TypeError(
            "jvp: give the primals and the tangents as tuples, with one for each argument"
        )
    call = _Call("jvp", f, primals, {})
    results = iter(
        _core.jvp(call.flat(), leaves_like("jvp", call.inputs, tuple(tangents), "tangents"))
    )
    return with_leaves(call.result, results), with_leaves(call.result, results)


def vjp(f: Callable[..., _R], *primals: Tree) -> tuple[_R, Callable[[Tree], tuple[Tree, ...]]]:
    """Reverse mode: f(*primals), and a function from its cotangent to one for each argument."""
    call = _Call("vjp", f, primals, {})
    flat = call.flat()
    outputs, pull = _core.vjp(flat._replace(inputs=[_core.unshared(x) for x in flat.inputs]))
    # The caller may change its lists and dicts before it pulls back.
    result, inputs = with_leaves(call.result, outputs), with_leaves(call.inputs, flat.inputs)

    def pullback(cotangent: Tree) -> tuple[Tree, ...]:
        return tuple(with_leaves(inputs, pull(leaves_like("vjp", result, cotangent, "cotangent"))))

    return with_leaves(result, outputs), pullback


def _jacobian(op: str, f: Callable[_P, Any], argnums: _Positions) -> Callable[_P, Tree]:
    @wraps(f)
    def jacobian(*args: _P.args, **kwargs: _P.kwargs) -> Tree:
        call = _Call(op, f, args, kwargs, argnums)
        blocks = iter(getattr(_core, op)(call.flat(), False))
        return _core.map_leaves(op, call.result, lambda _: call.like_inputs(blocks))

    return jacobian


def jacrev(f: Callable[_P, Any], argnums: _Positions = 0) -> Callable[_P, Tree]:
    """The Jacobian by reverse mode: a tree like the result, of trees like the argument."""
    return _jacobian("jacrev", f, argnums)


def jacfwd(f: Callable[_P, Any], argnums: _Positions = 0) -> Callable[_P, Tree]:
    """The same by forward mode, which is cheaper with more outputs than inputs."""
    return _jacobian("jacfwd", f, argnums)


def hessian(f: Callable[_P, Any], argnums: _Positions = 0) -> Callable[_P, Tree]:
    """The Jacobian of the Jacobian."""
    return jacfwd(jacrev(f, argnums), argnums)


def _spread(axes: Tree, tree: Tree, path: str) -> list[int | None]:
    """An axis for each leaf, from axes given for whole subtrees."""
    if axes is None or isinstance(axes, int):
        return [axes] * len(_core.paths(tree, ""))
    names: Iterable[Any]
    if isinstance(axes, dict) and isinstance(tree, dict) and axes.keys() == tree.keys():
        names = tree
    elif (
        isinstance(axes, tuple | list) and isinstance(tree, tuple | list) and len(axes) == len(tree)
    ):
        names = range(len(tree))
    else:
        raise ShapeError(f"vmap: in_axes {axes!r} does not match the structure of {path}")
    return [axis for name in names for axis in _spread(axes[name], tree[name], f"{path}.{name}")]


def vmap(f: Callable[..., _R], in_axes: Tree = 0, out_axes: int = 0) -> Callable[..., _R]:
    """f mapped over an axis of its arguments, as whole-array operations.

    in_axes is an axis or None, or a tree of those like the start of the arguments' trees. As in
    JAX, keyword arguments are mapped over axis 0.
    """

    @wraps(f)
    def mapped(*args: Any, **kwargs: Any) -> _R:
        each = [*(in_axes if isinstance(in_axes, tuple | list) else [in_axes] * len(args)), 0]
        if len(each) != len(args) + 1:
            raise ShapeError(
                f"vmap: in_axes has {len(each) - 1} entries, for {len(args)} arguments"
            )
        positions = [i for i, axis in enumerate(each) if axis is not None]
        call = _Call(
            "vmap", lambda *given: f(*given[:-1], **given[-1]), (*args, kwargs), {}, positions
        )
        flat = call.flat()
        axes = [axis for i in positions for axis in _spread(each[i], call.args[i], f"argument {i}")]
        chosen = [i for i, axis in enumerate(axes) if axis is not None]

        def body(rows: Sequence[Array]) -> list[Any]:
            replaced = dict(zip(chosen, rows, strict=True))
            return call.run(replaced.get(i, leaf) for i, leaf in enumerate(flat.inputs))

        inner = Flat(
            [flat.inputs[i] for i in chosen],
            body,
            lambda: [call.paths()[i] for i in chosen],
            flat.result_paths,
        )
        results = _core.vmap(inner, [axes[i] for i in chosen], out_axes)
        result: _R = with_leaves(call.result, results)
        return result

    return mapped


def checkpoint(f: Callable[_P, _R]) -> Callable[_P, _R]:
    """f, but reverse mode keeps only its arguments, and computes the rest again."""

    @wraps(f)
    def recomputed(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        call = _Call("checkpoint", f, args, kwargs)
        results = _core.checkpoint(call.flat())
        result: _R = with_leaves(call.result, results)
        return result

    return recomputed


def custom_jvp(
    f: Callable[..., _R], rule: Callable[[Tree, Tree], tuple[Tree, Tree]]
) -> Callable[..., _R]:
    """f with a derivative of your own: rule(primals, tangents) gives the result and its tangent."""

    @wraps(f)
    def with_rule(*args: Tree) -> _R:
        call = _Call("custom_jvp", f, args, {})

        def flat_rule(leaves: Sequence[Array]) -> list[Any]:
            value, tangent = rule(*with_leaves((args, args), leaves))
            return leaves_like(
                "custom_jvp", (call.result, call.result), (value, tangent), "the rule's result"
            )

        results = _core.custom_jvp(call.flat(), flat_rule)
        result: _R = with_leaves(call.result, results)
        return result

    return with_rule


def custom_vjp(
    f: Callable[..., _R],
    forward: Callable[..., tuple[Tree, Tree]],
    backward: Callable[[Tree, Tree], Sequence[Tree]],
) -> Callable[..., _R]:
    """f with a reverse derivative of your own.

    forward(*args) gives the result and a tree to save. backward(saved, cotangent) gives a
    cotangent for each argument.
    """

    @wraps(f)
    def with_rule(*args: Tree) -> _R:
        call = _Call("custom_vjp", f, args, {})
        saved: Tree = None

        def flat_forward(leaves: Sequence[Array]) -> list[Any]:
            nonlocal saved
            value, saved = forward(*call.arguments(leaves))
            return leaves_like("custom_vjp", call.result, value, "forward's result") + leaves_of(
                "custom_vjp", saved
            )

        def flat_backward(leaves: Sequence[Array]) -> list[Any]:
            cotangent, kept = with_leaves((call.result, saved), leaves)
            return leaves_like(
                "custom_vjp", args, tuple(backward(kept, cotangent)), "backward's result"
            )

        results = _core.custom_vjp(call.flat(), flat_forward, flat_backward)
        result: _R = with_leaves(call.result, results)
        return result

    return with_rule
