"""The instructor's commands."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.options import AssignmentIds, CourseOption
from autograder.course.layout import load_course

commands = typer.Typer()
PANEL = "For instructors"


@commands.command(rich_help_panel=PANEL)
def build(ids: AssignmentIds = None, course_folder: CourseOption = None) -> None:
    """Turn solutions into handouts and public checks."""
    from autograder.authoring.build import build
    from autograder.course.imported import rebuild

    course = load_course(course_folder, refresh=False)
    chosen = course.assignments(ids)
    for assignment in (each for each in chosen if each.settings.imported):
        print(rebuild(course.root, assignment.id))
    for path in build(course, [each for each in chosen if not each.settings.imported]):
        print(f"Wrote {path}")
    for assignment in (each for each in chosen if each.settings.quiz):
        print(f"{assignment.id} is a quiz, so it has no handout. Its questions load and draw.")
    if not course.settings.assignments:
        print("course.yml lists no assignment yet. Start one with `autograder new ID`.")


@commands.command(rich_help_panel=PANEL)
def verify(
    ids: AssignmentIds = None,
    seeds: Annotated[
        int | None,
        typer.Option(min=1, help="How many seeds to try. Default: 3, and 1,000 for a quiz."),
    ] = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail on advice too.")] = False,
    course_folder: CourseOption = None,
) -> None:
    """Prove that right answers earn full marks, wrong ones do not, and nothing leaks."""
    from collections import Counter

    from autograder.authoring.build import make_ready
    from autograder.authoring.verify import verify_all

    course = load_course(course_folder)
    total: Counter[str] = Counter()
    failed = False
    chosen = course.assignments(ids)
    for assignment in (each for each in chosen if each.settings.imported):
        make_ready(course, assignment)
        print(f"{assignment.id}: ok. It is imported, so `autograder build` reports on it.")
    for findings in verify_all(course, [a for a in chosen if not a.settings.imported], seeds):
        total.update(findings.counts)
        problems = findings.problems + findings.advice * strict
        failed |= bool(problems)
        verdict = f"FAILED, {len(problems)} to fix" if problems else "ok"
        verdict += f". {findings.summary}" if findings.summary else ""
        advice = [f"Advice: {line}" for line in findings.advice if not strict]
        print(f"{findings.assignment}: {verdict}", *problems, *advice, sep="\n  - ", flush=True)
    print(", ".join(f"{count} {what}" for what, count in total.items()))
    raise typer.Exit(failed)


@commands.command(rich_help_panel=PANEL)
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    blank: Annotated[bool, typer.Option("--blank", help="Start with no assignment.")] = False,
) -> None:
    """Start a course, as a copy of the packaged one or blank, with a fresh seed."""
    from autograder.authoring.scaffold import local_zone, start_course

    start_course(folder, blank)
    print(f"The course is in {folder}. Keep it private: students get only `autograder release ID`.")
    print(f"Its deadlines are in {local_zone()}. If yours are not, edit `time_zone` in course.yml.")
    if blank:
        print("To see an assignment's files, run this in it: autograder new ID")
        print("To bring in what you have for nbgrader or otter: autograder import SOURCE")


@commands.command(rich_help_panel=PANEL)
def new(
    name: Annotated[str, typer.Argument(metavar="ID")], course_folder: CourseOption = None
) -> None:
    """Start an assignment that already passes verify."""
    from autograder.authoring.build import build
    from autograder.authoring.scaffold import add_assignment

    course = add_assignment(load_course(course_folder), name)
    list(build(course, course.assignments([name])))
    assignment = course.assignment(name)
    print(f"Edit {assignment.sources} and {assignment.hidden_checks}.")
    print(f"Then run: autograder build {name} && autograder verify {name}")


@commands.command("import", rich_help_panel=PANEL)
def import_(
    source: Annotated[
        Path, typer.Argument(metavar="SOURCE", help="A notebook, a folder or an otter zip.")
    ],
    name: Annotated[
        str | None, typer.Option("--as", metavar="ID", help="By default, the source's own name.")
    ] = None,
    course_folder: CourseOption = None,
) -> None:
    """Take in assignments that were written for nbgrader or otter, as they are."""
    from autograder.integrations.importing.command import import_assignments

    course = load_course(course_folder)
    first, *_ = import_assignments(course, source, name, lambda text: print(text, flush=True))
    print(f"From now on, edit the notebooks under {course.root / 'solutions'}.")
    print(f"To grade, run: autograder grade {first} SUBMISSIONS")


@commands.command(rich_help_panel=PANEL)
def release(
    name: Annotated[str, typer.Argument(metavar="ID")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the zip.")] = Path(
        "release"
    ),
    course_folder: CourseOption = None,
) -> None:
    """Write the zip that students download: the handout, the kit and how to start."""
    from autograder.authoring.release import answers_given_away, write_release

    course = load_course(course_folder)
    print(f"Wrote {write_release(course, course.assignment(name), out)}")
    for line in answers_given_away(course, course.assignment(name)):
        print(f"Before you post it: {line}")
