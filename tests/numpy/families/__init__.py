"""How calls to each function are drawn. The C++ side of each is a row in `driver/`."""

from families import (
    creation,
    elementwise,
    indexing,
    indexing_at,
    linalg,
    manipulation,
    methods,
    products,
    reductions,
    statistics,
    windows,
)

__all__ = [
    "creation",
    "elementwise",
    "indexing",
    "indexing_at",
    "linalg",
    "manipulation",
    "methods",
    "products",
    "reductions",
    "statistics",
    "windows",
]
