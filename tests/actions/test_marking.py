import re

import pytest

from autograder.actions.mark import give_mark, questions_to_mark
from autograder.course.layout import load_course
from autograder.gradebook.database import Gradebook
from autograder.gradebook.decisions import Conflict, Mark
from autograder.reports.hand_marks import hand_mark, rubrics
from tests.desk import work
from tests.support import COURSE

CLASS = {
    "ann.ipynb": work(written="It is convex."),
    "bob.ipynb": work(written="It is\n convex. "),
    "cyd.ipynb": work(written="No \x1b[2J idea."),
    "dee.ipynb": work(written=""),
}


def test_each_distinct_answer_is_marked_once_without_names(desk):
    desk.grade(CLASS)
    assert desk.column("total") == {"ann": "", "bob": "", "cyd": "", "dee": "90"}
    said = desk.run("marking", "start", "hw", "--by", "ta1", typed="7\n1\n<b>Why?\n=2,5\n\n")
    assert "'7' is not a mark" in said
    assert not re.search(r"\b(ann|bob|cyd)\b|\x1b", said.partition("Totals moved")[0])
    assert desk.column("total") == {"ann": "96", "bob": "96", "cyd": "92.5", "dee": "90"}
    assert "&lt;b&gt;Why?" in desk.page("bob")
    assert "ta1: written mark 6" in desk.run("history", "hw", "ann")


def test_stopping_keeps_the_marks_so_far(desk):
    desk.grade(CLASS)
    assert "left to mark: 1" in desk.run("marking", "start", "hw", typed="all\n\nq\n")
    assert desk.column("written")["ann"] == "10"


def test_a_mark_survives_a_regrade_and_is_flagged_when_the_answer_changes(desk):
    desk.grade(CLASS)
    key = re.search(r"answer (\w+), from 2", desk.run("marking", "list", "hw"))[1]
    desk.run("marking", "set", "hw", key, "1 2")
    assert "between 0 and 10" in desk.refusal("marking", "set", "hw", key, "=11")
    desk.set_checks(first=30)
    assert "ann: The written answer" in desk.grade({"ann.ipynb": work(written="Concave.")})
    desk.run("approve")
    assert (desk.column("total")["ann"], desk.column("total")["bob"]) == ("", "90")
    assert "Before it changed, marked 10" in desk.run("marking", "list", "hw")


def test_two_markers_cannot_overwrite_each_other_unseen(desk):
    hw = load_course(desk.folder).assignment("hw")
    question = questions_to_mark(hw)["written"]
    with Gradebook(desk.out, create=True) as book:
        give_mark(book, hw, question, "key", items=[1], author="ta1", replaces=None)
        with pytest.raises(Conflict, match="ta1 has already given this answer 6"):
            give_mark(book, hw, question, "key", points=1, author="ta2", replaces=None)


def test_an_override_survives_a_regrade_and_is_flagged_when_the_work_changes(desk):
    desk.grade({"ann.ipynb": work(first=10)})
    override = "override", "hw", "ann", 35, "--question", "first"
    assert "needs a reason" in desk.refusal(*override)
    assert "total 85 of 100" in desk.run(*override, "--reason", "A private matter.")
    assert "private" not in desk.page("ann")
    desk.set_checks(second=40)
    assert "attention" not in desk.run("regrade", "hw", "--apply")
    assert (desk.column("total"), desk.result("ann")["score"]) == ({"ann": "75"}, 50)
    assert "changed after the override of first" in desk.grade({"ann.ipynb": work()})
    assert "total 80" in desk.run("override", "hw", "ann", "--question", "first", "--withdraw")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["anne", 5], "is not on the roster"),
        (["ann", 101], "out of 100"),
        (["ann", "nan"], "out of 100"),
        (["ann", 5, "--question", "third"], "Choose from: first, second"),
        (["ann", "--withdraw"], "no such override"),
        (["bob", 5, "--question", "first"], "Override the total"),
    ],
)
def test_a_mistaken_override_is_refused(desk, arguments, message):
    desk.grade({"ann.ipynb": work(), "bob.ipynb": ""})
    assert message in desk.refusal("override", "hw", *arguments, "--reason", "r")


def test_a_changed_mark_keeps_its_comment(desk):
    desk.grade(CLASS)
    key = re.search(r"answer (\w+), from 2", desk.run("marking", "list", "hw"))[1]
    desk.run("marking", "set", "hw", key, "1", "--comment", "Say why.")
    desk.run("marking", "set", "hw", key, "all")
    assert re.search(r"Marked 10 .* Say why\.", desk.run("marking", "list", "hw"))
    desk.run("marking", "set", "hw", key, "all", "--comment", "")
    assert "Say why." not in desk.run("marking", "list", "hw")


def test_a_scaled_mark_says_what_it_was_out_of():
    logistic = COURSE.assignment("logistic")
    earned = [rubrics(logistic)["written"][0].text]
    given = {"assignment": "logistic", "answer": "", "rubric": earned, "author": "ta"}
    shown = hand_mark(logistic, "written", Mark(points=3, out_of=4, **given))
    assert (shown.points, shown.note) == (7.5, "It was marked 3 of 4, and keeps that share.")
    assert {line.points for line in shown.rubric} == {None}
