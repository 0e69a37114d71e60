"""`demo`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.grade import summarise
from autograder.cli.printing import progress_bar, say
from autograder.cli.serve import LOOPBACK, PORT, PortOption, run_server
from autograder.errors import ConfinementError, needs_extra
from autograder.grading.pool_options import Workers

if TYPE_CHECKING:
    from autograder.gradebook.database import Gradebook


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to put it all.")] = Path("demo"),
    serve: Annotated[bool, typer.Option("--serve", help="Then open the site on it.")] = False,
    port: PortOption = PORT,
) -> None:
    """Grade a generated class of 30, with right, wrong and damaged work."""
    from autograder.actions.grade import grade_batch
    from autograder.course.layout import load_course, packaged_course
    from autograder.demo.sample_class import demo_assignment, write_class

    if serve:
        with needs_extra("web"):
            import autograder.web.app  # noqa: F401
    course, workers = load_course(packaged_course()), Workers()
    assignment = demo_assignment(course)
    work, book = out / "submissions", out / "gradebook"
    write_class(assignment, work)
    say(f"Wrote a generated class to {work}. Grading it as this command would:")
    say(f"  autograder grade {assignment.id} {work} --out {book}\n")
    with progress_bar() as progress:
        grade = partial(grade_batch, course, assignment, [work], book, progress=progress)
        try:
            batch = grade(workers=workers)
        except ConfinementError as refusal:
            # The site would run whatever is uploaded to it.
            if serve:
                raise
            say(str(refusal).partition("\n")[0])
            say("The demo runs only our own sample code, so it goes on unconfined.\n")
            batch = grade(workers=Workers(unconfined=True))
    summarise(batch, assignment, book)
    say(f"\nOpen a page: {(book / assignment.id / 'feedback' / 's001.html').resolve().as_uri()}")
    if serve:
        say("")
        ready = partial(_admit, assignment.id)
        run_server(course, book, workers, LOOPBACK, port, ready=ready)


def _admit(assignment: str, book: "Gradebook", url: str) -> None:
    """Put the generated class on the roster, open its assignment, and let one student in."""
    from autograder.actions.links import replace_students_link
    from autograder.actions.roster import find_person
    from autograder.gradebook.attempts import read_attempts
    from autograder.gradebook.openings import set_opening
    from autograder.gradebook.roster import RosterRow, enrol

    with book.writing() as db:
        ids = dict.fromkeys(attempt.student for attempt in read_attempts(db, assignment))
        enrol(db, [RosterRow("", {"id": id}) for id in ids])
        set_opening(db, assignment, True, "the demo")
        # Under another host name, one browser can hold this session beside the staff's.
        apart = url.replace(LOOPBACK, "localhost")
        link = replace_students_link(db, apart, find_person(db, "s001"), "")
    print(f"A student's sign-in: {link}")
