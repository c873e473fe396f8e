"""Arrays on their way to and from NumPy."""

import array
import copy
import gc
import pickle
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import arrayjit as aj

NAMES = [
    "bool",
    "int8",
    "int16",
    "int32",
    "int64",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex64",
    "complex128",
]


def layouts():
    x = np.arange(24.0).reshape(4, 6)
    record = np.zeros(5, [("flag", "u1"), ("value", "f8")])
    record["value"] = np.arange(5)
    yield from (x, x.T, x[::-1, ::2], x[1:3], x[:0], x[2, 3], np.asarray(2.5), x.astype(">f8"))
    yield np.broadcast_to(x[0], (3, 6))
    yield record["value"]
    yield np.frombuffer(b"\0" + x.tobytes(), offset=1)
    yield np.frombuffer(bytes([0, 1, 2]), bool)
    yield np.arange(3, dtype=np.longlong)


@pytest.mark.parametrize("x", list(layouts()))
def test_any_layout_is_accepted_everywhere(x):
    assert_array_equal(aj.asarray(x), x)
    assert_array_equal(aj.multiply(x, 2), x * 2)
    assert_array_equal(aj.function(lambda a: a * 2)(x), x * 2)
    assert_array_equal(aj.stack([x, x]), np.stack([x, x]))
    assert_array_equal(aj.ones(x.shape) - x, 1 - x.astype(float))


@pytest.mark.parametrize("name", NAMES)
def test_dense_memory_is_shared_both_ways(name):
    x = np.arange(6).reshape(2, 3).astype(name)
    ours = aj.asarray(x, copy=False)
    back = np.asarray(ours)
    assert ours.dtype == x.dtype == back.dtype == getattr(aj, name)
    assert np.shares_memory(back, x)
    assert not back.flags.writeable
    assert_array_equal(pickle.loads(pickle.dumps(ours)), x)


def test_no_write_crosses_from_our_side():
    x = np.zeros(3)
    ours = aj.asarray(x)
    x[0] = 1
    assert ours[0] == 1
    ours[1] = 2
    seen = np.asarray(ours)
    ours[2] = 3
    ours += 1
    assert_array_equal(x, [1, 0, 0])
    assert_array_equal(seen, [1, 2, 0])
    assert_array_equal(ours, [2, 3, 4])


def test_copies_share_nothing():
    x = np.zeros(3)
    shared = aj.asarray(x)
    copies = [aj.array(x), aj.asarray(x, copy=True), aj.astype(x, x.dtype), copy.deepcopy(shared)]
    copies += [shared.flatten(), aj.function(lambda a: a)(x), np.array(shared)]
    copies += [aj.asarray([x]).reshape(3), aj.stack([x]).reshape(3), aj.concat([x])]
    x[:] = 1
    for each in copies:
        assert_array_equal(each, [0, 0, 0])


@pytest.mark.parametrize("x", [[1.0], np.zeros((2, 2)).T, np.zeros(2, ">f4")])
def test_a_copy_can_be_forbidden(x):
    with pytest.raises(ValueError, match="copy is False"):
        aj.asarray(x, copy=False)


def test_memory_lives_as_long_as_either_side():
    x = np.arange(1000.0)
    alive = weakref.ref(x)
    view = np.asarray(aj.asarray(x).reshape(10, 100))
    del x
    gc.collect()
    assert alive() is not None
    assert view[9, 99] == 999
    del view
    assert alive() is None


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_an_unused_capsule_lets_go(version):
    x = np.arange(3.0)
    alive = weakref.ref(x)
    capsule = aj.asarray(x).__dlpack__(max_version=version)
    del x
    assert alive() is not None
    del capsule
    assert alive() is None


def test_a_producer_from_before_dlpack_1():
    class Old:
        def __dlpack__(self, stream=None):
            return np.arange(3).__dlpack__()

    assert_array_equal(aj.from_dlpack(Old()) + Old(), [0, 2, 4])


def test_a_captured_array_is_a_constant_as_of_tracing():
    weights = np.ones(3)
    scale = aj.function(lambda x: x * weights)
    scale(np.ones(3))
    _, pull = aj.vjp(lambda x: x * x * weights, weights)
    weights[:] = 5
    assert_array_equal(scale(np.ones(3)), [1, 1, 1])
    assert_array_equal(pull(np.ones(3))[0], [2, 2, 2])


def test_our_operators_win():
    n, x = np.arange(1.0, 4), aj.arange(1.0, 4)
    for result in (
        n + x,
        n / x,
        n**x,
        n == x,
        n < x,
        n @ x,
        np.float32(2) * x,
        np.exp(x),
        divmod(n, x)[0],
    ):
        assert type(result) is aj.Array
    assert_array_equal(n - 2 * x, -n)
    assert_allclose(aj.grad(lambda a: np.sum(n * np.sin(a)))(x), n * np.cos(n))


def test_numpy_writes_in_place_to_its_own():
    n = alias = np.zeros(2)
    n += aj.ones(2)
    assert n is alias
    assert_array_equal(alias, [1, 1])
    with pytest.raises(TypeError, match="cannot write"):
        np.add(n, n, out=aj.ones(2))


def test_numpy_functions_take_ours():
    n = np.arange(6.0).reshape(2, 3)
    x = aj.asarray(n)
    for f in (
        np.sum,
        np.mean,
        np.std,
        np.max,
        np.argmin,
        np.any,
        np.cumsum,
        np.median,
        np.transpose,
        np.add.reduce,
        np.linalg.norm,
        np.sort,
        np.round,
        np.squeeze,
    ):
        assert_allclose(f(x), f(n))
    assert_allclose(np.var(x, axis=1, ddof=1, keepdims=True), [[1], [1]])
    assert np.sum(x, where=x > 2, initial=1) == 13
    assert np.max(x, initial=9) == 9
    assert_array_equal(np.clip(x, None, 2), np.clip(n, None, 2))
    assert_array_equal(np.reshape(x, (3, 2), order="F"), np.reshape(n, (3, 2), order="F"))


def test_only_python_numbers_are_weak():
    x = aj.ones(2, aj.float32)
    assert (x * 0.5).dtype == aj.float32
    assert (x * 1j).dtype == aj.complex64
    assert (x * np.float64(0.5)).dtype == aj.float64
    assert (x * aj.asarray(0.5)).dtype == aj.float64
    assert (x * aj.asarray(aj.sqrt(4.0))).dtype == aj.float64


def test_other_sources():
    assert aj.asarray(array.array("h", [1, 2])).dtype == aj.int16
    assert aj.asarray(range(3)).tolist() == [0, 1, 2]
    assert aj.asarray([[1, 2.5], (aj.asarray(3), np.int8(4))]).tolist() == [[1, 2.5], [3, 4]]
    assert aj.asarray([2**64 - 1]).item() == 2**64 - 1
    assert aj.asarray([[], []]).shape == (2, 0)


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (np.ma.array([1], mask=[True]), "mask"),
        (np.array(["a"]), "no dtype <U1"),
        ([1, None], "NoneType"),
        (np.zeros(1, np.longdouble), "no dtype"),
    ],
)
def test_what_is_no_array_of_numbers_is_refused(x, cause):
    with pytest.raises(TypeError, match=cause):
        aj.asarray(x)


@pytest.mark.parametrize("leave", [np.asarray, np.median, float, np.from_dlpack])
def test_a_derivative_is_never_dropped_silently(leave):
    with pytest.raises(aj.TraceError, match="drop the derivative"):
        aj.grad(lambda x: x * leave(x))(2.0)
    assert aj.grad(lambda x: x * leave(aj.stop_gradient(x)))(2.0) == 2
