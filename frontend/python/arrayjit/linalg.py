"""Linear algebra on the matrices in the last two axes."""

from typing import Literal, NamedTuple, TypeAlias

from . import _core
from ._core import Array
from ._errors import LinAlgError as LinAlgError
from ._manipulation import matrix_transpose as matrix_transpose
from ._products import cross as cross
from ._products import matmul as matmul
from ._products import outer as outer
from ._products import tensordot as tensordot
from ._products import vecdot as vecdot
from ._types import ArrayLike, Axes, DTypeLike

_OnFailure: TypeAlias = Literal["raise", "nan"]


class SlogdetResult(NamedTuple):
    sign: Array
    logabsdet: Array


class QRResult(NamedTuple):
    Q: Array
    R: Array


class EigResult(NamedTuple):
    eigenvalues: Array
    eigenvectors: Array


class SVDResult(NamedTuple):
    U: Array
    S: Array
    Vh: Array


class LstsqResult(NamedTuple):
    x: Array
    residuals: Array
    rank: Array
    singular_values: Array


def cholesky(x: ArrayLike, /, *, upper: bool = False, on_failure: _OnFailure = "raise") -> Array:
    """The triangular factor of a positive definite matrix."""
    return _core.cholesky(x, upper, on_failure)


def solve(x1: ArrayLike, x2: ArrayLike, /, *, on_failure: _OnFailure = "raise") -> Array:
    """The x for which x1 @ x is x2."""
    return _core.solve(x1, x2, on_failure)


def solve_triangular(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    *,
    upper: bool,
    unit_diagonal: bool = False,
    on_failure: _OnFailure = "raise",
) -> Array:
    """The same for one triangle of x1."""
    return _core.solve_triangular(x1, x2, upper, unit_diagonal, on_failure)


def inv(x: ArrayLike, /, *, on_failure: _OnFailure = "raise") -> Array:
    """The inverse."""
    return _core.inv(x, on_failure)


def matrix_power(x: ArrayLike, n: int, /) -> Array:
    """The product of n copies of x, or of its inverse."""
    return _core.matrix_power(x, n)


def det(x: ArrayLike, /) -> Array:
    """The determinant."""
    return _core.det(x)


def slogdet(x: ArrayLike, /) -> SlogdetResult:
    """The determinant as sign * exp(logabsdet)."""
    return SlogdetResult(*_core.slogdet(x))


def qr(x: ArrayLike, /, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """Orthonormal columns Q and an upper triangular R, whose product is x."""
    return QRResult(*_core.qr(x, mode))


def eigh(x: ArrayLike, /, *, upper: bool = False) -> EigResult:
    """The ascending eigenvalues of a Hermitian matrix, and their vectors as columns."""
    return EigResult(*_core.eigh(x, upper))


def eigvalsh(x: ArrayLike, /, *, upper: bool = False) -> Array:
    """Those eigenvalues alone."""
    return _core.eigvalsh(x, upper)


def eig(x: ArrayLike, /) -> EigResult:
    """The complex eigenvalues of any square matrix, and their vectors."""
    return EigResult(*_core.eig(x))


def eigvals(x: ArrayLike, /) -> Array:
    """Those eigenvalues alone."""
    return _core.eigvals(x)


def svd(x: ArrayLike, /, full_matrices: bool = True) -> SVDResult:
    """Descending singular values, and their vectors."""
    return SVDResult(*_core.svd(x, full_matrices))


def svdvals(x: ArrayLike, /) -> Array:
    """Those singular values alone."""
    return _core.svdvals(x)


def matrix_rank(x: ArrayLike, /, *, rtol: ArrayLike | None = None) -> Array:
    """How many singular values exceed rtol times the largest."""
    return _core.matrix_rank(x, rtol)


def pinv(x: ArrayLike, /, *, rtol: ArrayLike | None = None) -> Array:
    """The Moore-Penrose pseudo-inverse."""
    return _core.pinv(x, rtol)


def lstsq(x1: ArrayLike, x2: ArrayLike, /, *, rtol: ArrayLike | None = None) -> LstsqResult:
    """The shortest x that brings x1 @ x nearest to x2."""
    return LstsqResult(*_core.lstsq(x1, x2, rtol))


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Array:
    """A diagonal of each matrix."""
    return _core.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """Its sum."""
    return _core.trace(x, offset, -2, -1, dtype)


def norm(
    x: ArrayLike, /, ord: float | str | None = None, axis: Axes = None, keepdims: bool = False
) -> Array:
    """The norm of the vectors along one axis, or of the matrices in two."""
    return _core.norm(x, ord, axis, keepdims)


def vector_norm(
    x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Array:
    """The norm of the elements along any axes, taken as one vector."""
    return _core.vector_norm(x, axis, keepdims, ord)


def matrix_norm(
    x: ArrayLike, /, *, keepdims: bool = False, ord: float | str | None = "fro"
) -> Array:
    """The norm of each matrix."""
    return _core.matrix_norm(x, keepdims, ord)
