"""A student's feedback page: one file that needs no network and no script."""

import dataclasses
from collections.abc import Sequence

from markupsafe import Markup

from autograder.course.layout import Course
from autograder.grading.result import QuestionResult, Result
from autograder.reports.answer_figure import figure_markup
from autograder.reports.hand_marks import HandMark
from autograder.reports.pages import templates
from classkit.render import as_html
from classkit.report import Listing


def card(question: QuestionResult) -> Markup:
    figure = figure_markup(question.report.plot) if question.report.plot else ""
    verdict = f"{question.score:g} of {question.max_score:g} points"
    verdict, report = "held" if question.status == "held" else verdict, question.report
    if question.shown:
        page = templates.get_template("quiz_card.html")
        return Markup(page.render(question=question, verdict=verdict))
    if question.status in ("partial", "wrong") and question.code and not report.formula:
        report = dataclasses.replace(report, listing=report.listing or Listing(question.code))
    return Markup(as_html(report, question.status, verdict, figure))


def _first_to_fix(answers: list[QuestionResult]) -> tuple[QuestionResult | None, str]:
    """The answer that most others call, or else that lost most; and its first hint."""
    lost = [q for q in answers if q.status not in ("correct", "held") and q.max_score]
    # A quiz is over, so there is nothing in it to fix.
    if not lost or lost[0].shown:
        return None, ""

    def urgency(question: QuestionResult) -> tuple[int, float]:
        callers = sum(question.id in each.calls for each in answers)
        return callers, question.max_score - question.score

    first = max(lost, key=urgency)
    said = [cause.hint for cause in first.report.causes] + first.report.notes
    if first.report.example:
        said.append("Work through its example by hand, one step at a time.")
    return first, said[0] if said else "Read the question again, beside the checks that failed."


def feedback_page(
    course: Course,
    result: Result,
    *,
    remarks: Sequence[str] = (),
    marks: Sequence[HandMark] = (),
    headline: tuple[str, str] | None = None,
) -> str:
    """`remarks` are plain sentences about the grade. `marks` are those given by hand."""
    settings = course.assignment(result.assignment).settings
    lost = [question for question in result.questions if question.status != "correct"]
    right = [question for question in result.questions if question.status == "correct"]
    unmarked = {name: HandMark(name, out_of) for name, out_of in settings.by_hand.items()}
    first, advice = _first_to_fix(result.questions)
    return templates.get_template("feedback.html").render(
        course=course.settings.title,
        title=settings.title,
        result=result,
        remarks=remarks,
        headline=headline,
        first=first,
        advice=advice,
        sections=[("To work on", [*map(card, lost)]), ("Full marks", [*map(card, right)])],
        marks=(unmarked | {mark.question: mark for mark in marks}).values(),
    )
