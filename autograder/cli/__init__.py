"""The command line: a thin front. Commands import what they need, so that start-up stays quick."""

import atexit
import errno
import gc
import os
import sys
from typing import Annotated

import typer

from autograder.cli import (
    authoring,
    canvas,
    decide,
    demo,
    export,
    grade,
    lms,
    marking,
    quiz,
    report,
    roster,
    serve,
    term,
)
from autograder.errors import UserError

app = typer.Typer(
    help="Grade notebooks in a sandbox, give feedback that teaches, and send grades to the LMS.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def _show_version(is_asked_for: bool) -> None:
    if is_asked_for:
        from importlib.metadata import version

        print(version("course-autograder"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


app.command()(grade.grade)
app.command()(grade.regrade)
app.command()(quiz.quiz)
app.add_typer(term.commands)
app.command()(demo.demo)
app.command()(report.report)
app.command()(serve.serve)
roster.commands.command()(serve.links)
app.add_typer(roster.commands, name="roster")
app.add_typer(marking.commands, name="marking")
app.add_typer(export.commands, name="export")
app.add_typer(decide.commands)
app.add_typer(canvas.commands, name="canvas")
app.add_typer(lms.commands, name="lms")
app.add_typer(authoring.commands)


def main() -> None:
    # Workers fill the cores, so BLAS must not start threads of its own.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    # A term's grades are many small objects that all stay alive, so frequent sweeps find nothing.
    gc.set_threshold(500_000)
    # Nor is there any point in a last sweep, just before the process ends.
    atexit.register(gc.freeze)
    try:
        app()
    except UserError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
    except OSError as error:
        if not (error.filename or error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
            raise
        where = f"{error.filename}: " if error.filename else ""
        print(f"Error: {where}{error.strerror}. Fix that, then run it again.", file=sys.stderr)
        sys.exit(1)
