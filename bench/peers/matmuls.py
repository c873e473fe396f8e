"""A sweep of matrix products, beside OpenBLAS and PyTorch."""

from collections.abc import Iterator

import numpy as np

from peers.row import Array, Goal, Row, normal, text_of

SQUARES = (8, 16, 32, 64, 128, 256, 512, 1024, 2048, 13, 67, 131, 257, 509, 1001)
# Rows, terms and columns, after any batch.
OBLONG = (
    *((4096, 64, 64), (65536, 16, 16), (64, 4096, 64), (16, 16, 65536), (2048, 8, 2048)),
    *((2048, 2048, 8), (8, 2048, 2048), (128, 768, 3072), (1000, 1000, 3), (2, 1000, 1000)),
)
BATCHES = ((1000, 3, 3, 3), (4096, 4, 4, 4), (1024, 8, 8, 8), (256, 16, 16, 16), (64, 64, 64, 64))
TRANSPOSED = ((64, 64, 64), (512, 512, 512), (128, 768, 3072))
MATRICES_FOR_VECTORS = ((256, 256), (768, 3072), (4096, 4096), (65536, 64))

Shape = tuple[int, ...]


def cases() -> Iterator[tuple[str, str, Shape, Shape]]:
    """A name, which operands are transposed, and the shapes that they are stored in."""
    for *batch, m, k, n in [*((side,) * 3 for side in SQUARES), *OBLONG, *BATCHES]:
        yield text_of((*batch, m, k, n)), "nn", (*batch, m, k), (*batch, k, n)
    for m, k, n in TRANSPOSED:
        for form in ("tn", "nt", "tt"):
            left, right = (k, m) if form[0] == "t" else (m, k), (n, k) if form[1] == "t" else (k, n)
            yield f"{form}_{text_of((m, k, n))}", form, left, right
    for shape in MATRICES_FOR_VECTORS:
        yield f"mv_{text_of(shape)}", "nn", shape, shape[1:]
        yield f"vm_{text_of(shape)}", "nn", shape[:1], shape


def row(name: str, form: str, left: Shape, right: Shape, bits: int) -> Row:
    def product(a: Array, b: Array) -> Array:
        return (a.mT if form[0] == "t" else a) @ (b.mT if form[1] == "t" else b)

    return Row(
        f"f{bits}_{name}",
        "matmul" if form == "nn" else f"matmul_{form}",
        normal(left, right, dtype=np.dtype(f"float{bits}")),
        torch=product,
        rival="OpenBLAS",
        tolerance=1e-5 if bits == 32 else 1e-12,
        goals=(Goal(0.9, ("OpenBLAS", "PyTorch")),),
    )


def rows() -> list[Row]:
    return [row(*case, bits) for bits in (32, 64) for case in cases()]
