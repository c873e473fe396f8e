"""What the GPU's rows are called with. Most fill an H100, and are far too large for its cache."""

from dataclasses import dataclass

Shape = tuple[int, ...]
WEIGHTS = [(32, 64), (64,), (64, 2)]


@dataclass(frozen=True)
class Signature:
    workload: str
    shapes: list[Shape]
    dtype: str = "float32"
    positions: int | None = None  # the input that instead has rows of the first, as int64
    constants: tuple[float, ...] = ()

    def arrays(self) -> list[tuple[Shape, str]]:
        return [
            (shape, "int64" if i == self.positions else self.dtype)
            for i, shape in enumerate(self.shapes)
        ]


def network(workload: str, batch: int) -> Signature:
    return Signature(workload, [*WEIGHTS, (batch, 32), (batch, 2)])


def signatures(shrink: int = 1) -> dict[str, Signature]:
    """Each long axis is `shrink` times shorter than in the benchmark proper."""
    n = 8192 // shrink
    width = 768 // min(shrink, 8)
    norm = [(8 * n, width), (width,), (width,)]
    table = [(n * n // 256, 128), (n * n // 256,)]
    return {
        "sigmoid": Signature("sigmoid", [(n * n,)]),
        "softmax": Signature("softmax", [(8 * n, 1024 // min(shrink, 8))]),
        "softmax_long_rows": Signature("softmax", [(n // 2, 2 * n)]),
        "layernorm": Signature("layernorm", norm),
        "layernorm_grad": Signature("layernorm_grad", [*norm, norm[0]]),
        "sum": Signature("sum", [(n, n)]),
        "sum_rows": Signature("sum_rows", [(n, n)]),
        "sum_columns": Signature("sum_columns", [(n, n)]),
        "transpose": Signature("transpose", [(n, n)]),
        "gather": Signature("gather", table, positions=1),
        "scatter_add": Signature("scatter_add", [*table, table[0]], positions=1),
        "cumsum": Signature("cumsum", [(n * n // 4,)]),
        "sort": Signature("sort", [(n * n // 16,)]),
        "option_greeks": Signature("option_greeks", [(n * n // 16,)] * 3, "float64"),
        "nbody": Signature("nbody", [(2 * n, 3), (2 * n,)]),
        "matmul": Signature("matmul", [(n // 2, n // 2)] * 2),
        "matmul_float16": Signature("matmul", [(n, n)] * 2, "float16"),
        "attention": Signature("attention", [(max(n // 128, 1), n // 8, 64)] * 3),
        "mlp_grad": network("mlp_grad", 512),
        "mlp_grad_large": network("mlp_grad", n * n // 64),
        "per_example_grad": network("per_example_grad", 128),
        "per_example_grad_large": network("per_example_grad", 4 * n),
        "lorenz": Signature("lorenz", [(3,)], "float64", constants=(10_000, 0.001)),
        "lorenz_grad": Signature("lorenz_grad", [(3,)], "float64", constants=(10_000, 0.001)),
        "lstm_grad": Signature("lstm_grad", [(32, 128), (32, 128), (128,), (500, 32), (500, 32)]),
        "heat": Signature("heat", [(512, 512)], "float64", constants=(50,)),
    }
