"""The table of functions under test, which the modules of `families` fill."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cases import Call, Case, Naming, Outcome, Refusal, Way
from draw import Draw
from judge import EXACT, Tolerance, Twin

Drawer = Callable[[Draw], Call]


@dataclass(frozen=True)
class Function:
    name: str
    draw: Drawer
    twin: Twin
    tolerance: Tolerance
    complex_tolerance: Tolerance
    weight: int  # its cases in each round over the table

    def case(self, seed: int, number: int, way: Way | None = None) -> Case:
        """A case depends on nothing but these, so that it can be replayed alone."""
        draw = Draw(f"{seed} {self.name} {number}")
        drawn = draw.choices(list(Way), [5, 2.5, 1, 1.5])[0]
        call, boxed = self.draw(draw), draw.chance(0.3)
        naming = Naming(draw.getrandbits(32), ones=draw.chance(0.4), counts=draw.chance(0.5))
        return Case(self.name, call, way or drawn, boxed, naming)

    def tolerance_of(self, call: Call) -> Tolerance:
        dtypes = [getattr(leaf, "dtype", leaf) for leaf in call.plain().leaves()]
        is_complex = any(isinstance(x, complex) or getattr(x, "kind", "") == "c" for x in dtypes)
        return self.complex_tolerance if is_complex else self.tolerance


FUNCTIONS: dict[str, Function] = {}


def cases_of(
    names: str,
    tolerance: Tolerance = EXACT,
    *,
    on_complex: Tolerance | None = None,
    twin: Twin | None = None,
    weight: int = 1,
) -> Callable[[Drawer], Drawer]:
    """Makes a function the source of calls to each of the names.

    The twin is by default NumPy's function of that name.
    """

    def add(draw: Drawer) -> Drawer:
        for name in names.split():
            assert name not in FUNCTIONS, name
            FUNCTIONS[name] = Function(
                name, draw, twin or getattr(np, name), tolerance, on_complex or tolerance, weight
            )
        return draw

    return add


def outcome_of(twin: Twin, call: Call) -> Outcome:
    try:
        result: Any = call.apply(twin)
    except (ArithmeticError, IndexError, TypeError, ValueError) as error:
        return Refusal(type(error).__name__, str(error))
    results = result if isinstance(result, list | tuple) else [result]
    # An empty array stands for its dtype, as it does in the driver's replies.
    return [np.zeros(0, x) if isinstance(x, np.dtype) else np.asarray(x) for x in results]
