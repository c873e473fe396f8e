"""The type casters, through examples/python_extension."""

import numpy as np
import pytest
import spring
from numpy.testing import assert_allclose

import arrayjit as aj


def in_numpy(stiffness, x):
    v = 0
    for _ in range(10):
        v = v - 0.01 * (stiffness * x + 0.5 * v)
        x = x + 0.01 * v
    return x


def in_cpp(stiffness, x):
    return spring.position_after({"stiffness": stiffness, "damping": 0.5}, x, 10)


def test_transforms_go_through_a_cpp_function():
    x = np.arange(6.0)[::2]
    assert type(in_cpp(2.0, x)) is aj.Array
    assert_allclose(in_cpp(2.0, x), in_numpy(2.0, x))
    slopes = aj.function(aj.vmap(aj.grad(in_cpp), (None, 0)))(2.0, x)
    assert_allclose(slopes, in_numpy(2 + 1e-20j, x).imag * 1e20)


def test_cpp_takes_a_python_function():
    assert_allclose(spring.work_done(lambda x: 2 * x, np.linspace(0, 3, 7)), 9)


def test_errors():
    with pytest.raises(aj.ShapeError, match=r"spring\.cpp:\d+"):
        in_cpp(np.ones(2), np.ones(3))
    with pytest.raises(TypeError, match="incompatible"):
        spring.position_after({"stiffness": 1.0}, 1.0, 10)
