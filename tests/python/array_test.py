"""The Array class, and that each function passes its arguments to the right places."""

import ast
import operator
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import arrayjit as aj

N = np.array([[3.0, 1, 2], [0.5, 5, 4], [2, 1, 7]])
S = N @ N.T
I = np.array([[2, 0, 1], [1, 1, 0], [0, 2, 2]])  # noqa: E741

# Each runs with xp as NumPy and as arrayjit.
CALLS = """
round(N / 7, 2); angle(N * 1j, deg=True); where(N > 2, N, -1); clip(N, min=1, max=4); divmod(N, 2)
nan_to_num(N * [np.nan, np.inf, -np.inf], nan=1, posinf=2, neginf=3); isclose(N, 3, 0.5, 0)
allclose(N, 3, 0, 9); array_equal(N * np.nan, N * np.nan, equal_nan=True); full((2, 1), 3, "int8")
zeros(2); ones((1, 2), int); full_like(I, 2, float); zeros_like(I); ones_like(N); arange(3)
arange(1, 2, 0.25); linspace(0, [1, 2], 4, False, axis=1); eye(2, 3, 1); meshgrid(N[0], I[0, :2])
tril(N, -1); triu(N, 1); diag(N, 1); astype(N, "int16"); copy(N); array(N, "float32")
reshape(N, (1, -1)); ravel(N); expand_dims(N, (0, 2)); squeeze(N[:1]); transpose(N)
matrix_transpose(N); swapaxes(N[None], 0, 2); moveaxis(N[None], 0, -1); broadcast_to(N[0], (2, 3))
broadcast_arrays(N, N[0]); concatenate([N, I], 1); stack([N, N], -1); hstack([N, N])
vstack([N, N[0]]); unstack(N, axis=1); split(N, 3, 1); split(N, [1], 1); flip(N, 1)
roll(N, (1, 2), (0, 1)); repeat(N, [1, 0, 2], 0); tile(N, (2, 1))
pad(N, ((1, 0), (0, 2)), constant_values=7); pad(N, 1, "reflect"); diagonal(N, 1, 1, 0)
take(N, [2, 0], 1); take_along_axis(N, I, 0); sum(I, 0, "int8", keepdims=True); prod(N, 1)
mean(N, (0, 1)); nansum(N, 0); nanmean(N, 1); var(N, 0, ddof=1); std(N, correction=1); max(N, 0)
min(N, 1, keepdims=True); nanmax(N, 0); nanmin(N); argmax(N, 1); argmin(N); all(I, 0); any(I)
count_nonzero(I, 1); ptp(N, 0); median(N, 1); quantile(N, [0.2, 0.7], 1, method="higher")
cumsum(N, 1); cumprod(N); cumulative_sum(N, axis=0, include_initial=True); cumulative_prod(N[0])
diff(N, 2, 0, 1, 9); interp(N, [1, 4], [0, 1], -1, 2); sort(N, 0); argsort(N)
searchsorted([1, 2, 4], N, "right"); isin(N, [1, 2]); nonzero(I); unique(I); unique_all(I)
unique_counts(I); unique_inverse(I); matmul(N, I); dot(N, I[0]); vecdot(N, I, axis=0)
outer(N[0], I[0]); kron(N, I); cross(N, I, axis=0); tensordot(N, I, 1); tensordot(N, I, ([0], [1]))
einsum("ij,kj->ik", N, I); trace(N, 1); linalg.cholesky(S, upper=True); linalg.solve(N, I)
linalg.inv(N); linalg.matrix_power(N, -2); linalg.det(N); linalg.slogdet(N)
linalg.qr(N[:, :2], "complete"); linalg.eigvalsh(S); linalg.svdvals(N); linalg.pinv(N, rtol=0.4)
linalg.matrix_rank(N, rtol=0.4); linalg.diagonal(N[None], offset=1)
linalg.trace(N[None], offset=-1); linalg.norm(N, 1, 0, True); linalg.vector_norm(N, axis=1, ord=3)
linalg.matrix_norm(N, ord="nuc")
"""


def assert_same(ours, theirs):
    if isinstance(theirs, tuple | list):
        for a, b in zip(ours, theirs, strict=True):
            assert_same(a, b)
    else:
        assert type(ours) is aj.Array
        assert_allclose(np.asarray(ours), theirs, 1e-12, 1e-12, strict=True)


@pytest.mark.parametrize("call", CALLS.replace("; ", "\n").strip().splitlines())
def test_a_call_matches_numpy(call):
    assert_same(*(eval(f"xp.{call}", globals(), {"xp": xp}) for xp in (aj, np)))


@pytest.mark.parametrize(
    "name", [name for name in aj._elementwise.__all__ if isinstance(getattr(np, name, 0), np.ufunc)]
)
def test_a_ufunc_matches_numpy(name):
    theirs = getattr(np, name)
    operands = (
        (I + 1, I.T + 2) if "d" * theirs.nin + "->" not in " ".join(theirs.types) else (N / 8, N.T)
    )
    with np.errstate(invalid="ignore"):
        assert_same(getattr(aj, name)(*operands[: theirs.nin]), theirs(*operands[: theirs.nin]))


@pytest.mark.parametrize(
    "name",
    [
        "add",
        "sub",
        "mul",
        "truediv",
        "floordiv",
        "mod",
        "pow",
        "matmul",
        "and",
        "or",
        "xor",
        "lshift",
        "rshift",
    ],
)
def test_an_operator_in_its_three_forms(name):
    a, b = (N, N.T) if name == "truediv" else (I + 5, I.T + 1)
    expected = getattr(operator, f"__{name}__")(a, b)
    x = alias = aj.array(a)
    assert_same(getattr(x, f"__{name}__")(b), expected)
    assert_same(getattr(aj.asarray(b), f"__r{name}__")(a), expected)
    assert getattr(operator, f"__i{name}__")(x, b) is alias
    assert_same(alias, expected)


@pytest.mark.parametrize(
    "key",
    [
        1,
        (-1, 2),
        np.s_[::-1, None, 1:],
        (..., 0),
        N > 2,
        (I, I.T),
        [0, 2],
        [],
        True,
        np.int8(1),
        np.s_[: 10**30],
        range(2),
        (),
    ],
)
def test_reading_and_writing_by_index(key):
    x, n = aj.array(N), N.copy()
    assert_same(x[key], n[key])
    updated = x.at[key].set(9)
    x[key] = n[key] = 9
    assert_same(x, n)
    assert_same(updated, n)


def test_floor_division_of_an_infinity_follows_the_standard():
    assert_array_equal(
        aj.asarray([np.inf, -np.inf, np.inf, 1]) // [2, 2, np.inf, -np.inf],
        [np.inf, -np.inf, np.nan, -1],
    )


def test_updates_at_an_index():
    x = aj.ones(3)
    assert x.at[[0, 0, 5]].add(2, mode="fill").tolist() == [5, 1, 1]
    assert x.at[5].get(mode="fill", fill_value=7) == 7
    assert [
        getattr(x.at[0], name)(3)[0].item() for name in ("subtract", "multiply", "min", "max")
    ] == [-2, 3, 1, 3]


def test_a_write_that_would_be_lost_is_refused():
    x = aj.zeros((2, 2))
    with pytest.raises(TypeError, match="would be lost"):
        x[0][1] = 5
    with pytest.raises(TypeError, match="would be lost"):
        x.T[0, 1] += 5
    x[0] += 1
    holder = {"x": x}
    holder["x"][1, 1] = 2
    assert x.tolist() == [[1, 1], [0, 2]]


def test_python_protocols():
    x = aj.asarray([[1, 2], [3, 4]])
    assert (len(x), x.size, x.ndim, x.nbytes, 3 in x, 7 in x) == (2, 4, 2, 32, True, False)
    assert [row.tolist() for row in x] == [[1, 2], [3, 4]]
    assert (int(x[0, 1]), float(x[1, 0]), complex(x[0, 0]), "abc"[x[0, 0]]) == (2, 3.0, 1, "b")
    assert f"{x[1, 1] / 3:.2f}" == "1.33"
    assert repr(x) == "Array([[1 2]\n       [3 4]], dtype=int64)"
    assert (x == None) is False  # noqa: E711
    assert x.__array_namespace__() is aj
    with pytest.raises(TypeError, match="unhashable"):
        hash(x)


def test_functions_that_numpy_lacks(tmp_path):
    line = aj.arange(6.0).reshape(1, 1, 6)
    assert aj.conv1d(line, [[[1.0, 10]]], stride=2, padding=[(1, 0)], dilation=2).tolist() == [
        [[10, 31, 53]]
    ]
    assert aj.conv2d(line[None], aj.ones((1, 1, 1, 3)), padding="same").ravel().tolist() == [
        1,
        3,
        6,
        9,
        12,
        9,
    ]
    assert (
        aj.max_pool1d(line, 2).ravel().tolist()
        == aj.max_pool2d(line, (1, 2)).ravel().tolist()
        == [1, 3, 5]
    )
    assert aj.avg_pool1d(line, 4, padding=1, count_padding=False).ravel().tolist() == [1, 4]
    assert aj.avg_pool2d(line, (1, 3)).ravel().tolist() == [1, 4]
    assert aj.sliding_window_view([1, 2, 3], 2).tolist() == [[1, 2], [2, 3]]
    assert aj.dynamic_slice(I, (1, 9), (1, 2), mode="clip").tolist() == [[1, 0]]
    assert aj.dynamic_update_slice([1, 2, 3], [9], (1,)).tolist() == [1, 9, 3]
    assert aj.top_k([1, 3, 2], 2).indices.tolist() == [1, 2]
    assert aj.one_hot([1], 3).tolist() == [[0, 1, 0]]
    assert_allclose(aj.softmax(N, 0), np.exp(N - np.asarray(aj.logsumexp(N, 0))))
    assert_allclose(aj.log_softmax(N), np.log(aj.softmax(N)))
    assert_allclose(np.triu(N) @ aj.linalg.solve_triangular(N, I, upper=True), I, atol=1e-12)
    assert_allclose(N @ aj.linalg.lstsq(N, I).x, I, atol=1e-12)
    for values, vectors in (aj.linalg.eig(S), aj.linalg.eigh(np.triu(S), upper=True)):
        assert_allclose(S @ vectors, vectors * values)
    assert aj.isnan(aj.linalg.inv(np.zeros((2, 2)), on_failure="nan")).all()
    aj.save(tmp_path / "x.npy", N.T)
    assert_array_equal(np.load(tmp_path / "x.npy"), aj.load(tmp_path / "x.npy"))


def test_random_numbers():
    first, second = aj.random.split(aj.random.key(0))
    drawn = aj.random.uniform(first, 1000, aj.float32, 2, 3)
    assert (drawn.dtype, drawn.min() >= 2, drawn.max() < 3) == (aj.float32, True, True)
    assert abs(aj.random.normal(second, 10_000).std() - 1) < 0.05
    assert aj.unique(aj.random.randint(first, 100, 3, 5)).tolist() == [3, 4]
    assert 0.15 < aj.random.bernoulli(first, 0.2, 10_000).mean() < 0.25
    assert aj.random.categorical(first, [-aj.inf, 0], shape=3).tolist() == [1, 1, 1]
    assert sorted(aj.random.permutation(aj.random.fold_in(first, 1), 4).tolist()) == [0, 1, 2, 3]
    assert aj.random.choice(first, [5, 6], 2, p=[0.0, 1]).tolist() == [6, 6]


def test_settings_hold_for_a_block():
    with (
        aj.default_float_scope(aj.float32),
        aj.promotion_scope("strict"),
        aj.device_scope(aj.cpu()),
    ):
        assert aj.zeros(1).dtype == aj.asarray([0.5]).dtype == aj.float32
        with pytest.raises(TypeError, match="strict"):
            aj.zeros(1) + aj.arange(1)
    assert (aj.zeros(1) + aj.arange(1)).dtype == aj.float64


def test_the_stub_names_what_the_extension_has():
    stub = ast.parse(Path(aj.__file__).with_name("_core.pyi").read_text())
    for node in stub.body:
        if isinstance(node, ast.AnnAssign):
            assert hasattr(aj._core, node.target.id)
        if isinstance(node, ast.ClassDef):
            declared = {method.name for method in node.body}
            present = set(vars(getattr(aj._core, node.name)))
            assert declared <= present
            assert all(
                name[0] == "_" for name in present - declared - set(vars(aj._methods.Methods))
            )
