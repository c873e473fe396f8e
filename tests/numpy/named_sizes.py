"""The signatures of the dynamic way, and all that it may refuse although NumPy does not."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass

from cases import Case, Naming, Outcome, Refusal, Shape, Way


class Namer:
    """Names the axes of one call's arrays. Equal sizes share a name always, often or never."""

    def __init__(self, naming: Naming) -> None:
        self._random = random.Random(naming.seed)
        self._ones = naming.ones
        self._spellings = self._random.choice([1, 2, 1000])
        self._constant_share = self._random.choice([0, 0, 0.3])

    def sizes(self, shape: Shape) -> list[int | str]:
        return [self._size(size) for size in shape]

    def _size(self, size: int) -> int | str:
        if (size == 1 and not self._ones) or self._random.random() < self._constant_share:
            return size
        return f"n{size}_{self._random.randrange(self._spellings)}"


@dataclass(frozen=True)
class Limit:
    reason: str
    applies: Callable[[Case], bool]
    message: str  # a pattern


def _among(names: str) -> Callable[[Case], bool]:
    return lambda case: case.name in names.split()


def _may_broadcast(case: Case) -> bool:
    return len(case.call.arrays()) > 1 or _among("broadcast_to full")(case)


def _has_empty_mask(case: Case) -> bool:
    return any(x.dtype.kind == "b" and x.size == 0 for x in case.call.arrays())


def _picks_integers(case: Case) -> bool:
    is_quantile = _among("nanquantile nanpercentile")(case)
    return is_quantile and case.call.arrays()[0].dtype.kind in "biu"


LIMITS = [
    Limit("a symbolic size does not stretch", _may_broadcast, r"always 1 is stretched.* is 1\b"),
    Limit("a symbolic size does not stretch", _among("repeat .repeat"), r"one count.* is 1\b"),
    Limit(
        "an empty mask must match its axis", _has_empty_mask, "a mask of shape .* does not match"
    ),
    Limit("the rank would depend on a size", _among("squeeze .squeeze"), "name those to remove"),
    Limit("the rank would depend on a size", _among("cov corrcoef"), "one variable"),
    Limit("the dtype would depend on a size", _picks_integers, "empty along the reduced axes"),
    Limit("the number of results would depend on a size", _among("unstack"), "number of results"),
]


def limit_met(case: Case, actual: Outcome) -> str | None:
    """Why the dynamic way may refuse a call as it has, if it may."""
    if case.way is not Way.DYNAMIC or not isinstance(actual, Refusal):
        return None
    met = (x for x in LIMITS if x.applies(case) and re.search(x.message, actual.message))
    return next((limit.reason for limit in met), None)
