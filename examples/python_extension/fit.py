"""Finds a spring's stiffness from where it leaves a mass, through the C++ in spring.cpp."""

import numpy as np
import spring

import arrayjit as aj

starts = np.linspace(0.5, 2.0, 8)
seen = spring.position_after({"stiffness": 3.0, "damping": 0.2}, starts, 100)


def loss(stiffness: aj.Array) -> aj.Array:
    ends = spring.position_after({"stiffness": stiffness, "damping": 0.2}, starts, 100)
    return aj.mean((ends - seen) ** 2)


step = aj.function(lambda stiffness: stiffness - 2 * aj.grad(loss)(stiffness))
guess = aj.asarray(1.0)
for _ in range(100):
    guess = step(guess)
print(f"stiffness {guess:.4f}")
