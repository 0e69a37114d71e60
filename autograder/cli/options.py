"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.account import account_name


def _gradebook(context: typer.Context, out: Path) -> Path:
    from autograder.gradebook.location import default_gradebook

    source, course = context.get_parameter_source("out"), context.params.get("course")
    is_default = source and source.name == "DEFAULT"
    return default_gradebook(course and Path(course)) if is_default else out


CourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course",
        metavar="DIR",
        help="The course. Default: the nearest course.yml upwards, else the packaged course.",
        is_eager=True,  # The default of --out depends on it.
    ),
]
AssignmentIds = Annotated[
    list[str] | None, typer.Argument(metavar="[ID]...", help="Assignments. Default: all.")
]
AssignmentId = Annotated[
    str, typer.Argument(metavar="ASSIGNMENT", help="The assignment's id in course.yml.")
]
OutOption = Annotated[
    Path,
    typer.Option(
        "--out",
        metavar="DIR",
        help="The gradebook's folder. Default: gradebook/ in the course.",
        show_default=False,
        callback=_gradebook,
    ),
]
DEFAULT_OUT = Path("gradebook")
JobsOption = Annotated[
    int | None, typer.Option("--jobs", min=1, metavar="N", help="Workers. Default: one per core.")
]
UnconfinedOption = Annotated[
    bool,
    typer.Option("--unconfined", help="Run students' code with no sandbox, as if it were yours."),
]
ClusterOption = Annotated[
    str,
    typer.Option("--cluster", metavar="ADDRESS", help="Grade on this Dask scheduler's workers."),
]
ApplyOption = Annotated[bool, typer.Option("--apply", help="Approve the moves without asking.")]
ByOption = Annotated[
    str,
    typer.Option(
        "--by",
        metavar="NAME",
        default_factory=account_name,
        show_default=False,
        help="Who decides. Default: your login.",
    ),
]
