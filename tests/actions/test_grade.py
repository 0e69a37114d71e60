import os

import pytest

from autograder.grading import pool
from tests.desk import StandIn, work


def test_an_unchanged_rerun_starts_no_worker_and_rewrites_nothing(desk, monkeypatch):
    desk.grade({"ann.ipynb": work(), "bob.ipynb": "cut off"})
    before = {
        path: path.stat().st_mtime_ns for path in desk.out.rglob("*.*") if path.name != ".lock"
    }
    monkeypatch.setattr(pool, "GraderPool", None)
    assert "Nothing new to grade" in desk.run("grade", "hw", "in", "in/ann.ipynb")
    assert {path: path.stat().st_mtime_ns for path in before} == before


def test_a_deleted_view_comes_back(desk):
    desk.grade({"ann.ipynb": work()})
    (desk.out / "hw/feedback/ann.html").unlink()
    desk.grade({})
    assert "90" in desk.page("ann")


def test_a_changed_file_counts_even_when_it_changes_back(desk):
    for first in (10, 20, 10):
        assert "Graded" in desk.grade({"ann.ipynb": work(first), "bob.ipynb": work()})
        assert desk.result("ann")["score"] == 50 + first


def test_grading_the_folder_again_does_not_undo_a_correction(desk):
    desk.grade({"ann.ipynb": work(10)})
    desk.grade({"ann.ipynb": work(20)}, place="corrected")
    desk.grade({})
    assert desk.result("ann")["score"] == 70


def test_an_unreadable_later_attempt_wipes_no_grade(desk):
    desk.grade({"ann.ipynb": work()})
    assert "ann: The last attempt has no score" in desk.grade({"ann.ipynb": ""})
    assert desk.column("total") == {"ann": "90"}


def test_a_graders_error_is_no_zero_and_is_tried_again(desk):
    broken = desk.file("broken", "")
    assert "ann: No score. The grader failed" in desk.grade({"ann.ipynb": work()})
    assert (desk.result("ann")["score"], desk.column("total")) == (None, {"ann": ""})
    broken.unlink()
    desk.grade({})
    assert desk.result("ann")["score"] == 90

    desk.set_checks(first=30)
    broken.touch()
    assert "ann: The grader failed on a regrade" in desk.run("regrade", "hw", "--apply")
    assert desk.result("ann")["score"] == 90


def test_a_regrade_is_shown_before_it_counts(desk):
    desk.grade({"ann.ipynb": work(), "bob.ipynb": work(first=10)})
    desk.set_checks(first=30)
    said = desk.run("regrade", "hw")
    assert "ann: 90 -> 80 (-10): first 40 -> 30" in said
    assert "bob:" not in said
    assert desk.result("ann")["score"] == 90
    assert "Nothing new to grade" in desk.run("regrade", "hw", "--apply")
    assert desk.result("ann")["score"] == 80
    history = desk.run("history", "hw", "ann")
    assert ": 90\n" in history
    assert ": 80 (counts)\n" in history


def test_a_regrade_draws_only_the_pages_that_change(desk):
    desk.grade({"ann.ipynb": work(), "bob.ipynb": work(first=10)})
    pages = sorted((desk.out / "hw/feedback").iterdir())
    for page in pages:
        page.write_text("as it was")
    desk.set_checks(first=30)
    desk.run("regrade", "hw", "--apply")
    assert [page.read_text() == "as it was" for page in pages] == [False, True]


def test_grade_holds_the_whole_class_to_the_same_checks(desk):
    desk.grade({"ann.ipynb": work()})
    desk.set_checks(first=30)
    assert "ann: 90 -> 80" in desk.grade({"bob.ipynb": work()}, place="late")
    assert desk.column("score") == {"ann": "90", "bob": "80"}
    desk.run("grade", "hw", "late", "--apply")
    assert desk.column("score") == {"ann": "80", "bob": "80"}


def test_odd_ids_stay_apart_and_stay_text(desk):
    ids = ["Ann", "ann", "=1+1", "a:b", "a%3Ab", "007", "王", "x" * 245, ".", "\x1b[2J"]
    said = desk.grade({f"{id}.ipynb": work(first=n) for n, id in enumerate(ids)})
    assert "Ann, ann: Another id differs" in said
    assert desk.column("first")["'=1+1"] == "2"
    assert desk.result("007")["student"] == "007"
    assert len(os.listdir(desk.out / "hw/results")) == len(desk.rows()) == len(ids)


def test_the_output_folder_may_be_inside_the_input(desk):
    desk.file("in/ann.ipynb", work())
    for _ in range(2):
        assert "Read 1 submission." in desk.run("grade", "hw", "in", "--out", "in/out")
    assert "also the output folder" in desk.refusal("grade", "hw", "in", "--out", "in")


def test_an_empty_folder_is_an_error(desk):
    (desk.folder / "in").mkdir()
    assert "no submissions" in desk.refusal("grade", "hw", "in")


def test_ctrl_c_loses_no_finished_result(desk, monkeypatch):
    class Interrupted(StandIn):
        def result(self, assignment, submission):
            if submission.student == "s3":
                raise KeyboardInterrupt
            return super().result(assignment, submission)

    monkeypatch.setattr(pool, "GraderPool", Interrupted)
    with pytest.raises(AssertionError):
        desk.grade({f"s{n}.ipynb": work() for n in range(5)})
    monkeypatch.setattr(pool, "GraderPool", StandIn)
    assert "Graded 2 now" in desk.grade({})
