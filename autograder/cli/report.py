"""`report`."""

from autograder.cli.context import open_to_read
from autograder.cli.options import DEFAULT_OUT, AssignmentId, CourseOption, OutOption
from autograder.cli.printing import say


def report(
    assignment: AssignmentId, out: OutOption = DEFAULT_OUT, course: CourseOption = None
) -> None:
    """Write one page on the class: scores, common mistakes and unusually similar pairs."""
    from autograder.actions.class_report import write_class_report

    with open_to_read(out, course) as (book, loaded, _):
        say(f"Report: {write_class_report(book, loaded, loaded.assignment(assignment))}")
