"""Concept questions from a pool of claims, and the helpers that lay out numbers."""

from autograder.course.quiz import products, table, which_apply
from autograder.course.quiz.draw import Draw
from autograder.reports.typeset import typeset

POOL = [(f"true {n}", f"false {n}", f"why {n}") for n in range(6)]


def test_a_student_sees_one_form_of_four_claims_and_both_kinds():
    questions = [which_apply(Draw(str(seed)), "Which?", *POOL) for seed in range(40)]
    for question in questions:
        assert len({option[-1] for option in question.options}) == 4
        assert {option[:-2] for option in question.answer} == {"true"}
        assert {option[:-2] for option, _ in question.wrong} == {"false"}
        assert all(why == f"why {option[-1]}" for option, why in question.wrong)
    assert {len(question.answer) for question in questions} == {1, 2, 3}
    assert len({option for question in questions for option in question.options}) == 12


def test_a_false_claim_may_have_its_own_reason():
    question = which_apply(Draw("a"), "Which?", *((*claim, "why not") for claim in POOL))
    assert {why for _, why in question.wrong} == {"why not"}
    assert question.worked.count("why not") == len(question.wrong)


def test_a_table_stands_apart_from_the_text_around_it():
    page = typeset("Before." + table(["x", 1], ["y", -0.5]) + "After.")
    assert page.count("<tr>") == 2
    assert "<p>After.</p>" in page


def test_negative_factors_are_bracketed():
    assert products([2, -1], [-3, 0.5]) == r"2 \cdot (-3) + (-1) \cdot 0.5"
