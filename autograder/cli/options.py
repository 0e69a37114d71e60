"""Arguments that several commands share."""

import getpass
from pathlib import Path
from typing import Annotated

import typer

CourseOption = Annotated[
    Path | None,
    typer.Option(
        "--course",
        metavar="DIR",
        help="The course. Default: the nearest course.yml upwards, else the packaged course.",
    ),
]
AssignmentIds = Annotated[
    list[str] | None, typer.Argument(metavar="[ID]...", help="Assignments. Default: all.")
]
AssignmentId = Annotated[
    str, typer.Argument(metavar="ASSIGNMENT", help="The assignment's id in course.yml.")
]
OutOption = Annotated[Path, typer.Option("--out", metavar="DIR", help="The gradebook's folder.")]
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
ByOption = Annotated[
    str,
    typer.Option(
        "--by",
        metavar="NAME",
        default_factory=lambda: getpass.getuser(),
        show_default=False,
        help="Who decides. Default: your login.",
    ),
]
