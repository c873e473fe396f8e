"""Each mistake raises Python's usual type, and names the Python line."""

import re

import numpy as np
import pytest

import arrayjit as aj

X = aj.ones((2, 3))

MISTAKES = [
    (lambda: X + aj.ones(4), ValueError, "do not broadcast"),
    (lambda: aj.sum(X, 2), np.exceptions.AxisError, "axis 2 is out of range"),
    (lambda: aj.expand_dims(X, 4), IndexError, "axis 4 is out of range"),
    (lambda: np.sum(X, axis=2), ValueError, "axis 2 is out of range"),
    (lambda: X[2], IndexError, "out of bounds"),
    (lambda: X["a"], IndexError, "not a str"),
    (lambda: X[0.5], IndexError, "float"),
    (lambda: X & X, TypeError, "float64"),
    (lambda: aj.sin("a"), TypeError, "no dtype"),
    (lambda: aj.sum(X, 1.5), TypeError, "expected an integer"),
    (lambda: aj.concat([X, X[0]]), ValueError, "concat"),
    (lambda: aj.asarray([[1], [1, 2]]), ValueError, "ragged"),
    (lambda: aj.pad(X, 1, "mirror"), ValueError, "not one of: constant"),
    (lambda: X * 2**70, OverflowError, "64 bits"),
    (lambda: bool(X), ValueError, "shape"),
    (lambda: aj.zeros((2**30, 2**30)), MemoryError, "elements"),
    (lambda: aj.linalg.inv(aj.zeros((2, 2))), np.linalg.LinAlgError, "singular"),
    (lambda: aj.load("no such file"), OSError, "no such file"),
    (lambda: aj.cuda(99), RuntimeError, "cuda"),
    (lambda: aj.function(lambda x: 1 if x else 0)(1.0), TypeError, "arrayjit.cond"),
    (lambda: aj.function(np.asarray)(X), TypeError, "traced"),
    (lambda: aj.grad(aj.sin)(X), ValueError, "scalar"),
    (lambda: aj.grad(lambda p: p["n"])({"n": aj.asarray(1)}), TypeError, "argument 0.n"),
    (lambda: aj.fori_loop(0, 2, lambda i, c: [c[0][0]], [X]), ValueError, "carry.0"),
]  # fmt: skip


@pytest.mark.parametrize(("mistake", "kind", "cause"), MISTAKES)
def test_a_mistake(mistake, kind, cause):
    with pytest.raises(kind, match=cause) as raised:
        mistake()
    places = re.findall(r"([\w.]+):(\d+)", str(raised.value))
    # CUDA's devices are named without a line.
    expected = (
        set()
        if kind is RuntimeError
        else {("errors_test.py", str(mistake.__code__.co_firstlineno))}
    )
    assert {place for place in places if place[0] != "cuda"} == expected


def test_compiled_code_names_the_line_that_was_traced():
    def pick(x, i):
        return x[i]

    f = aj.function(pick)
    f(X, 0)
    with pytest.raises(IndexError, match=f"errors_test.py:{pick.__code__.co_firstlineno + 1}"):
        f(X, 5)


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (
            lambda: aj.scan(lambda c, x: ({"b": c["a"]}, x), {"a": 0.0}, X),
            r"carry should be a dict with the keys \['a'\]",
        ),
        (
            lambda: aj.cond(True, lambda: (1, 2), lambda: [1, 2]),
            "should be a tuple of 2, but is a list of 2",
        ),
        (lambda: aj.grad(lambda x: (x, x))(1.0), "has_aux"),
        (lambda: aj.grad(aj.sin, 1)(1.0), "no argument 1"),
        (lambda: aj.vmap(aj.add, (0,))(X, X), "1 entries, for 2 arguments"),
    ],
)
def test_trees_that_do_not_fit(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake()


@pytest.mark.parametrize("transform", [aj.function, aj.grad, aj.vmap, aj.checkpoint])
def test_an_exception_of_the_user_passes_through(transform):
    mine = KeyError("mine")

    def fail(x):
        raise mine

    with pytest.raises(KeyError) as raised:
        transform(fail)(X)
    assert raised.value is mine
    assert aj.sum(X) == 6
