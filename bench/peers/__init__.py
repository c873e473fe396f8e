"""The benchmark rows, with the peers' version of each."""

from dataclasses import replace

import jax

from peers import arrays, cliffs, compiling, gpt2, kernels, loops, matmuls, matrices, network
from peers.row import Goal, Row

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)

# The main rows, and how many times as fast as the fastest peer each is meant to be.
TARGETS = {
    "sigmoid_1": 25,
    "sigmoid_32": 25,
    "sigmoid_1024": 8,
    "sigmoid_32768": 2,
    "sigmoid_1048576": 1.1,
    "mlp_grad": 4,
    "per_example_grad": 5,
    "batch_jacobian": 5,
    "layernorm_grad": 1.15,
    "option_greeks": 1.7,
    "softmax": 1.4,
    "nbody": 25,
    "matmul": 1,
    "attention": 1.3,
    "heat": 4,
    "lorenz": 3,
}


def suites() -> dict[str, list[Row]]:
    rows = {r.name: r for r in [*arrays.rows(), *network.rows(), *kernels.rows(), *loops.rows()]}
    main = [rows.pop(name) for name in TARGETS]
    return {
        "main": [replace(r, goals=(Goal(TARGETS[r.name]), *r.goals[1:])) for r in main],
        "more": list(rows.values()),
        "matmuls": matmuls.rows(),
        "cliffs": cliffs.rows(),
        "matrices": matrices.rows(),
        "compiling": compiling.rows(),
        "gpt2": gpt2.rows(),
    }
