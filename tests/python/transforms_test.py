"""Derivatives, vmap and control flow, eagerly and compiled."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import arrayjit as aj

X = np.array([1.0, 2, 3])


@pytest.fixture(params=[lambda f: f, aj.function], ids=["eager", "compiled"])
def run(request):
    return lambda f, *args: aj.tree_map(lambda x: x.tolist(), request.param(f)(*args))


def loss(p, x):
    return aj.sum(p["w"] * x**2) + p["b"][0] ** 2


def test_gradients(run):
    p = {"w": 2.0, "b": [3.0]}
    assert run(aj.grad(loss), p, X) == {"w": 14, "b": [6]}
    assert run(aj.value_and_grad(loss, (1, 0)), p, X) == (37, ([4, 8, 12], {"w": 14, "b": [6]}))
    assert run(aj.grad(lambda x: (x * x, {"x": x}), has_aux=True), 3.0) == (6, {"x": 3})
    assert run(aj.grad(aj.grad(lambda x: x**3)), 2.0) == 12
    assert run(lambda x: aj.grad(lambda a, scale: scale * a)(x, scale=5), 1.0) == 5
    assert run(aj.grad(aj.function(aj.checkpoint(loss))), p, X) == {"w": 14, "b": [6]}


def test_an_eager_gradient_may_branch_on_values():
    assert aj.grad(lambda x: x * x if x > 0 else -x)(3.0) == 6


def test_jvp_and_vjp_match_dicts_by_key(run):
    def f(p):
        return {"sum": p["a"] + 10 * p["b"], "a": p["a"]}

    p = {"a": 1.0, "b": 2.0}
    assert run(lambda p: aj.jvp(f, (p,), ({"b": 1.0, "a": 0.0},)), p) == (
        {"sum": 21, "a": 1},
        {"sum": 10, "a": 0},
    )
    assert run(lambda p: aj.vjp(f, p)[1]({"a": 0.0, "sum": 1.0}), p) == ({"a": 1, "b": 10},)


@pytest.mark.parametrize("jacobian", [aj.jacfwd, aj.jacrev])
def test_jacobians(run, jacobian):
    assert run(jacobian(lambda a, b: [a * b, a[0]], (0, 1)), X[:2], 5.0) == [
        ([[5, 0], [0, 5]], [1, 2]),
        ([1, 0], 0),
    ]


def test_hessian(run):
    assert run(aj.hessian(lambda p: p["a"] ** 2 * p["b"]), {"a": 3.0, "b": 5.0}) == {
        "a": {"a": 10, "b": 6},
        "b": {"a": 6, "b": 0},
    }


def test_vmap(run):
    m = np.arange(6.0).reshape(2, 3)
    assert run(aj.vmap(aj.dot, (0, None)), m, X) == [8, 26]
    assert run(
        aj.vmap(lambda p: p["a"] * p["b"], ({"b": None, "a": 1},), 1), {"a": m, "b": X[:2]}
    ) == [[0, 1, 2], [6, 8, 10]]
    assert run(lambda x: aj.vmap(lambda a, n, b: a**n + b, (0, None))(x, 2, b=x), X) == [2, 6, 12]
    assert run(aj.vmap(aj.grad(lambda x: x**2)), X) == [2, 4, 6]


def test_custom_derivatives(run):
    forward = aj.custom_jvp(aj.square, lambda primals, tangents: (primals[0] ** 2, 7 * tangents[0]))
    assert run(aj.value_and_grad(forward), 3.0) == (9, 7)
    reverse = aj.custom_vjp(
        aj.multiply, lambda a, b: (a * b, {"a": a}), lambda saved, dy: (-dy, saved["a"] * dy)
    )
    assert run(aj.grad(reverse, (0, 1)), 3.0, 4.0) == (-1, 3)


def test_branches(run):
    def f(x):
        return aj.cond(x > 0, lambda a: {"y": a * a, "z": a}, lambda a: {"z": a, "y": -a}, x)["y"]

    assert run(aj.vmap(aj.value_and_grad(f)), np.array([3.0, -2])) == ([9, 2], [6, -1])
    assert run(lambda i: aj.switch_case(i, [aj.negative, aj.square], 3.0), 5) == 9


def test_a_write_in_one_branch_stays_there(run):
    def written(x):
        x[0] = 9
        return x

    assert run(lambda p, x: aj.cond(p, written, lambda a: a, x), False, aj.zeros(1)) == [0]


def test_loops(run):
    def doubled_past_ten(x):
        return aj.while_loop(
            lambda c: c["x"] < 10, lambda c: {"n": c["n"] + 1, "x": 2 * c["x"]}, {"x": x, "n": 0}
        )

    assert run(doubled_past_ten, 3.0) == {"x": 12, "n": 2}
    assert run(aj.grad(lambda x: doubled_past_ten(x)["x"]), 3.0) == 4
    assert run(lambda n: aj.fori_loop(1, n, lambda i, c: (c[0] * i, None), (1, None)), 5) == (
        24,
        None,
    )
    assert run(lambda x: aj.scan(lambda c, a: (c + a, [c]), 0.0, x, reverse=True), X) == (
        6,
        [[5, 3, 0]],
    )
    assert run(lambda x: aj.scan(lambda c, _: (2 * c, None), x, length=3), 1.0) == (8, None)
    assert run(lambda x: aj.map(lambda row: row[0] * row[1], (x, x)), X) == [1, 4, 9]


def test_a_loop_writes_to_its_carry():
    def step(i, x):
        x[i] = x[i - 1] + 1
        return x

    start = aj.zeros(4)
    assert_allclose(aj.fori_loop(1, 4, step, start), [0, 1, 2, 3])
    assert_allclose(start, 0)
