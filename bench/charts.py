"""Figures as pictures."""

from pathlib import Path

from matplotlib.figure import Figure

from figures import OURS, Figures
from peers.arrays import SIGMOID_SIZES

METADATA = {"Date": None}


def draw_ratios(rows: list[Figures], path: Path) -> None:
    figure = Figure(figsize=(7, 1.2 + 0.25 * len(rows)), layout="constrained")
    axes = figure.subplots()
    names = [row.name for row in rows]
    goals, ratios = zip(*(row.ratios()[0] for row in rows), strict=True)
    axes.barh(names, [ratio - 1 for ratio in ratios], left=1, label="measured")
    for place, (goal, ratio) in enumerate(zip(goals, ratios, strict=True)):
        axes.text(1.06 * max(ratio, goal.ratio), place, f"{ratio:.2f}", fontsize=8, va="center")
    axes.scatter([goal.ratio for goal in goals], names, marker="|", color="black", label="goal")
    axes.set_xscale("log")
    axes.set_xlim(min(0.9, *ratios), 2 * max(ratios))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("times as fast as the fastest of NumPy, JAX, PyTorch and torch.compile")
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(path, metadata=METADATA)


def draw_sigmoid(rows: dict[str, Figures], path: Path) -> None:
    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for label, row, contender in (
        ("NumPy", "sigmoid", "NumPy"),
        ("JAX", "sigmoid", "JAX"),
        ("arrayjit, eager", "eager_sigmoid", OURS),
        ("arrayjit, compiled", "sigmoid", OURS),
    ):
        sizes = [n for n in SIGMOID_SIZES if f"{row}_{n}" in rows]
        axes.loglog(sizes, [rows[f"{row}_{n}"].times[contender] for n in sizes], "o-", label=label)
    axes.set(title="1 / (1 + exp(-x))", xlabel="elements", ylabel="microseconds a call")
    axes.legend()
    figure.savefig(path, metadata=METADATA)
