"""What `verify` found in one assignment."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Findings:
    assignment: str
    problems: list[str] = field(default_factory=list)
    # What would make the checks or the feedback better, though nothing is known to be wrong.
    advice: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    # A measure that is worth knowing even when all is well.
    summary: str = ""

    def add(self, other: "Findings") -> None:
        self.problems += other.problems
        self.advice += other.advice
        self.counts += other.counts
