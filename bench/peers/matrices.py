"""The peers of matrix_workloads.cpp."""

from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch
from torch.nn import functional

from peers.row import Array, Goal, Inputs, Row, normal, text_of

TIME_STEP, DRAG, PROCESS_VARIANCE, SENSOR_VARIANCE = 0.05, 0.02, 1e-4, 1e-2
LAYERS = [(3, 3, 1, 32), (3, 3, 32, 64), (7 * 7 * 64, 128), (128, 10)]
BATCH, RATE, MOMENTUM = 64, 0.01, 0.9


def advance(xp: Any, state: Array) -> Array:
    position, velocity = state[:3], state[3:]
    following = velocity - TIME_STEP * (position + DRAG * xp.linalg.norm(velocity) * velocity)
    return xp.concatenate([position + TIME_STEP * following, following])


def distances(xp: Any, state: Array) -> Array:
    return xp.linalg.norm(state[:3] - 10 * xp.eye(3), axis=1)


def kalman_inputs(generator: np.random.Generator) -> list[Array]:
    state = start = np.array([2, 0, -1, 0, 1.5, 0.5])
    measured = generator.normal(0, SENSOR_VARIANCE**0.5, (10_000, 3))
    for step in range(len(measured)):
        state = advance(np, state) + generator.normal(0, PROCESS_VARIANCE**0.5, 6)
        measured[step] += distances(np, state)
    return [start + 0.5, measured]


def jax_kalman(guess: Array, measurements: Array) -> Any:
    def step(before: tuple[Array, Array], measured: Array) -> Any:
        f = jax.jacfwd(partial(advance, jnp))(before[0])
        mean = advance(jnp, before[0])
        covariance = f @ before[1] @ f.T + PROCESS_VARIANCE * jnp.eye(6)
        h = jax.jacfwd(partial(distances, jnp))(mean)
        shared = h @ covariance
        gain = jnp.linalg.solve(shared @ h.T + SENSOR_VARIANCE * jnp.eye(3), shared).T
        narrowed = covariance - gain @ shared
        return (mean + gain @ (measured - distances(jnp, mean)), (narrowed + narrowed.T) / 2), None

    return jax.lax.scan(step, (guess, jnp.eye(6)), measurements)[0]


def net_inputs(generator: np.random.Generator) -> list[Array]:
    model = []
    for shape in LAYERS:
        weights, bias = normal(shape, shape[-1:])(generator)
        model += [weights * np.float32(2 / np.prod(shape[:-1])) ** 0.5, bias / 10]
    images = normal((BATCH, 28, 28, 1))(generator)
    return [*model, *(w / 10 for w in model), *images, generator.integers(0, 10, BATCH)]


def jax_loss(model: list[Array], x: Array, labels: Array) -> Array:
    for filters, bias in (model[:2], model[2:4]):
        x = jax.lax.conv_general_dilated(
            x, filters, (1, 1), "SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
        half = x.shape[1] // 2  # a reshape is faster than reduce_window, whose gradient scatters
        x = jax.nn.relu((x + bias).reshape(BATCH, half, 2, half, 2, -1).max((2, 4)))
    logits = jax.nn.relu(x.reshape(BATCH, -1) @ model[4] + model[5]) @ model[6] + model[7]
    return (
        -jnp.where(labels[:, None] == jnp.arange(10), jax.nn.log_softmax(logits), 0).sum() / BATCH
    )


def torch_loss(model: list[Array], x: Array, labels: Array) -> Array:
    x = x.permute(0, 3, 1, 2)  # its memory stays channels-last, which oneDNN prefers
    for filters, bias in (model[:2], model[2:4]):
        own = filters.permute(3, 2, 0, 1).contiguous(memory_format=torch.channels_last)
        x = functional.max_pool2d(functional.conv2d(x, own, bias, padding=1), 2).relu()
    hidden = torch.addmm(model[5], x.permute(0, 2, 3, 1).reshape(BATCH, -1), model[4]).relu()
    return functional.cross_entropy(torch.addmm(model[7], hidden, model[6]), labels)


def net_step(gradient: Any, *inputs: Array) -> list[Array]:
    model, velocity = list(inputs[:8]), inputs[8:16]
    slopes = gradient(model, *inputs[16:])
    faster = [MOMENTUM * v + g for v, g in zip(velocity, slopes, strict=True)]
    return [*(w - RATE * v for w, v in zip(model, faster, strict=True)), *faster]


def torch_gradient(model: list[Array], *batch: Array) -> Any:
    leaves = [w.detach().requires_grad_() for w in model]
    return torch.autograd.grad(torch_loss(leaves, *batch), leaves)


def definite(shape: tuple[int, ...], sides: int) -> Inputs:
    """Matrices in float64, and right-hand sides with so many columns unless that is 0."""

    def draw(generator: np.random.Generator) -> list[Array]:
        a, b = normal(shape, (*shape[:-1], sides), dtype=np.float64)(generator)
        return [a @ a.mT / shape[-1] + np.eye(shape[-1]), *[b] * (sides > 0)]

    return draw


def matrix_row(name: str, shape: tuple[int, ...], goal: float = 1) -> Row:
    numpy, of_jax, of_torch = (getattr(xp.linalg, name) for xp in (np, jnp, torch))
    inputs = definite(shape, 1 if name == "solve" else 0)
    title = f"{name}_{text_of(shape)}"
    return Row(title, name, inputs, numpy, jax.jit(of_jax), of_torch, (), 1e-9, (Goal(goal),))


def convolution_row(
    title: str, image: tuple[int, ...], outputs: int, taps: int, stride: int = 1, groups: int = 1
) -> Row:
    batch, channels, side, _ = image
    result = (batch, outputs, -(-side // stride), -(-side // stride))

    def of_jax(x: Array, filters: Array, slope: Array) -> Any:
        layer = partial(
            jax.lax.conv_general_dilated,
            window_strides=(stride, stride),
            padding=[(taps // 2, taps // 2)] * 2,
            feature_group_count=groups,
        )
        y, pull = jax.vjp(layer, x, filters)
        return y, pull(slope)

    def of_torch(x: Array, filters: Array, slope: Array) -> Any:
        leaves = [a.detach().requires_grad_() for a in (x, filters)]
        y = functional.conv2d(*leaves, None, stride, taps // 2, 1, groups)
        return y.detach(), torch.autograd.grad(y, leaves, slope)

    inputs = normal(image, (outputs, channels // groups, taps, taps), result)
    return Row(title, "convolution", inputs, None, jax.jit(of_jax), of_torch, (stride, groups))


def rows() -> list[Row]:
    many = (100_000, 4, 4)
    return [
        Row(
            "kalman",
            "kalman",
            kalman_inputs,
            jax=jax.jit(jax_kalman),
            tolerance=1e-9,
            goals=(Goal(5), Goal(1 / 1.5, ("Eigen",))),
            rival="Eigen",
        ),
        matrix_row("solve", many, 5),
        Row(
            "conv_net_step",
            "conv_net_step",
            net_inputs,
            jax=jax.jit(partial(net_step, jax.grad(jax_loss))),
            torch=partial(net_step, torch_gradient),
            tolerance=1e-4,
        ),
        *(matrix_row(name, many) for name in ("inv", "det", "cholesky")),
        matrix_row("solve", (10_000, 8, 8)),
        matrix_row("solve", (1000, 32, 32)),
        *(matrix_row(name, (512, 512)) for name in ("solve", "cholesky", "eigvalsh", "svdvals")),
        convolution_row("conv_3x3", (16, 64, 28, 28), 64, 3),
        convolution_row("conv_3x3_deep", (16, 256, 7, 7), 256, 3),
        convolution_row("conv_7x7_strided", (4, 3, 112, 112), 64, 7, stride=2),
        convolution_row("conv_1x1", (16, 256, 14, 14), 64, 1),
        convolution_row("conv_depthwise", (16, 96, 28, 28), 96, 3, groups=96),
    ]
