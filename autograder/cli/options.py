"""Arguments that several commands share."""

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
