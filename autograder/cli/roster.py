"""`roster add`, `show`, `link`, `drop`, `merge` and `rename`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.context import open_to_change, open_to_read
from autograder.cli.options import DEFAULT_OUT, AssignmentId, ByOption, CourseOption, OutOption
from autograder.cli.printing import say, say_cases
from autograder.cli.roster_preview import named, roster_command, say_preview
from autograder.errors import UserError
from autograder.words import count

commands = typer.Typer(help="Say who is in the class, and whose each id is.", no_args_is_help=True)


Student = Annotated[str, typer.Argument(help="An id, username, email or name on the roster.")]


@commands.command()
def add(
    file: Annotated[Path, typer.Argument(help="The LMS's gradebook file, or a plain CSV.")],
    by: ByOption,
    assignment: Annotated[
        str, typer.Option(metavar="ID", help="For a Moodle worksheet, or one assignment's groups.")
    ] = "",
    preview: Annotated[
        bool, typer.Option("--preview", help="Say who is matched, new and gone, and stop.")
    ] = False,
    drop_missing: Annotated[
        bool, typer.Option("--drop-missing", help="Drop the students who are not in the file.")
    ] = False,
    apply: Annotated[bool, typer.Option("--apply", help="Add them without asking.")] = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Add a file's students to the roster. Those who are on it already gain the file's ids."""
    from autograder.actions.roster import add_sheet, drop_all, groups_not_taken
    from autograder.gradebook import roster
    from autograder.integrations.lms_files.sheet import LmsSheet

    sheet = LmsSheet(file)
    with open_to_change(out, course, create=True, by=by, cause="the roster") as (book, loaded):
        scope = assignment and loaded.assignment(assignment).id
        rows = list(sheet.students(scope).values())
        with book.reading() as db:
            found = roster.preview(db, rows, scope)
        say_preview(found, drop_missing)
        asks = (found.gone or (found.matched and found.new)) and sys.stdin.isatty() and not apply
        if preview or (asks and not typer.confirm("\nGo on?")):
            say("\nNothing was changed.")
            return
        add_sheet(book, loaded, sheet, scope)
        drop_all(book, found.gone if drop_missing else [], by)
        with book.reading() as db:
            size = len(roster.Roster(db).active)
        say(f"\nRead {count(len(rows), 'student')}. The roster has {size:,}.")
        for id in [] if scope else groups_not_taken(book, loaded, rows):
            say(f"{id} keeps the groups that it had. To change those, add --assignment {id}.")


@commands.command()
def drop(
    students: Annotated[list[str], typer.Argument(metavar="STUDENT...")],
    by: ByOption,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Bring them back.")] = False,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Take students out of the class. Their links and sessions end, and their record stays."""
    from autograder.actions.roster import find_person
    from autograder.gradebook import people

    with open_to_change(out, course, by=by, cause="the roster") as (book, _):
        with book.writing() as db:
            found = [find_person(db, student) for student in students]
            for person in found:
                (people.restore if withdraw else people.drop)(db, person.id, by)
        say_cases("In the class:" if withdraw else "Dropped:", named(found))


@commands.command()
def merge(
    duplicate: Student,
    student: Annotated[str, typer.Argument(help="Who they really are. This id and name stay.")],
    by: ByOption,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Make two entries on the roster one person, with the work and decisions of both."""
    from autograder.actions.roster import find_person
    from autograder.gradebook import people

    with open_to_change(out, course, by=by, cause="a merge") as (book, _):
        with book.reading() as db:
            gone, kept = find_person(db, duplicate), find_person(db, student)
        question = (
            f"Are {gone.name} ({gone.label}) and {kept.name} ({kept.label}) one person? "
            "A merge cannot be undone."
        )
        if gone.id != kept.id and sys.stdin.isatty() and not typer.confirm(question):
            say("Nothing was changed.")
            return
        with book.writing() as db:
            people.merge(db, kept.id, gone.id, by)
        say(f"{gone.name or 'The entry'} ({gone.label}) is now {kept.name} ({kept.label}).")
        if kept.dropped:
            say(f"They are dropped. To undo it: {roster_command('drop', kept.label, '--withdraw')}")


@commands.command()
def rename(
    student: Student,
    by: ByOption,
    name: Annotated[str, typer.Option(metavar="TEXT", help="Their name.")] = "",
    id: Annotated[str, typer.Option("--id", metavar="ID", help="Their id.")] = "",
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Correct a student's name or id. Work under the old one stays theirs."""
    from autograder.actions.roster import find_person
    from autograder.gradebook import people

    name, id = name.strip(), id.strip()
    if not (name or id):
        raise UserError("Give the new --name, the new --id, or both.")
    with open_to_change(out, course, by=by, cause="the roster") as (book, _):
        with book.writing() as db:
            person = find_person(db, student)
            people.rename(db, person.id, by, name=name, id=id)
        say(f"{person.name} ({person.label}) is now {name or person.name} ({id or person.label}).")


@commands.command()
def show(
    assignment: Annotated[str | None, typer.Argument(help="List its gaps instead.")] = None,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """List the roster, or who is missing or unmatched for an assignment."""
    from autograder.gradebook.quiz_access import status_in_words
    from autograder.gradebook.roster import Roster
    from autograder.gradebook.sittings import accounts_in_mid_quiz

    with open_to_read(out, course) as (book, loaded, term), book.reading() as db:
        people = Roster(db, assignment or "").people.values()
        grades = term[loaded.assignment(assignment).id] if assignment else []
        sitting = accounts_in_mid_quiz(db, assignment or "")
    if not people:
        say("The roster is empty. Fill it with `autograder roster add FILE`.")
    elif assignment is None:
        for person in people:
            ids = (f"{kind}={value}" for kind, value in sorted(person.aliases))
            notes = person.group and f"group={person.group}", "dropped" * person.dropped
            say("  ".join(filter(None, [person.name, *ids, *notes])))
    else:
        missing = [(g.student, g.name) for g in grades if status_in_words(g, sitting) == "missing"]
        unmatched = [(g.student, g.name) for g in grades if g.attempt and not g.record.person]
        say(f"{len(missing)} missing, {len(unmatched)} unmatched.")
        for heading, cases in ("Nothing handed in:", missing), ("Not on the roster:", unmatched):
            say_cases(heading, ((student, name or "no name") for student, name in cases))
        if unmatched:
            say(f"\nSay whose each is: autograder roster link {assignment} ID STUDENT")


@commands.command()
def link(
    assignment: AssignmentId,
    hand_in: Annotated[str, typer.Argument(metavar="ID", help="The id on the hand-in.")],
    student: Student,
    out: OutOption = DEFAULT_OUT,
    course: CourseOption = None,
) -> None:
    """Confirm whose an unmatched hand-in is."""
    from autograder.actions.roster import confirm_link

    with open_to_change(out, course, cause="a link") as (book, loaded):
        person = confirm_link(book, loaded.assignment(assignment), hand_in, student)
        say(f"{hand_in} is {person.name or 'now'} ({person.label}).")
