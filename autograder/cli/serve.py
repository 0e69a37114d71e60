"""`serve`, and `roster links`."""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.context import course_for
from autograder.cli.move_messages import say_found
from autograder.cli.options import (
    DEFAULT_OUT,
    ClusterOption,
    CourseOption,
    JobsOption,
    OutOption,
    UnconfinedOption,
)
from autograder.errors import UserError, needs_extra
from autograder.grading.pool_options import Workers

if TYPE_CHECKING:
    from autograder.course.layout import Course
    from autograder.gradebook.database import Gradebook

LOOPBACK, PORT = "127.0.0.1", 8000
PortOption = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0: any.")]
# Plain HTTP would show sign-in links and grades to the network.
PUBLIC_URL = re.compile(r"(https://[a-z0-9.-]+|http://(localhost|127\.0\.0\.1))(:\d+)?")


def serve(
    out: OutOption = DEFAULT_OUT,
    port: PortOption = PORT,
    url: Annotated[
        str, typer.Option(help="The HTTPS address at which your proxy shows the server.")
    ] = "",
    host: Annotated[str, typer.Option(help="The address to listen on.")] = LOOPBACK,
    jobs: JobsOption = None,
    course: CourseOption = None,
    unconfined: UnconfinedOption = False,
    cluster: ClusterOption = "",
) -> None:
    """Take submissions in the browser or from an LMS, and grade them as they come."""
    if url or host != LOOPBACK:
        url = public_url(url)
    run_server(course_for(out, course), out, Workers(jobs, unconfined, cluster), host, port, url)


def public_url(typed: str) -> str:
    if not PUBLIC_URL.fullmatch(url := typed.lower().rstrip("/").removesuffix(":443")):
        raise UserError(
            "Give --url as https://grader.example.edu, with no path: the address of the proxy "
            "in front of this server. See docs/server.md."
        )
    return url


def run_server(
    course: "Course",
    out: Path,
    workers: Workers,
    host: str,
    port: int,
    url: str = "",
    ready: "Callable[[Gradebook, str], None]" = lambda book, url: None,
) -> None:
    with needs_extra("web"):
        from autograder.web import app
    from autograder.gradebook.database import Gradebook
    from autograder.gradebook.location import remember_course
    from autograder.gradebook.moves import review

    def announce(link: str) -> None:
        """The link comes first, where a script looks for it."""
        print(f"Staff sign-in, good for a day: {link}")
        ready(book, address)
        print("Stop the server with Ctrl-C.")
        say_found(found, out)
        sys.stdout.flush()

    with app.listen(host, port) as listener, Gradebook(out.resolve(), create=True) as book:
        remember_course(out, course.root)
        found = review(book, course)
        address = url or f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        app.serve(course, book, workers, listener, address, announce)


def links(
    url: Annotated[
        str, typer.Option(help="The server's address. Default: where it last ran.")
    ] = "",
    replace: Annotated[
        bool, typer.Option("--replace", help="End the students' earlier links.")
    ] = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Print a new sign-in link for each student, as CSV."""
    from autograder.actions.links import last_url, students_links
    from autograder.gradebook.database import Gradebook

    with Gradebook(out) as book:
        address = public_url(url) if url else last_url(book) or f"http://{LOOPBACK}:{PORT}"
        with book.writing() as db:
            table = students_links(db, address, replace=replace)
    sys.stdout.write(table)
