"""What is left to do in the whole term."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.course.layout import Assignment, Course
from autograder.gradebook.attempts import assignments_on_record
from autograder.gradebook.cautions import NEWER_IN_MOODLE
from autograder.gradebook.database import Gradebook
from autograder.gradebook.differences import differences
from autograder.gradebook.grades import Grade, Term
from autograder.gradebook.moves import waiting_moves
from autograder.gradebook.quiz_access import TAKING_IT, phase_now, status_in_words
from autograder.gradebook.regrade_requests import open_requests
from autograder.gradebook.seen_totals import in_short
from autograder.gradebook.sittings import accounts_in_mid_quiz
from autograder.grading.fingerprint import fingerprint
from autograder.words import count

# What a student is listed under, and the advice that they share with the others there.
Finding = tuple[str, str]
# These are worth knowing, and no command makes them go away.
NOTES = ("missing", TAKING_IT, "note")


@dataclass
class StatusItem:
    label: str
    advice: str
    students: list[str] = field(default_factory=list)

    @property
    def needs_person(self) -> bool:
        return self.label not in NOTES


@dataclass
class AssignmentStatus:
    assignment: str
    summary: str
    items: list[StatusItem]


def term_status(
    book: Gradebook, course: Course, term: Term, only: list[str] | None = None
) -> list[AssignmentStatus]:
    found: dict[str, dict[Finding, list[str]]] = defaultdict(lambda: defaultdict(list))
    with book.reading() as db:
        begun, in_lms, asked = (
            assignments_on_record(db),
            differences(db, course, term),
            open_requests(db),
        )
        sitting = {id: accounts_in_mid_quiz(db, id) for id in term}
        quizzes = (each for each in map(course.assignment, term) if each.settings.quiz)
        unshown = [each.id for each in quizzes if phase_now(db, course, each).awaits_release]
    for id in unshown:
        advice = f"If nobody else is to take it, run `autograder lms release {id}`."
        takers = [grade.student for grade in term[id] if grade.attempt]
        found[id]["not shown the right answers", advice] = takers
    for assignment in course.assignments(only):
        if assignment.id in begun or sitting[assignment.id]:
            checks = fingerprint(course, assignment)
            for grade in term[assignment.id]:
                is_sitting = status_in_words(grade, sitting[assignment.id]) == TAKING_IT
                for finding in _findings(grade, assignment, checks, is_sitting):
                    found[assignment.id][finding].append(grade.student)
    held = [id for id, grades in term.items() if any(grade.waits for grade in grades)]
    for move in waiting_moves(book, course, held) if held else ():
        advice = f"Held since {move.waits_for}. Run `autograder approve {move.assignment}`."
        who = f"{move.student} ({in_short(move.before, move.after)})"
        found[move.assignment]["waiting for approval", advice].append(who)
    for request in asked:
        advice = "Reply on the site that `autograder serve` runs."
        found[request.assignment]["asked for a regrade", advice].append(request.account)
    for each in in_lms:
        if each.kind == "unsent":
            found[each.assignment]["not sent", each.next_step].append(each.student)
        else:
            who = f"{each.student} ({each.what.rstrip('.')})"
            found[each.assignment]["different in the LMS", each.next_step].append(who)
    sections = []
    for id in only or dict.fromkeys([*term, *sorted(begun), *found]):
        items = [StatusItem(*finding, students) for finding, students in found[id].items()]
        items.sort(key=lambda item: (not item.needs_person, item.label))
        summary = _summary(term.get(id), id in begun, sitting.get(id, set()))
        sections.append(AssignmentStatus(id, summary, items))
    return sections


def _summary(grades: list[Grade] | None, has_work: bool, sitting: set[str]) -> str:
    if grades is None:
        return "no longer in course.yml. Its work stays on record."
    if not (has_work or sitting):
        return "nothing handed in."
    statuses = Counter(status_in_words(grade, sitting) for grade in grades)
    return ", ".join(f"{number:,} {status}" for status, number in statuses.most_common()) + "."


def _findings(
    grade: Grade, assignment: Assignment, checks: str, is_sitting: bool
) -> Iterator[Finding]:
    id, record = assignment.id, grade.record
    if grade.status == "excused":
        return
    yield from (("held", hold) for hold in grade.holds if hold != grade.waits)
    if grade.total_override is not None:
        return
    kept, regrade = record.kept, f"Run `autograder regrade {id}`."
    if is_sitting:
        yield TAKING_IT, ""
    elif not kept:
        yield "missing", ""
    elif any(attempt.status in (None, "grader_error") for attempt in kept):
        yield "ungraded", regrade
    elif kept[-1].status == "unreadable" and not record.choice:
        fix = f"Grade a corrected file, or see `autograder history {id} STUDENT` and"
        then = "override the total." if grade.automatic is None else "discard the attempt."
        yield "unreadable", f"{fix} {then}"
    if grade.automatic is None:
        return
    if grade.written is None:
        yield "unmarked", f"Run `autograder marking start {id}`."
    if grade.has_other_checks(checks) and not any(attempt.proposed_id for attempt in kept):
        yield "graded by other checks or libraries", regrade
    used = {a.hand_in_key for a in kept if a.status == "graded" and record.corrected(a) not in kept}
    if (allowed := assignment.settings.attempts) and len(used) > allowed and not record.choice:
        which = f"Say which counts with `autograder choose {id} STUDENT NUMBER`."
        yield f"over the limit of {count(allowed, 'attempt')}", which
    if grade.is_unconfined:
        yield "note", "Graded with --unconfined."
    if kept[-1].score is not None:
        for line in grade.attention:
            yield "not downloaded" if line == NEWER_IN_MOODLE else "note", line
