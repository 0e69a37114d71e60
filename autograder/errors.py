"""Faults that the user can fix. The command line prints them without a traceback."""

import contextlib
from collections.abc import Iterator


class UserError(Exception):
    """Says where, what is wrong and what to do next."""


class CourseError(UserError):
    """A fault in the course's own files."""


class ConfinementError(UserError):
    """Student code cannot be confined on this machine."""


@contextlib.contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional dependency."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UserError(
            f"This command needs {error.name}, which comes with the {extra!r} extra. "
            f'In the checkout, run: pip install ".[{extra}]"'
        ) from None
