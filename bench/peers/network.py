"""The peers of network_workloads.cpp. NumPy has no autodiff, so its gradients are by hand."""

from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch

from peers.row import Array, Row, normal


def predict(w1: Array, b: Array, w2: Array, x: Array) -> Array:
    return jnp.maximum(x @ w1 + b, 0) @ w2


def squared_error(w1: Array, b: Array, w2: Array, x: Array, y: Array) -> Array:
    return jnp.sum(jnp.square(predict(w1, b, w2, x) - y))


def backward(w1: Array, b: Array, w2: Array, x: Array, y: Array) -> tuple[Array, Array, Array]:
    """The hidden layer, and the error's gradient before it and after it."""
    hidden = np.maximum(x @ w1 + b, 0)
    d_output = 2 * (hidden @ w2 - y)
    return hidden, (d_output @ w2.T) * (hidden > 0), d_output


def numpy_gradient(w1: Array, b: Array, w2: Array, x: Array, y: Array) -> list[Array]:
    hidden, d_hidden, d_output = backward(w1, b, w2, x, y)
    return [x.T @ d_hidden, d_hidden.sum(0), hidden.T @ d_output]


def numpy_per_example(w1: Array, b: Array, w2: Array, x: Array, y: Array) -> list[Array]:
    hidden, d_hidden, d_output = backward(w1, b, w2, x, y)
    outer = "bi,bj->bij"
    return [np.einsum(outer, x, d_hidden), d_hidden, np.einsum(outer, hidden, d_output)]


def numpy_jacobian(w1: Array, b: Array, w2: Array, x: Array) -> Array:
    active = x @ w1 + b > 0
    rows = (active[:, None, :] * w2.T).reshape(-1, len(b))
    return (rows @ w1.T).reshape(len(x), -1, len(w1))


def torch_predict(w1: Array, b: Array, w2: Array, x: Array) -> Array:
    return torch.relu(x @ w1 + b) @ w2


def torch_error(w1: Array, b: Array, w2: Array, x: Array, y: Array) -> Array:
    return (torch_predict(w1, b, w2, x) - y).square().sum()


def torch_gradient(w1: Array, b: Array, w2: Array, x: Array, y: Array) -> Any:
    weights = [w.requires_grad_() for w in (w1, b, w2)]
    return torch.autograd.grad(torch_error(w1, b, w2, x, y), weights)


def rows() -> list[Row]:
    weights = ((32, 64), (64,), (64, 2))
    batch = normal(*weights, (512, 32), (512, 2))
    examples = normal(*weights, (128, 32), (128, 2))
    shared = (None, None, None)
    gradient = jax.grad(squared_error, (0, 1, 2))
    vectorized = jax.jit(jax.vmap(gradient, (*shared, 0, 0)))
    of_torch = torch.func.grad(torch_error, (0, 1, 2))

    def row(name: str, *inputs_and_peers: Any) -> Row:
        return replace(Row(name, name, *inputs_and_peers), compiles_torch=True)

    def mapped(w1: Array, b: Array, w2: Array, x: Array, y: Array) -> Any:
        return jax.lax.map(lambda example: gradient(w1, b, w2, *example), (x, y))

    return [
        row("mlp_grad", batch, numpy_gradient, jax.jit(gradient), of_torch),
        Row("mlp_grad_warm_start", "mlp_grad", batch, numpy_gradient, warm_start=True),
        Row("eager_tape", "eager_tape", batch, torch=torch_gradient),
        row(
            "per_example_grad",
            examples,
            numpy_per_example,
            vectorized,
            torch.vmap(of_torch, (*shared, 0, 0)),
        ),
        Row("per_example_vectorized_map", "vectorized_map", examples, jax=vectorized),
        Row("per_example_map", "map", examples, jax=jax.jit(mapped)),
        row(
            "batch_jacobian",
            normal(*weights, (16, 32)),
            numpy_jacobian,
            jax.jit(jax.vmap(jax.jacrev(predict, 3), (*shared, 0))),
            torch.vmap(torch.func.jacrev(torch_predict, 3), (*shared, 0)),
        ),
    ]
