"""The two fixtures that hold answers: `student`, across the boundary, and `reference`, here."""

import contextlib
import functools
import random
import sys
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np
import pytest
from msgspec.structs import replace

from autograder.course.reference import Reference
from autograder.sandbox import wire
from autograder.sandbox.changes import ANY_SIZE, Changes
from autograder.sandbox.check_end import CheckEnd
from autograder.sandbox.notebook_end import NotebookEnd
from classkit.calling import Outcome
from classkit.reading.runnable import close_figures

# In bytes, of a solution's. A student's may be a few times the solution's largest.
LARGEST_RESULT = 256 * 2**20
# The parts of pyplot that say which figure is meant.
CURRENT_FIGURE = (
    *("gca", "gcf", "get_fignums"),
    *("figure", "subplots", "subplot", "axes", "clf", "close"),
)
# The side while a solution in this process plays the student's part.
IN_THE_ANSWER = "answer"


class StudentAndReference:
    """The two fixtures, for the checks of one question on one piece of work."""

    def __init__(self, link: CheckEnd, reference: Reference, functions: Collection[str]) -> None:
        self.link, self.solution, self._functions = link, reference, functions
        self._values: dict[str, Any] = {}
        self.used: set[str] = set()
        self.used_of_reference: set[str] = set()
        self.student, self.reference = _Student(self), _Reference(self)
        # A folder that both the check and the student's code can use.
        self.scratch: Callable[[], str | None] = lambda: None

    def of_student(self, name: str) -> Any:
        self.used.add(name)
        if self.link.guide.is_batched and name in self._functions:
            return lambda *args, **kwargs: self.link.request(name, name, "call", args, kwargs)
        return self.link.request(name, name, "value", (), {})

    def of_reference(self, name: str) -> Any:
        self.used_of_reference.add(name)
        self.link.changes.side = "reference"
        if name not in self._values:
            value = self.solution.fresh(name)
            is_called = callable(value) and not isinstance(value, type)
            self._values[name] = _OnCopies(value, self.link) if is_called else value
        return self._values[name]

    @contextlib.contextmanager
    def sharing_libraries(self) -> Iterator[None]:
        """A check's `seed` and its `plt.gca()` mean the student's, as they would in one process."""

        def there(module: str, name: str, /, *args: Any, **kwargs: Any) -> Any:
            library = self.link.request("", module, "import", [module], {})
            return getattr(library, name)(*args, **kwargs)

        def on_both(module: str, here: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
            here(*args, **kwargs)
            if self.link.changes.side != IN_THE_ANSWER:
                there(module, "seed", *args, **kwargs)

        def on_last_used(name: str, here: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
            if self.link.changes.side == "student":
                return there("matplotlib.pyplot", name, *args, **kwargs)
            return here(*args, **kwargs)

        pyplot = sys.modules.get("matplotlib.pyplot")
        try:
            with pytest.MonkeyPatch.context() as patch:
                for each in (random, np.random):
                    patch.setattr(
                        each, "seed", functools.partial(on_both, each.__name__, each.seed)
                    )
                for name in CURRENT_FIGURE if pyplot else ():
                    patch.setattr(
                        pyplot, name, functools.partial(on_last_used, name, getattr(pyplot, name))
                    )
                yield
        finally:
            close_figures()


class _Side:
    __slots__ = ("__sides__",)

    def __init__(self, sides: StudentAndReference) -> None:
        object.__setattr__(self, "__sides__", sides)


class _Student(_Side):
    """The notebook's names, as attributes."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__sides__.of_student(name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__sides__.used.add(name)
        self.__sides__.link.request("", "", "setattr", (name, value), {})

    def __delattr__(self, name: str) -> None:
        self.__sides__.used.add(name)
        self.__sides__.link.request("", "", "delattr", (name,), {})

    def __dir__(self) -> list[str]:
        return list(self.__sides__.link.request("", "", "dir", (), {}))


class _Reference(_Side):
    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__sides__.of_reference(name)


class _OnCopies:
    """A function of the reference's, which gets its arguments just as a student's does."""

    def __init__(self, function: Callable[..., Any], link: CheckEnd) -> None:
        self.__wrapped__, self._link = function, link

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        changes: Changes = self._link.changes
        values = [*args, *kwargs.values()]
        given = changes.as_given_to("reference", values)
        before = [changes.snapshot(value) for value in given]
        copies = [changes.restored(snapshot) for snapshot in before]
        keywords = dict(zip(kwargs, copies[len(args) :], strict=True))
        result = self.__wrapped__(*copies[: len(args)], **keywords)
        for at, copy in enumerate(copies if changes.visible else ()):
            if changes.snapshot(copy) != before[at]:
                changes.apply("reference", values[at], given[at], copy)
        return result


def link_to(
    solution: Reference, watch: Callable[[wire.Call, Outcome], None] | None = None
) -> CheckEnd:
    """A link like the one to the sandbox, whose other end is a solution in this process."""

    def send(request: wire.Call) -> Outcome:
        side, near.changes.side = near.changes.side, IN_THE_ANSWER
        outcome = far.serve(replace(request, explain=True))
        near.changes.side = side
        if outcome.error == "KeyboardInterrupt":
            raise KeyboardInterrupt
        if watch:
            watch(request, outcome)
        return outcome

    near = CheckEnd(send, ANY_SIZE)
    far = NotebookEnd(solution.notebook, near.perform, LARGEST_RESULT)
    return near
