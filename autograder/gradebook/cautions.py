"""What staff should know about a grade, and what keeps it out of the LMS."""

from collections.abc import Collection, Iterable

from autograder.course.layout import Assignment
from autograder.gradebook.attempt_score import HandScore, is_for
from autograder.gradebook.attempts import Attempt
from autograder.gradebook.decisions import WRITTEN
from autograder.gradebook.lateness import days_late
from autograder.gradebook.roster import Roster
from autograder.gradebook.student_records import StudentRecord
from autograder.intake.submission import PAPER

NEWER_IN_MOODLE = "Moodle shows a newer hand-in. Download the submissions again."
GIVE_TIME = "Give the time with `autograder submitted {} STUDENT TIME`."


def attention(
    record: StudentRecord, attempt: Attempt, assignment: Assignment, by_hand: dict[str, HandScore]
) -> list[str]:
    held = (attempt.holds or {}).values()
    lines = [line for line in attempt.attention or () if line not in held]
    if attempt.score is None:
        return lines
    if (last := record.kept[-1]).score is None:
        why = " ".join(last.attention or ["It is not graded yet."])
        lines.append(f"The last attempt has no score, so an earlier one counts. {why}")
    times = (made.moment for made in record.decisions if made.kind == "time" and made.moment)
    if any(time > record.attempts[-1].received_at for time in times):
        lines.append(NEWER_IN_MOODLE)
    elif record.time_of(attempt) is None:
        at_stake = _may_cost(record, attempt, assignment)
        source = (record.corrected(attempt) or attempt).source
        if record.is_late(attempt):
            lines += [] if at_stake else ["Canvas marks it LATE. No penalty is taken here."]
        elif at_stake and source not in ("canvas", PAPER):
            worksheet = "Add the grading worksheet with `autograder roster add`."
            advice = worksheet if source == "moodle" else GIVE_TIME.format(assignment.id)
            lines.append(f"The hand-in has no time, so no penalty is taken. {advice}")
    for question, score in by_hand.items():
        answer = "The written answer" if question == WRITTEN else f"The answer to {question}"
        if score.earlier_mark:
            advice = "Mark it again." if score.key else "It is blank now, so it counts 0."
            lines.append(f"{answer} or its points changed after it was marked. {advice}")
        elif score.carried:
            lines.append(f"{answer} was marked before all of it was shown. Look at it again.")
    return lines


def holds(record: StudentRecord, attempt: Attempt, assignment: Assignment) -> list[str]:
    """Why the grade may not go to an LMS. An override of the total lifts these holds."""
    if attempt.score is None:
        return []
    lines = []
    unknown = record.is_late(attempt) and record.time_of(attempt) is None
    if unknown and _may_cost(record, attempt, assignment):
        lines.append(
            f"Canvas marks it LATE, but not by how much. {GIVE_TIME.format(assignment.id)}"
        )
    points, answers = attempt.points or {}, attempt.answers or {}
    is_current = points.items() >= assignment.points.items()
    is_current = is_current and answers.keys() >= assignment.settings.by_hand.keys()
    # Once it is regraded, the wait for approval holds it.
    if not (is_current or attempt.proposed_id):
        lines.append(
            f"Its questions or points have changed. Run `autograder regrade {assignment.id}`."
        )
    choice = record.choice
    since = [a for a in record.kept if not choice or a.received_at > choice.made_at]
    if choice:
        since = [each for each in since if each.id != choice.attempt_id]
    elif len(since) > (assignment.settings.attempts or 1) and PAPER in {a.source for a in since}:
        lines.append(
            "They took it both on paper and online. Say which counts with "
            f"`autograder choose {assignment.id} STUDENT NUMBER`."
        )
    if choice and since:
        lines.append("Work came in after an attempt was chosen. Choose again, or withdraw that.")
    # Canvas's download gives each id one name, so these files only looked like Canvas's.
    names = {a.name for a in since if a.source == "canvas" and not a.submitted_at}
    if len(names) > 1 and len({a.student for a in since}) == 1:
        lines.append(
            f"{' and '.join(sorted(names))} have the same id. `autograder discard` what is "
            "another student's and grade it by another name, or `autograder choose`."
        )
    return lines


def not_run(attempts: Iterable[Attempt], overridden: Collection[str]) -> list[str]:
    """The answers that the grader could not run. An override of the question lifts its hold."""
    holds = (each for attempt in attempts for each in (attempt.holds or {}).items())
    return list(dict.fromkeys(line for question, line in holds if question not in overridden))


def _may_cost(record: StudentRecord, attempt: Attempt, assignment: Assignment) -> bool:
    """Whether the work may have been late enough for a penalty."""
    due, settings = record.due(assignment), record.settings
    return bool(settings.late.charges and due and days_late(settings, due, attempt.received_at))


def outdated_overrides(
    record: StudentRecord, attempt: Attempt | None, questions: Collection[str]
) -> list[str]:
    return [
        f"The work changed after the override of {question or 'total'}. "
        "Give the override again, or withdraw it."
        for question, override in record.in_force("override").items()
        if question in questions and not is_for(override, attempt, record)
    ]


def unmatched(student: str, roster: Roster) -> str:
    if student.startswith("0") and roster.find(student.lstrip("0")):
        return "The roster has this id without its leading zeros, which a spreadsheet drops."
    command = f"autograder roster link {roster.assignment} ID STUDENT"
    return f"The hand-in matches no one student on the roster. Use `{command}`."
