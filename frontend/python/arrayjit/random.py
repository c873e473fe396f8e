"""Random numbers as pure functions of a key, on JAX's threefry streams."""

from . import _core
from ._core import Array
from ._creation import _or_float
from ._types import ArrayLike, DTypeLike, Shape, Size


def key(seed: ArrayLike) -> Array:
    """The key for an integer seed."""
    return _core.key(seed)


def split(key: ArrayLike, num: Size = 2) -> Array:
    """So many independent keys, as the rows of one array."""
    return _core.split_key(key, num)


def fold_in(key: ArrayLike, data: ArrayLike) -> Array:
    """A new key that depends on this one and on an integer."""
    return _core.fold_in(key, data)


def uniform(
    key: ArrayLike,
    shape: Shape = (),
    dtype: DTypeLike | None = None,
    minval: ArrayLike = 0.0,
    maxval: ArrayLike = 1.0,
) -> Array:
    """Floats drawn uniformly from [minval, maxval)."""
    return _core.uniform(key, shape, _or_float(dtype), minval, maxval)


def normal(key: ArrayLike, shape: Shape = (), dtype: DTypeLike | None = None) -> Array:
    """Numbers from the standard normal distribution."""
    return _core.normal(key, shape, _or_float(dtype))


def randint(
    key: ArrayLike, shape: Shape, minval: ArrayLike, maxval: ArrayLike, dtype: DTypeLike = "int64"
) -> Array:
    """Integers drawn uniformly from [minval, maxval)."""
    return _core.randint(key, shape, minval, maxval, dtype)


def bernoulli(key: ArrayLike, p: ArrayLike = 0.5, shape: Shape | None = None) -> Array:
    """Bools that are true with probability p."""
    return _core.bernoulli(key, p, shape)


def categorical(
    key: ArrayLike, logits: ArrayLike, axis: int = -1, shape: Shape | None = None
) -> Array:
    """Positions along an axis, drawn with the probabilities softmax(logits)."""
    return _core.categorical(key, logits, axis, shape)


def permutation(key: ArrayLike, x: ArrayLike, axis: int = 0) -> Array:
    """x shuffled, or arange(x) shuffled if x is an integer."""
    return _core.permutation(key, x, axis)


def choice(
    key: ArrayLike,
    a: ArrayLike,
    shape: Shape = (),
    replace: bool = True,
    p: ArrayLike | None = None,
    axis: int = 0,
) -> Array:
    """Entries of a, or of arange(a), drawn evenly or in proportion to p."""
    return _core.choice(key, a, shape, replace, p, axis)
