"""examples/fashion_mnist.cpp in JAX, with the same output."""

import gzip
import os
import time
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

Array = Any
Model = list[Array]
Training = tuple[Model, Model, Model, Array, Array]
PIXELS, HIDDEN, CLASSES, BATCH_SIZE, EPOCHS = 784, 128, 10, 128, 5
RATE, BETA1, BETA2, EPSILON = 1e-3, 0.9, 0.999, 1e-8


def load(part: str) -> tuple[Array, Array]:
    folder = Path(os.environ.get("FASHION_MNIST_DIR", "/usr/share/datasets/fashion-mnist"))

    def read(name: str, header: int) -> Array:
        data = gzip.decompress((folder / f"{part}-{name}-ubyte.gz").read_bytes())
        return jnp.asarray(np.frombuffer(data, np.uint8, offset=header))

    return read("images-idx3", 16).reshape(-1, PIXELS), read("labels-idx1", 8)


def start() -> Training:
    first, second = jax.random.split(jax.random.key(0))
    model = [
        jax.random.normal(first, (PIXELS, HIDDEN)) * (2 / PIXELS) ** 0.5,
        jnp.zeros(HIDDEN),
        jax.random.normal(second, (HIDDEN, CLASSES)) * (2 / HIDDEN) ** 0.5,
        jnp.zeros(CLASSES),
    ]
    mean, variance = ([jnp.zeros_like(w) for w in model] for _ in range(2))
    return model, mean, variance, jnp.zeros(()), jnp.zeros(())


def logits(model: Model, images: Array) -> Array:
    w1, b1, w2, b2 = model
    return jnp.maximum(images.astype(jnp.float32) / 255 @ w1 + b1, 0) @ w2 + b2


def loss(model: Model, images: Array, labels: Array) -> Array:
    is_label = labels[:, None] == jnp.arange(CLASSES)
    return -jnp.where(is_label, jax.nn.log_softmax(logits(model, images)), 0).sum(-1).mean()


def adam_step(now: Training, data: tuple[Array, Array], batch: Array) -> Training:
    model, mean, variance, steps, loss_sum = now
    value, gradient = jax.value_and_grad(loss)(model, data[0][batch], data[1][batch])
    steps += 1
    mean = jax.tree.map(lambda m, g: BETA1 * m + (1 - BETA1) * g, mean, gradient)
    variance = jax.tree.map(lambda v, g: BETA2 * v + (1 - BETA2) * g * g, variance, gradient)
    step_size = RATE * jnp.sqrt(1 - BETA2**steps) / (1 - BETA1**steps)
    model = jax.tree.map(
        lambda w, m, v: w - step_size * m / (jnp.sqrt(v) + EPSILON), model, mean, variance
    )
    return model, mean, variance, steps, loss_sum + value


def main() -> None:
    jax.config.update("jax_cpu_enable_async_dispatch", False)
    data, test = load("train"), load("t10k")
    step = jax.jit(adam_step, donate_argnums=0)
    training = start()
    generator = np.random.default_rng(0)
    batches = len(data[1]) // BATCH_SIZE
    for epoch in range(1, EPOCHS + 1):
        began = time.perf_counter()
        order = generator.permutation(len(data[1])).astype(np.int32)
        training = (*training[:4], jnp.zeros(()))
        for batch in order[: batches * BATCH_SIZE].reshape(batches, BATCH_SIZE):
            training = step(training, data, batch)
        mean_loss = float(training[4]) / batches
        print(f"epoch {epoch}: loss {mean_loss:.4f}, {time.perf_counter() - began:.3f} s")
    accuracy = jnp.mean(logits(training[0], test[0]).argmax(-1) == test[1])
    print(f"test accuracy {100 * float(accuracy):.2f}%")


if __name__ == "__main__":
    main()
