"""Runs on Gradescope: grade `submission/`, and write `results/results.json`."""

import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from autograder.course.layout import load_course
from autograder.course.settings import AssignmentSettings
from autograder.errors import UserError
from autograder.grading.result import QuestionResult, Result
from autograder.integrations.grade_one import grade_one, read_folder
from autograder.reports.pages import templates
from classkit.diagnosis.wording import listed
from classkit.render import as_text, listing_as_text
from classkit.report import Report

Json = dict[str, Any]
VISIBILITY = {
    "immediately": "visible",
    "after_deadline": "after_due_date",
    "after_release": "after_published",
}
# Gradescope strips styles and does not say which tags it keeps, so these are the plainest.
FEEDBACK = templates.from_string(
    "{% for hint in hints %}<p><b>{{ hint | prose }}</b></p>{% endfor %}"
    "{% if code %}<pre>{{ code }}</pre>{% endif %}"
    "{% for note in notes %}<p>{{ note | prose }}</p>{% endfor %}"
    "{% if example %}<pre>{{ example }}</pre>{% endif %}"
    "{% if checks %}<ul>{% for check in checks %}"
    "<li>{{ check.outcome | capitalize }}: {{ check.sentence | prose }}</li>"
    "{% endfor %}</ul>{% endif %}"
)


class ScoreSoFar(NamedTuple):
    """What a student has so far. Each run passes it on to the next, in its results."""

    attempts: int = 0
    score: float = 0
    tests: tuple[Json, ...] = ()
    # The choice questions whose result has been shown, so that a second answer would be a guess.
    choices: tuple[str, ...] = ()


def score_before(metadata: Json) -> ScoreSoFar:
    earlier = sorted(
        metadata.get("previous_submissions", []),
        key=lambda each: datetime.fromisoformat(each["submission_time"]),
    )
    if not earlier:
        return ScoreSoFar()
    # Gradescope gives the results of the latest submission alone.
    results = earlier[-1].get("results") or {}
    finished = [each for each in earlier if not each.get("autograder_error")]
    extra = results.get("extra_data") or {}
    return ScoreSoFar(
        extra.get("attempts", len(finished)),
        float(finished[-1].get("score") or 0) if finished else 0,
        tuple(test for test in results.get("tests") or () if test.get("max_score")),
        tuple(extra.get("choices", ())),
    )


def _test(question: QuestionResult) -> Json:
    report = question.report
    return {
        "name": question.id,
        "score": question.score,
        "max_score": question.max_score,
        "output": FEEDBACK.render(
            hints=[cause.hint for cause in report.causes],
            code=listing_as_text(report.listing),
            notes=report.notes,
            example=as_text(Report(question.id, example=report.example)),
            checks=report.checks,
        ),
    }


def _results(
    settings: AssignmentSettings, so_far: ScoreSoFar, notes: list[str], graded: bool
) -> Json:
    if settings.attempts:
        notes = [*notes, f"You have used {so_far.attempts} of {settings.attempts} attempts."]
    about = {
        "name": "Your submission was graded" if graded else "This submission was not graded",
        "status": "passed" if graded else "failed",
        "visibility": "visible",
        "output": FEEDBACK.render(hints=[], code="", notes=notes, example="", checks=[]),
    }
    return {
        "score": so_far.score,
        "visibility": VISIBILITY[settings.show_results],
        "test_output_format": "html",
        "tests": [about, *so_far.tests],
        "extra_data": {"attempts": so_far.attempts, "choices": so_far.choices},
    }


def not_graded(settings: AssignmentSettings, before: ScoreSoFar, why: list[str]) -> Json:
    """Gradescope needs a score, so the last one stands. No attempt is used."""
    kept = "Your last graded submission's score stands."
    none = "Gradescope shows 0 until a submission has been graded."
    return _results(settings, before, [*why, kept if before.attempts else none], graded=False)


def graded(settings: AssignmentSettings, before: ScoreSoFar, result: Result) -> Json:
    if result.score is None:
        return not_graded(settings, before, result.notes)
    first = {test["name"]: test for test in before.tests if test["name"] in before.choices}
    tests = tuple(first.get(question.id) or _test(question) for question in result.questions)
    is_shown = settings.show_results == "immediately"
    choices = tuple(
        q.id for q in result.questions if is_shown and (q.names_an_option or q.id in first)
    )
    score = round(sum(test["score"] for test in tests), 6)
    now = ScoreSoFar(before.attempts + 1, score, tests, choices)
    written = f"A TA marks the written question, for up to {settings.written:g} more points."
    notes = result.notes + [written] * bool(settings.written)
    notes += (f"Your first answer to `{name}` counts, and no later one." for name in choices)
    results = _results(settings, now, notes, graded=True)
    if held := [f"`{question.id}`" for question in result.questions if question.hold]:
        note = (
            f"The grader could not run your {listed(held)}, so this score is not final. "
            "Gradescope does not tell anyone: tell a TA."
        )
        results = _results(settings, now, [note, *notes], graded=True)
        results["tests"][0] |= {"name": "Part of this submission is held", "status": "failed"}
    return results


def run(root: Path) -> None:
    def write(results: Json) -> None:
        draft = root / "results" / "draft.json"
        draft.write_text(json.dumps(results), "utf-8")
        draft.replace(draft.with_name("results.json"))

    course = load_course(root / "runtime" / "course")
    name = (root / "source" / "assignment.txt").read_text("utf-8")
    settings = course.assignment(name).settings
    before = score_before(json.loads((root / "submission_metadata.json").read_bytes()))
    if settings.attempts and before.attempts >= settings.attempts:
        write(not_graded(settings, before, ["You have no attempts left."]))
        return
    # This stands if the run fails, or is killed.
    write(not_graded(settings, before, ["The grader failed. That is not your fault: tell a TA."]))
    private = [path for path in root.iterdir() if path.name != "runtime"]
    result = grade_one(course, name, read_folder(root / "submission"), private)
    write(graded(settings, before, result))
    # Only staff see what is printed.
    print(*result.attention, sep="\n")
    if any(question.hold for question in result.questions):
        print("On Gradescope, add a library to requirements.txt in the zip, and upload it again.")


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]))
    except UserError as error:
        sys.exit(f"Error: {error}")
