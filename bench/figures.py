"""What is measured on one row."""

from dataclasses import dataclass, field

from peers.row import Goal

OURS = "arrayjit"
Times = dict[str, float]  # microseconds, by contender


@dataclass
class Figures:
    name: str
    goals: tuple[Goal, ...]
    times: Times
    one_thread: float | None = None  # ours
    first_call: Times = field(default_factory=dict)
    temporary_bytes: dict[str, int] = field(default_factory=dict)
    distances: dict[str, float] = field(default_factory=dict)  # of our results, by reference

    def ratio(self, goal: Goal) -> float | None:
        """How many times as fast as the fastest of the goal's peers we are."""
        theirs = [self.times[peer] for peer in goal.peers if peer in self.times]
        return min(theirs) / self.times[OURS] if theirs else None

    def ratios(self) -> list[tuple[Goal, float]]:
        return [(goal, ratio) for goal in self.goals if (ratio := self.ratio(goal))]

    def misses(self) -> bool:
        return any(ratio < goal.ratio for goal, ratio in self.ratios())
