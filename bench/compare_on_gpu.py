"""Checks arrayjit's results on a GPU against JAX's, and times it beside JAX and PyTorch."""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # three contenders share the memory

import jax
import numpy as np
import torch

from peers import gpu
from peers.row import Row
from timers import THOROUGH, Program, native_timer

PEERS = ("JAX", "torch.compile", "PyTorch")
TORCH_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def wait_for(results: Any) -> None:
    jax.block_until_ready(results)
    if TORCH_DEVICE == "cuda":
        torch.cuda.synchronize()


def microseconds(call: Callable[[], Any]) -> float:
    """A round queues many calls, and then waits for them all."""

    def run(count: int) -> float:
        began = time.perf_counter()
        for _ in range(count - 1):
            call()
        wait_for(call())
        return (time.perf_counter() - began) / count

    run(3)
    count = max(1, round(THOROUGH.seconds / run(5)))
    return 1e6 * statistics.median(run(count) for _ in range(THOROUGH.rounds))


def copy_bandwidth(shrink: int) -> float:
    """Bytes read and written in a microsecond."""
    source = torch.randn((1 << 28) // shrink**2, device=TORCH_DEVICE)
    return 2 * int(source.nbytes) / microseconds(partial(torch.empty_like(source).copy_, source))


def check(row: Row, contender: str, results: list[Any], expected: list[Any]) -> None:
    for result, wanted in zip(results, expected, strict=True):
        given = torch.as_tensor(result, device=TORCH_DEVICE).ravel().double()
        error = float((given - wanted).abs().max() / wanted.abs().max())
        if not error <= row.tolerance:
            raise AssertionError(f"{contender} differs from JAX on {row.name} by {error:.3g}")


def measure(row: Row, workloads: Path, peers: list[str], folder: Path) -> dict[str, float]:
    inputs = row.inputs(np.random.default_rng(0))
    for number, values in enumerate([*inputs, *row.constants]):
        np.save(folder / f"in{number}.npy", values)
    assert row.jax
    calls = {"JAX": partial(row.jax, *map(jax.device_put, inputs))}
    if row.torch:
        tensors = [torch.tensor(x, device=TORCH_DEVICE) for x in inputs]
        torch.compiler.reset()
        calls["PyTorch"] = partial(row.torch, *tensors)
        calls["torch.compile"] = partial(torch.compile(row.torch, dynamic=False), *tensors)
    outputs = [np.array(x) for x in jax.tree.leaves(calls["JAX"]())]
    expected = [torch.tensor(x, device=TORCH_DEVICE).ravel().double() for x in outputs]

    ours = Program((workloads, "cuda", row.workload, folder))
    figures = {"arrayjit": native_timer(ours, THOROUGH)()}
    check(row, "arrayjit", [np.load(path) for path in sorted(folder.glob("out*.npy"))], expected)
    for peer in filter(calls.__contains__, peers):
        if peer != "JAX":
            check(row, peer, jax.tree.leaves(calls[peer]()), expected)
        figures[peer] = microseconds(calls[peer])
    return {**figures, "bytes": sum(x.nbytes for x in [*inputs, *outputs])}


def print_line(name: str, *cells: str) -> None:
    print(f"{name:<24}" + "".join(f"{cell:>14}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", type=Path, help="the program that runs arrayjit's side")
    parser.add_argument("rows", nargs="*", help="by default all")
    parser.add_argument("--peers", nargs="+", choices=PEERS[1:], default=[], help="besides JAX")
    parser.add_argument("--shrink", type=int, default=1, help="divides the sizes, to rehearse")
    parser.add_argument("--json", type=Path, help="where to write the figures")
    options = parser.parse_args()
    jax.config.update("jax_default_matmul_precision", "highest")  # its default is TF32
    rows = {row.name: row for row in gpu.rows(options.shrink)}
    if unknown := set(options.rows) - set(rows):
        parser.error(f"no row is named {', '.join(unknown)}; choose from {', '.join(rows)}")

    bandwidth = copy_bandwidth(options.shrink)
    print(f"{jax.devices()[0].device_kind}. JAX {jax.__version__}, PyTorch {torch.__version__}.")
    print(f"A copy moves {bandwidth / 1000:,.0f} GB/s. Microseconds a call:")
    print_line("", "arrayjit", *PEERS, "x JAX", "% of a copy")
    report = {}
    for name in options.rows or rows:
        with tempfile.TemporaryDirectory() as folder:
            figures = measure(rows[name], options.workloads, ["JAX", *options.peers], Path(folder))
        ours = figures["arrayjit"]
        share = f"{100 * figures['bytes'] / ours / bandwidth:.0f}"
        print_line(
            name,
            *(f"{figures[c]:,.1f}" if c in figures else "" for c in ("arrayjit", *PEERS)),
            f"{figures['JAX'] / ours:.2f}",
            share if name in gpu.BOUND_BY_MEMORY else "",
        )
        report[name] = figures
        if options.json:
            options.json.write_text(json.dumps({"copy": bandwidth, "rows": report}, indent=1))


if __name__ == "__main__":
    main()
