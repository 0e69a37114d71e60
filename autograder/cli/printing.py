"""What the TA's commands print."""

import re
import shlex
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.gradebook.location import default_gradebook
from autograder.words import name_list

CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "") -> None:
    """Students' text must not drive the terminal."""
    encoding = sys.stdout.encoding
    print(CONTROL.sub("?", text).encode(encoding, "replace").decode(encoding))


def say_cases(heading: str, cases: Iterable[tuple[str, str]], limit: int | None = None) -> None:
    """List (student, message) pairs, with one line for the students who share a message."""
    students = defaultdict(list)
    for student, message in cases:
        students[message].append(student)
    if students:
        say(f"\n{heading}")
    for message, names in students.items():
        say(f"  {name_list(names, limit)}: {message}")


def with_out(text: str, out: Path) -> str:
    """Make the commands that `text` quotes work on this gradebook."""
    if "`" not in text or out == default_gradebook(None):
        return text
    option = f" --out {shlex.quote(str(out))}"
    return re.sub(r"(?<=`)autograder [^`]+(?=`)", lambda found: found[0] + option, text)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=5)
    task = bar.add_task("Grading")

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if done == 0:
            bar.start()
        elif done == total:
            bar.stop()

    try:
        yield advance
    finally:
        bar.stop()
