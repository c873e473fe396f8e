"""Figures as text."""

from statistics import geometric_mean

from figures import OURS, Figures
from peers.row import PEERS

CONTENDERS = (OURS, *PEERS, "Eigen", "OpenBLAS")


def print_line(name: str, *cells: str) -> None:
    print((f"{name:<36}" + "".join(f"{cell:>14}" for cell in cells)).rstrip(), flush=True)


def print_heading(suite: str) -> None:
    print()
    print_line(suite, *CONTENDERS, "ratio (goal)")


def print_row(row: Figures) -> None:
    times = (
        f"{row.times[c]:,.{3 if row.times[c] < 10 else 1}f}" if c in row.times else ""
        for c in CONTENDERS
    )
    ratios = (f"{'*' * (r < goal.ratio)}{r:.2f} ({goal.ratio:.3g})" for goal, r in row.ratios())
    print_line(row.name, *times, *ratios)


def print_summary(rows: list[Figures]) -> None:
    if ratios := [row.ratios()[0][1] for row in rows if row.ratios()]:
        missed = sum(row.misses() for row in rows)
        mean = geometric_mean(ratios)
        print(f"Geometric mean of the first ratios: {mean:.2f}.", end=" ")
        print(f"Goals missed (*): {missed} of {len(ratios)} rows.")
    for row in rows:
        for reference, distance in row.distances.items():
            print(f"{row.name} is within {distance:.2g} of {reference}.")
    if sizes := {row.name: row.temporary_bytes for row in rows if row.temporary_bytes}:
        over = [
            f"{name} ({b[OURS]:,} to {b['JAX']:,})"
            for name, b in sizes.items()
            if b[OURS] > b["JAX"]
        ]
        print(f"Temporary bytes above XLA's, of {len(sizes)} rows: {', '.join(over) or 'none'}.")


def print_depth(rows: list[Figures]) -> None:
    """Threads, first calls and memory, of the rows that were measured in depth."""
    rows = [row for row in rows if row.first_call]
    if not rows:
        return
    print()
    print_line("", "one thread", "threads gain", "first call", "JAX's", "temporaries", "XLA's")
    for row in rows:
        assert row.one_thread
        print_line(
            row.name,
            f"{row.one_thread:,.2f}",
            f"{row.one_thread / row.times[OURS]:.2f}",
            *(f"{row.first_call[c]:,.0f}" for c in (OURS, "JAX")),
            *(f"{row.temporary_bytes[c]:,}" for c in (OURS, "JAX")),
        )
    share = geometric_mean(row.first_call[OURS] / row.first_call["JAX"] for row in rows)
    print(f"A first call takes {share:.2f} of JAX's time, as a geometric mean.")
