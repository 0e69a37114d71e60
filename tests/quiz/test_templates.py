"""Drawing questions, naming causes, and what `verify` refuses."""

import re

import msgspec
import numpy as np
import pytest

from autograder.authoring.release import released_files
from autograder.authoring.verify_quiz import verify_quiz
from autograder.course.quiz.paper import Paper
from autograder.errors import CourseError
from autograder.grading.quiz_suite import judge, key_of
from autograder.reports.feedback import card
from tests.support import COURSE

BUG = """
def bug(draw, reference):
    values = draw.integers(0, 20, 3).astype(float)
    return find_the_bug(draw, reference, "spread", values, among=["one_fewer", "root", "summed"])

def larger("""


def values_of(paper):
    return np.array(re.findall(r"\d+", paper.questions["variance"].prompt), dtype=float)


def test_a_wrong_number_gets_the_one_cause_that_fits(room):
    quiz = room.quiz
    paper = msgspec.json.decode(quiz.graded_paper("a").as_bytes(), type=Paper)
    values = values_of(paper)

    def hints(number):
        (result,) = judge(quiz, paper, {"variance": f"{number:.2f}"})
        assert result.score == 0
        return [cause.hint for cause in result.report.causes]

    assert hints(values.var(ddof=1)) == ["You divide by one too few."]
    assert hints(values.mean()) == ["That is the mean."]
    assert hints(values.var() * 3) == [], "two mistakes give it"
    assert hints(values.var() + 0.1) == []


def test_a_wrong_formula_gets_its_cause_but_not_the_assignments_answer(room):
    paper = room.quiz.practice_paper("a")
    mean, deviation = re.findall(r"\d", paper.questions["scaled"].prompt)
    typed = {"scaled": f"(x + {mean})/{deviation}"}
    (result,) = judge(room.quiz, paper, typed)
    assert result.mistakes == ["added"]
    assert "Secretly" not in card(result) and f"x - {mean}" not in repr(result)
    (sheet,) = released_files(*room.load()).values()
    assert b"Compare them" in sheet and b"Secretly" not in sheet
    room.edit_course("minutes: 10", "reveals_solutions: true")
    assert "Secretly" in card(judge(room.quiz, paper, typed)[0])


def test_a_withheld_number_keeps_its_key_unless_it_is_safe_to_show_in_full(room):
    room.edit_quiz("answer=w - step,", "answer=w - step + 0 * len(reference.z_score),")
    (result,) = judge(room.quiz, room.quiz.practice_paper(), {"shifted": ""})
    assert result.shown.key and not result.shown.worked
    room.edit_quiz("places=0,", "places=0, safe_to_show=True,")
    (result,) = judge(room.quiz, room.quiz.practice_paper(), {"shifted": ""})
    assert "That leaves" in result.shown.worked


def test_find_the_bug_shows_code_only_once_the_assignment_is_over(room):
    room.edit_quiz("\ndef larger(", BUG)
    room.edit_course("larger: 2", "bug: 2")
    assert verify_quiz(*room.load(), 20).problems == []
    question = room.quiz.practice_paper().questions["bug"]
    values, got = re.search(r"values=\[(.*?)\]\)` returns `(.*?)`", question.prompt).groups()
    values = np.array(values.split(","), dtype=float)
    results = {"too few": values.var(ddof=1), "standard": values.std(), "not": 3 * values.var()}
    (words,) = (words for words, result in results.items() if abs(result - float(got)) < 0.001)
    assert words in question.answer and "np." not in repr(question)
    room.edit_course("minutes: 10", "reveals_solutions: true")
    assert "def spread" in room.quiz.practice_paper().questions["bug"].prompt


def test_practice_never_leads_to_a_graded_paper(room):
    room.edit_quiz("draw.integers(-9, 9, 2), draw.integer(1, 9)", "np.ones(2), draw.pick(3, 4, 5)")
    quiz = room.quiz
    graded = quiz.graded_paper("a")
    for label in "a", "graded/a", "../../graded/a":
        assert key_of(quiz.practice_paper(label)) != key_of(graded)
    assert key_of(quiz.graded_paper()) != key_of(quiz.graded_paper())
    keys = {key_of(quiz.graded_paper(str(seed)))["shifted"] for seed in range(1, 40)}
    assert len(keys) == 2 and key_of(quiz.practice_paper())["shifted"] not in keys


def test_verify_passes_a_sound_quiz_and_measures_copying(room):
    findings = verify_quiz(*room.load(), 60)
    assert findings.problems == findings.advice == []
    room.edit_quiz("draw.sample(range(30), 3)", "[1, 2, 6]")
    assert "more vary in these: variance" in verify_quiz(*room.load(), 20).advice[0]


TIE = """low = w[0] + 20.0
    best = reference.best(np.array([low, low]))
    return Number(prompt=f"{low}?", answer=best, places=0, worked=f"${best}$")
    return Vector("""
RANDOM = 'prompt=f"Which is largest? {np.random.rand()}"'


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("/3)^2", "/3)^3", "a step of the worked solution is false"),
        ("answer=w - step", "answer=w + step", "the worked solution ends at"),
        ("That leaves ${tex(w - step)}$.", "Subtract.", "does not end with the answer"),
        ("Compare them.", "The answer is B.", "names a letter"),
        ('f"{middle} kg"]', '"$1/2$", "0.5"]', "two options are the same"),
        ("answer=answer,", "answer=answer / 1e6,", "too near 0"),
        ("answer=answer,", "answer=answer * np.nan,", "not finite"),
        ("(values.mean(),", "(answer + 0.001,", "a wrong answer passes"),
        ("answer=w - step", "answer=w - step + 0.5", "not whole"),
        ("return Vector(", TIE, "hangs on a tie"),
        ("Take {step} from each of ${tex(w)}$.", "Take some.", "one prompt has two keys"),
        ('prompt="Which is largest?"', RANDOM, "one seed gives two questions"),
        ("Which is largest?", r"Which is $\\largest$?", "cannot be typeset"),
        ("Which is largest?", "Fix `float(np.mean((values + np.mean(values)) ** 2))`", "nearly"),
        ("Compare them.", r"Look:\n| a |\n\n    Compare them.", "shown as code"),
        ("reference.spread", "reference.sprad", "line 9: variance fails"),
        ("answer=answer,", "answer=answer, mistakes=['rot'],", "listed mistake 'rot'"),
    ],
)
def test_verify_names_the_fault_in_a_template(room, old, new, problem):
    room.edit_quiz(old, new)
    assert problem in " ".join(verify_quiz(*room.load(), 6).problems)


def test_verify_refuses_a_formula_that_an_assignment_asks_for(room):
    (room.folder / "assignments").symlink_to(COURSE.root / "assignments")
    (room.folder / "solutions/sigmoid").symlink_to(COURSE.root / "solutions/sigmoid")
    room.edit_course("  hw:", "  sigmoid: {questions: {posterior_sigmoid: 5}}\n  hw:")
    room.edit_quiz("Compare them.", "Recall $1/(1 + e^{-t})$.")
    assert "is the answer to posterior_sigmoid" in verify_quiz(*room.load(), 2).problems[0]
    room.edit_quiz('prompt="Which', 'gives_away="sigmoid", prompt="Which')
    assert verify_quiz(*room.load(), 2).problems == []


def test_a_quiz_outlives_the_entry_of_its_assignment_but_not_its_files(room):
    room.edit_course("  hw:\n    questions: {spread: 5, z_score: 5}\n", "")
    assert verify_quiz(*room.load(), 2).problems == []
    room.edit_course("[hw]", "[wh]")
    with pytest.raises(CourseError, match="builds on 'wh'"):
        verify_quiz(*room.load(), 2)


def test_the_question_in_the_manual_is_short_and_sound(room):
    manual = (COURSE.root / "docs/authoring.md").read_text()
    (code,) = re.findall(r"(?s)```python\n# solutions/\w+/quiz.py\n(.*?)```", manual)
    assert len(code.splitlines()) < 15
    (room.folder / "solutions/check/quiz.py").write_text(code)
    (room.folder / "solutions/estimation").symlink_to(COURSE.root / "solutions/estimation")
    room.edit_course("[hw]", "estimation")
    room.edit_course("variance: 4, shifted: 2, scaled: 2, larger: 2", "coin: 2")
    assert verify_quiz(*room.load(), 20).problems == []


def test_numbers_are_drawn_on_which_the_named_causes_differ(room):
    clash = '[(values.mean(), "Mean."), (np.median(values).clip(values.mean()), "Median.")]'
    room.edit_quiz('[(values.mean(), "That is the mean.")]', clash)
    quiz = room.quiz
    for seed in "abcdefgh":
        (mean, _), (median, _) = quiz.question("variance", seed).wrong
        assert median > mean


def test_an_escaped_dollar_sign_is_no_maths(room):
    room.edit_quiz('prompt=f"Find the variance', r'prompt=rf"For \$5, find the variance')
    room.edit_quiz('worked=rf"It is ${(values', r'worked=rf"For \$5, it is ${(values')
    assert verify_quiz(*room.load(), 3).problems == []
