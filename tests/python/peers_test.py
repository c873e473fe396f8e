"""One process with JAX, PyTorch, Numba and matplotlib, three of which bring an LLVM."""

import io
import itertools
import subprocess
import sys

import jax
import matplotlib.figure
import numpy as np
import pytest
import torch
from numpy.testing import assert_array_equal

import arrayjit as aj

COMPILE = {
    "arrayjit": "arrayjit.function(lambda x: x + 1)(1.0) + arrayjit.linalg.svdvals([[0.0]])[0]",
    "jax": "jax.jit(lambda x: x + 1)(1.0)",
    "numba": "numba.njit(lambda x: x + 1)(1.0)",
    "torch": "torch.ones(2) @ torch.ones(2)",
}


@pytest.mark.parametrize("order", list(itertools.permutations(COMPILE))[::5])
def test_each_works_whichever_came_first(order):
    imports = "".join(f"import {name}\nassert {COMPILE[name]} == 2\n" for name in order)
    subprocess.run([sys.executable, "-c", imports + f"assert {COMPILE[order[0]]} == 2"], check=True)


@pytest.mark.parametrize(
    "name", ["bool", "uint8", "int32", "float16", "bfloat16", "float32", "complex64"]
)
def test_dlpack_copies_nothing(name):
    x = aj.arange(600).reshape(20, 30).astype(name)
    address = np.asarray(x).ctypes.data
    tensor, jax_array = torch.from_dlpack(x), jax.numpy.from_dlpack(x)
    assert tensor.data_ptr() == jax_array.unsafe_buffer_pointer() == address
    for theirs in (tensor, jax_array):
        back = aj.from_dlpack(theirs, copy=False)
        assert (back.dtype, np.asarray(back).ctypes.data) == (x.dtype, address)
    assert_array_equal(aj.from_dlpack(tensor.T[::2]), x.T[::2])


def test_their_arrays_are_accepted_wherever_ours_are():
    f = aj.function(lambda a, b: a + b)
    assert f(torch.arange(3), jax.numpy.arange(3)).tolist() == [0, 2, 4]
    assert (aj.ones(3) * torch.arange(3)).tolist() == [0, 1, 2]


def test_matplotlib_draws_ours():
    x = aj.linspace(0, 1, 5)
    axes = matplotlib.figure.Figure().subplots()
    (line,) = axes.plot(x, x**2)
    counts, _, _ = axes.hist(x, bins=2)
    points = axes.scatter(x, -x, c=x)
    image = axes.imshow(aj.outer(x, x))
    axes.bar(x, x)
    axes.contour(x, x, aj.outer(x, x))
    axes.figure.savefig(io.BytesIO(), format="png")
    assert_array_equal(line.get_xydata()[:, 1], np.linspace(0, 1, 5) ** 2)
    assert_array_equal(counts, [2, 3])
    assert_array_equal(points.get_offsets()[:, 1], -x)
    assert image.get_array().shape == (5, 5)
