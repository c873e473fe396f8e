"""Methods, each of which is drawn and judged as the free function that it stands for."""

from collections.abc import Callable
from dataclasses import replace

from cases import Call
from draw import Draw
from families import creation, elementwise, manipulation, products, reductions, statistics  # noqa: F401
from functions import FUNCTIONS


def _method(name: str, function: str, adapt: Callable[[Call], Call] = lambda call: call) -> None:
    free = FUNCTIONS[function]

    def drawer(draw: Draw) -> Call:
        return adapt(free.draw(draw))

    FUNCTIONS[f".{name}"] = replace(free, name=f".{name}", draw=drawer, weight=1)


def _one_option(call: Call) -> Call:
    return Call(*call.positional, **dict(list(call.named.items())[:1]))


SAME = """astype reshape ravel copy squeeze transpose swapaxes real imag conj round dot nonzero
sum prod mean var std max min argmax argmin all any"""

for name in SAME.split():
    _method(name, name)
for name in ("diagonal", "trace", "cumsum", "cumprod", "argsort"):
    _method(name, name, _one_option)
_method("T", "transpose", lambda call: Call(*call.positional))
_method("mT", "matrix_transpose")
_method("flatten", "ravel")
_method(
    "clip", "clip", lambda call: Call(*call.positional, **{"min": None, "max": None} | call.named)
)
