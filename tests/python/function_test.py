"""Compiling: function, lower, aot_library, and threads."""

import collections
import gc
import subprocess
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import arrayjit as aj

Pair = collections.namedtuple("Pair", "first second")


def counting(f, **options):
    traces = []
    return aj.function(
        lambda *args, **kwargs: traces.append(0) or f(*args, **kwargs), **options
    ), traces


def test_trees_keep_their_structure():
    @aj.function
    def double(tree, *, extra):
        """Doubles."""
        return aj.tree_map(lambda x: 2 * x, tree), extra

    for _ in range(2):
        tree, extra = double(
            {"b": [1, Pair(np.ones(1), None)], "a": (2.5, "text", aj.float32, aj.sin)}, extra=()
        )
        assert (list(tree), extra, type(tree["b"][1])) == (["b", "a"], (), Pair)
        assert tree == {"b": [2, Pair(2, None)], "a": (5, "text", aj.float32, aj.sin)}
    assert (double.__name__, double.__doc__) == ("double", "Doubles.")


def test_numbers_are_traced_and_weak():
    f, traces = counting(lambda x, rate: x * rate)
    results = [f(aj.ones(1, aj.float32), rate) for rate in (0.5, 0.25)]
    assert [(y.item(), y.dtype) for y in results] == [(0.5, aj.float32), (0.25, aj.float32)]
    assert len(traces) == 1


def test_whatever_the_body_could_tell_apart_is_traced_apart():
    statics = [
        1,
        1.0,
        True,
        0.0,
        -0.0,
        (1,),
        (1.0,),
        [1],
        "1",
        None,
        -1,
        -2,
        0j,
        -0j,
        np.float32(0),
        np.float32("-0"),
    ]
    f, traces = counting(repr, static_argnums=0)
    assert [f(each) for each in statics * 2] == [repr(each) for each in statics * 2]
    assert len(traces) == len(statics)

    g = aj.function(lambda *args, **kwargs: repr(aj.tree_map(lambda _: 0, (args, kwargs))))
    for args, kwargs in [
        ([{"a": 0, "b": 0}], {}),
        ([{"b": 0, "a": 0}], {}),
        ([(0, 0)], {}),
        ([Pair(0, 0)], {}),
        ([0, 0], {}),
        ([0], {"a": 0}),
        ([0], {"b": 0}),
        (["a", 0], {}),
    ]:
        assert g(*args, **kwargs) == repr((tuple(args), kwargs))


def test_a_static_argument_may_come_by_position_or_by_name():
    @aj.function(static_argnames="n")
    def repeated(x, n):
        return aj.stack([x] * n)

    assert repeated(1.0, 2).shape == repeated(1.0, n=2).shape == (2,)
    with pytest.raises(TypeError, match="must be hashable"):
        repeated(1.0, np.ones(2))
    with pytest.raises(ValueError, match="no parameter"):
        aj.function(lambda x: x, static_argnames="y")


def test_an_object_that_might_hide_arrays_is_refused():
    class Model:
        scale = 3

        @aj.function(static_argnums=0)
        def apply(self, x):
            return self.scale * x

    assert Model().apply(2) == 6
    with pytest.raises(TypeError, match="Model is neither"):
        aj.function(lambda model: 1)(Model())
    loop = []
    loop.append(loop)
    with pytest.raises(aj.LimitError, match="hold itself"):
        aj.function(lambda x: x)(loop)


def test_a_function_in_a_cycle_is_collected():
    def make():
        f = aj.function(lambda x: (f, x)[1])
        f(1.0)
        return weakref.ref(f)

    alive = make()
    gc.collect()
    assert alive() is None


def test_named_sizes():
    def body(x):
        n = x.shape[0]
        return x[: n - 1].sum() / n + aj.arange(n) * (2 * n + 0.5) + aj.zeros((n // 2, n)).sum(0)

    f, traces = counting(body, signature=[aj.spec(aj.float64, ("n", 2))])
    for n in (1, 4, 9):
        assert_allclose(f(np.ones((n, 2))), body(np.ones((n, 2))))
    assert len(traces) == 1
    with pytest.raises(ValueError, match="argument 0"):
        f(np.ones((2, 3)))


def test_lowering(tmp_path):
    f = aj.function(lambda x: aj.exp(x) + 1)
    lowered = f.lower(np.ones(100))
    assert "exp" in lowered.text()
    assert "function_test.py" in lowered.text()
    assert (lowered.kernel_count(), lowered.workspace_bytes()) == (1, 0)
    assert "fadd" in f.lower_for(aj.target.cpu("aarch64"), np.ones(100)).text("assembly")
    lowered.write_html(tmp_path / "page.html")
    assert "aj.exp(x) + 1" in (tmp_path / "page.html").read_text()


def test_a_c_program_calls_an_exported_gradient(tmp_path):
    library = aj.aot_library("model")
    loss = aj.value_and_grad(lambda p, x, power: aj.sum((p["w"] * x) ** power))
    library.add(
        "step",
        loss,
        {"w": np.ones(())},
        aj.spec(float, ["n"]),
        2,
        inputs=["p", "x"],
        outputs=["loss", "slope"],
        summary="One step.",
    )
    library.write(tmp_path)
    assert "slope_w" in (tmp_path / "model.h").read_text()
    (tmp_path / "main.c").write_text("""#include <stdio.h>
        #include <stdlib.h>
        #include "model.h"
        int main(void) {
          double w = 3, x[] = {1, 2}, loss, slope;
          int failed = model_step(2, &w, x, &loss, &slope, malloc(model_step_workspace(2)));
          printf("%d %g %g", failed, loss, slope);
        }""")
    subprocess.run(["cc", "main.c", "libmodel.a", "-lm"], cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "a.out"]) == b"0 45 30"


def test_threads_that_race_for_a_signature_trace_it_once():
    def slowly(x, _):
        time.sleep(0.05)  # so that the others arrive, and wait
        return x + 1

    f, traces = counting(slowly, static_argnums=1)
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda i: f(i, frozenset([1])).item(), range(32))
    assert list(results) == list(range(1, 33))
    assert len(traces) == 1


def test_threads_fill_parts_of_one_array():
    x = aj.zeros((64, 100))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda i: x.__setitem__(i, aj.full(100, i)), range(64)))
    assert_array_equal(x[:, 0], range(64))


def test_another_thread_runs_during_a_call():
    """The compiled loop ends only when it sees what the other thread writes to shared memory."""
    flag = np.zeros(64)
    wait = aj.function(
        lambda x: aj.while_loop(lambda i: (x[i % 64] == 0) & (i < 2**35), lambda i: i + 1, 0)
    )
    wait(np.ones(64))
    threading.Timer(0.1, flag.fill, [1]).start()
    assert wait(flag) < 2**35
