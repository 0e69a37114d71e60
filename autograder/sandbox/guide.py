"""What the solution did in one check. A student's answer may do no more on the check's side.

Above all, where the solution gave data, the answer's result is copied. So no object can stand in
for a number, and forward the arithmetic by which the check compares it.

A result is known by its label, which says how the check came by it: `make_counter call call`. An
object that came by several ways has a line for each.
"""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

# From the least that it allows to the most. A container is copied, but has handles in it.
Form = Literal["data", "container", "object"]
FORMS: tuple[Form, ...] = ("data", "container", "object")
MAX_LABEL, MOST_WAYS = 80, 8


@dataclass
class Guide:
    # By label.
    forms: dict[str, Form] = field(default_factory=dict)
    requests: int = 0
    # One of its calls raised an exception, as the check expects.
    raised: bool = False
    # It found two of the notebook's objects unequal.
    tells_apart: bool = False
    changed_arguments: bool = False
    # All its results were data, and it needed nothing of the check: its calls can go in a batch.
    is_batched: bool = False
    # The solution is running now, and all of the above is being noted.
    learning: bool = False

    def learn(self, label: str, form: Form) -> None:
        for way in label.split("\n") if self.learning else ():
            self.forms[way] = max(form, self.forms.get(way, form), key=FORMS.index)

    def allows(self, label: str) -> Form:
        if self.is_batched or self.learning:
            return "data" if self.is_batched else "object"
        if "\n" not in label:
            return self.forms.get(label, "object")
        return min((self.forms.get(way, "object") for way in label.split("\n")), key=FORMS.index)


def label_after(label: str, operation: str, args: Sequence[Any]) -> str:
    if operation == "getattr":
        return f".{args[0]}"
    return label if operation == "value" else part_of(label, operation)


@functools.lru_cache(maxsize=4096)
def part_of(label: str, step: object) -> str:
    return "\n".join(f"{way} {step}"[-MAX_LABEL:] for way in label.split("\n"))


@functools.lru_cache(maxsize=4096)
def joined(label: str, other: str) -> str:
    ways = dict.fromkeys(f"{label}\n{other}".strip("\n").split("\n"))
    return "\n".join(list(ways)[-MOST_WAYS:])
