"""The peers of gpt2_workloads.cpp: the model by hand, and `transformers` for the right answers."""

import os
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import torch
from torch.nn import functional

from peers.row import Array, Goal, Reference, Row

Weights = dict[str, Array]
BLOCKS, HEADS, WIDTH, VOCABULARY = 12, 12, 768, 50257
PROMPT, DECODED, RATE = 128, 32, 1e-4
CACHE_SHAPE = (HEADS, PROMPT + DECODED, WIDTH // HEADS)
CHECKED_BIAS = "h.0.ln_1.bias"


@cache
def folder() -> str:
    from huggingface_hub import snapshot_download

    files = ["config.json", "model.safetensors"]
    own = os.environ.get("GPT2_MODEL")
    return own or str(snapshot_download("openai-community/gpt2", allow_patterns=files))


def weights(convert: Callable[[Array], Array]) -> Weights:
    from safetensors.numpy import load_file

    named = load_file(f"{folder()}/model.safetensors")
    return {name: convert(w) for name, w in named.items() if not name.endswith(".attn.bias")}


def expected_logits(prompt: Array, *decoded: Array) -> list[Array]:
    """After the prompt, or else after each decoded token."""
    from transformers import GPT2LMHeadModel

    tokens = torch.tensor(np.concatenate([prompt, *decoded]))
    with torch.no_grad():
        logits = GPT2LMHeadModel.from_pretrained(folder())(tokens[None]).logits[0].numpy()
    return list(logits[PROMPT:] if decoded else logits[-1:])


def jax_states(w: Weights, memory: list[Array], tokens: Array, start: Array) -> Array:
    """Replaces the keys and values in `memory`, unless that is empty."""

    def norm(name: str, x: Array) -> Array:
        standard = (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True) + 1e-5)
        return standard * w[f"{name}.weight"] + w[f"{name}.bias"]

    def dense(name: str, x: Array) -> Array:
        return x @ w[f"{name}.weight"] + w[f"{name}.bias"]

    places = start + jnp.arange(len(tokens))
    x = w["wte.weight"][tokens] + w["wpe.weight"][places]
    for i in range(BLOCKS):
        mixed = dense(f"h.{i}.attn.c_attn", norm(f"h.{i}.ln_1", x))
        q, k, v = mixed.reshape(len(x), 3, HEADS, -1).transpose(1, 2, 0, 3)
        if memory:
            k = memory[2 * i] = jax.lax.dynamic_update_slice_in_dim(memory[2 * i], k, start, 1)
            v = jax.lax.dynamic_update_slice_in_dim(memory[2 * i + 1], v, start, 1)
            memory[2 * i + 1] = v
        is_past = jnp.arange(k.shape[1]) <= places[:, None]
        heads = jax.nn.softmax(jnp.where(is_past, q @ k.mT / 8, -jnp.inf)) @ v
        x += dense(f"h.{i}.attn.c_proj", heads.transpose(1, 0, 2).reshape(x.shape))
        hidden = jax.nn.gelu(dense(f"h.{i}.mlp.c_fc", norm(f"h.{i}.ln_2", x)))
        x += dense(f"h.{i}.mlp.c_proj", hidden)
    return norm("ln_f", x)


@partial(jax.jit, donate_argnums=1)
def jax_advance(w: Weights, memory: list[Array], tokens: Array, start: Array) -> Any:
    return w["wte.weight"] @ jax_states(w, memory, tokens, start)[-1], memory


@partial(jax.jit, donate_argnums=0)
def jax_train(w: Weights, tokens: Array) -> Any:
    def loss(w: Weights) -> Array:
        logits = jax_states(w, [], tokens[:-1], 0) @ w["wte.weight"].T
        return -jnp.take_along_axis(jax.nn.log_softmax(logits), tokens[1:, None], -1).mean()

    value, gradient = jax.value_and_grad(loss)(w)
    return value, jax.tree.map(lambda weight, slope: weight - RATE * slope, w, gradient)


class InJax:
    def __init__(self) -> None:
        self.w = weights(jnp.array)
        self.memory = [jnp.zeros(CACHE_SHAPE, "float32") for _ in range(2 * BLOCKS)]

    def read(self, tokens: Array, start: int) -> Array:
        logits, self.memory = jax_advance(self.w, self.memory, tokens, start)
        return logits.block_until_ready()

    def train(self, tokens: Array) -> list[Array]:
        value, self.w = jax_train(self.w, tokens)
        return [value.block_until_ready(), np.array(self.w[CHECKED_BIAS])]


class InTorch:
    def __init__(self) -> None:
        self.w = weights(lambda w: torch.tensor(w).requires_grad_())
        self.memory = torch.zeros(BLOCKS, 2, *CACHE_SHAPE)

    def states(self, tokens: Array, start: int, remembers: bool) -> Array:
        w, end = self.w, start + len(tokens)

        def norm(name: str, x: Array) -> Array:
            return functional.layer_norm(x, (WIDTH,), w[f"{name}.weight"], w[f"{name}.bias"])

        def dense(name: str, x: Array) -> Array:
            return torch.addmm(w[f"{name}.bias"], x, w[f"{name}.weight"])

        x = functional.embedding(tokens, w["wte.weight"]) + w["wpe.weight"][start:end]
        for i in range(BLOCKS):
            mixed = dense(f"h.{i}.attn.c_attn", norm(f"h.{i}.ln_1", x))
            parts = mixed.view(len(x), 3, HEADS, -1).permute(1, 2, 0, 3)
            q, k, v = parts
            if remembers:
                self.memory[i, :, :, start:end] = parts[1:]
                k, v = self.memory[i, :, :, :end]
            heads = functional.scaled_dot_product_attention(
                q[None], k[None], v[None], is_causal=start == 0
            )
            x = x + dense(f"h.{i}.attn.c_proj", heads[0].transpose(0, 1).reshape(x.shape))
            hidden = dense(f"h.{i}.mlp.c_fc", norm(f"h.{i}.ln_2", x))
            x = x + dense(f"h.{i}.mlp.c_proj", functional.gelu(hidden, approximate="tanh"))
        return norm("ln_f", x)

    def read(self, tokens: Array, start: int) -> Array:
        with torch.inference_mode():
            return self.w["wte.weight"] @ self.states(tokens, start, remembers=True)[-1]

    def train(self, tokens: Array) -> list[Array]:
        logits = self.states(tokens[:-1], 0, remembers=False) @ self.w["wte.weight"].T
        value = functional.cross_entropy(logits, tokens[1:])
        gradient = torch.autograd.grad(value, list(self.w.values()))
        with torch.no_grad():
            for weight, slope in zip(self.w.values(), gradient, strict=True):
                weight.sub_(slope, alpha=RATE)
        return [value.detach(), self.w[CHECKED_BIAS].detach().clone()]


def prompt_by(peer: Any) -> Callable[..., Any]:
    model = cache(peer)
    return lambda tokens: model().read(tokens, 0)


def decode_by(peer: Any) -> Callable[..., Any]:
    ready: list[Any] = []

    def decode(prompt: Array, tokens: Array) -> list[Array]:
        if not ready:
            ready.extend([peer(), [tokens[i : i + 1] for i in range(DECODED)]])
            ready[0].read(prompt, 0)
        return [ready[0].read(token, PROMPT + i) for i, token in enumerate(ready[1])]

    return decode


def train_by(peer: Any) -> Callable[..., Any]:
    model = cache(peer)
    return lambda tokens: model().train(tokens)


def row(name: str, lengths: list[int], by: Callable[[Any], Any], **fields: Any) -> Row:
    return Row(
        name,
        name,
        lambda generator: [generator.integers(0, VOCABULARY, length) for length in lengths],
        jax=by(InJax),
        torch=by(InTorch),
        goals=(Goal(1, ("JAX", "PyTorch")),),
        program="gpt2_workloads",
        settings=lambda: {"GPT2_MODEL": folder()},
        **fields,
    )


def rows() -> list[Row]:
    reference = Reference("transformers", expected_logits, 1e-3)
    return [
        row("gpt2_prompt", [PROMPT], prompt_by, reference=reference),
        row("gpt2_decode", [PROMPT, DECODED], decode_by, reference=reference),
        row("gpt2_train", [PROMPT + 1], train_by),
    ]
