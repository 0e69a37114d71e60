"""A TA prints papers, and grades the sheet of their answers."""

from contextlib import closing
from datetime import UTC, datetime

from autograder.gradebook.database import Gradebook
from autograder.gradebook.uploads import record_upload
from autograder.grading import pool
from autograder.grading.pool import GraderPool
from autograder.grading.quiz_suite import as_submission, key_of
from tests.integrations.canvas.stand_in import TOKEN, Canvas


def test_the_key_earns_full_marks_from_real_workers_and_is_not_on_the_papers(printed, monkeypatch):
    monkeypatch.setattr(pool, "GraderPool", GraderPool)
    all_right = printed.file("all_right.csv", printed.read("key.csv"))
    printed.run("grade", "check", all_right, "--jobs", 1)
    assert printed.totals() == {"ann": "10", "007": "10"}
    papers = printed.read("papers.html")
    assert "Ann &lt;A&gt;" in papers and papers.count("<article>") == 2 and "<math" in papers
    assert not any(text in papers for text in (printed.key()["ann"]["variance"], "Compare them"))


def test_the_key_is_not_taken_for_the_answers(printed):
    copies = [printed.file(name, printed.read("key.csv")) for name in ("Key (1).csv", "q_key.csv")]
    for key in "gradebook/check/key.csv", *copies:
        assert "into answers.csv" in printed.refusal("grade", "check", key)
    printed.hand_in(printed.key()["ann"])
    assert printed.totals() == {"ann": "10", "007": ""}


def test_an_emptied_row_is_named_until_its_answers_are_discarded(printed):
    ann, bo = printed.key()["ann"], printed.key()["007"]
    absent = dict.fromkeys(bo, "") | {"student": "007"}
    printed.hand_in(ann, bo)
    assert "007. The row is empty, but their answers" in printed.hand_in(ann, absent)
    printed.run("discard", "check", "007", 1)
    assert "007. The row is empty, as for someone absent" in printed.hand_in(ann, absent)


def test_a_paper_stays_as_printed_until_it_is_drawn_again(printed):
    papers, key = printed.read("papers.html"), printed.key()
    printed.edit_course("seed: 5", "seed: 6")
    printed.edit_quiz("range(30)", "range(40, 70)")
    assert "have changed since the papers were drawn: variance" in printed.run("quiz", "check")
    assert printed.read("papers.html") == papers
    printed.roster("id,name\nann,Ann <A>\n007,Bo B\ncy,Cy C\n")
    assert "No paper was printed" in printed.hand_in(key["ann"], key["ann"] | {"student": "cy"})
    assert printed.totals()["ann"] == "10" and printed.totals()["cy"] == ""
    typed = printed.file("gradebook/check/answers.csv", "student,variance\nann,3\n")
    assert "Drawn now: cy" in printed.run("quiz", "check")
    assert printed.key().items() >= key.items() and typed.read_text().endswith("ann,3\n")
    assert "they are answered: ann" in printed.run("quiz", "check", "--redraw")
    assert printed.key()["ann"] == key["ann"] and printed.key()["007"] != key["007"]


def test_a_sheet_counts_as_a_spreadsheet_saves_it(printed):
    ann, bo = printed.key().pop("ann"), printed.key()["007"]
    rows = [
        ann | {"student": "ANN", "variance": ann["variance"].replace(".", ","), "larger": ""},
        bo | {"student": "7"},
        bo | {"student": "nobody"},
    ]
    said = printed.hand_in(*({k.upper(): r[k] for k in reversed(r)} for r in rows), delimiter=";")
    assert "nobody (row 4)" in said and printed.totals() == {"ann": "8", "007": "10"}


def test_a_doubtful_row_or_sheet_is_not_graded(printed):
    ann, bo = printed.key()["ann"], printed.key()["007"]
    assert "no row of answers" in printed.refusal("grade", "check", "gradebook/check")
    short = printed.file("short.csv", "student,variance\nann,1\n")
    assert "no column for shifted, scaled, larger" in printed.refusal("grade", "check", short)
    moved = printed.file("moved.csv", f"{','.join(ann)}\nann,0,25,1 2,x,\n007,1,1 2,x,A\n")
    assert "row 2: there are more cells" in printed.refusal("grade", "check", moved)
    assert "is a quiz" in printed.refusal("grade", "check", printed.file("quiz.json", "{}"))
    blank = dict.fromkeys(bo, "") | {"student": "007", "variance": "-"}
    assert "Two rows" in printed.hand_in(ann, ann | {"variance": "1"}, blank)
    assert printed.totals() == {"ann": "", "007": "0"}


def test_a_date_holds_the_grade_until_the_cell_is_corrected(printed):
    printed.edit_course("seed: 5", "seed: 5\nattempt_that_counts: best")
    ann = printed.key()["ann"]
    assert "looks like a date" in printed.hand_in(ann | {"variance": "2-Jan"})
    assert printed.answers("ann")["variance"]["status"] == "held" and printed.status()[1]
    # Each copy replaces the last, even where the best attempt counts.
    for cell, total in (ann["variance"], "10"), ("1/2", "6"), (ann["variance"], "10"):
        assert "looks like a date" not in printed.hand_in(ann | {"variance": cell})
        assert printed.totals()["ann"] == total
    assert "Nothing new" in printed.hand_in(ann)


def test_a_key_that_was_wrong_is_regraded_after_a_preview(room):
    room.edit_quiz('answer=f"{high} kg"', 'answer=f"{middle} kg"')
    room.edit_quiz('f"{middle} kg"]', 'f"{high} kg"]')
    room.roster("id\nann\n")
    room.run("quiz", "check")
    ann = room.key()["ann"]
    room.hand_in(ann)
    room.edit_quiz('answer=f"{middle} kg"', 'answer=f"{high} kg"')
    room.edit_quiz('f"{high} kg"]', 'f"{middle} kg"]')
    assert "10 -> 8" in room.run("regrade", "check") and room.totals() == {"ann": "10"}
    room.run("approve", "check", "--apply")
    assert room.totals() == {"ann": "8"}
    room.hand_in(room.key()["ann"])
    assert room.key()["ann"]["larger"] != ann["larger"] and room.totals() == {"ann": "10"}


def test_a_question_that_was_not_on_the_paper_is_no_zero(printed):
    printed.edit_quiz("def larger(", "def extra(d, r):\n    return shifted(d, r)\n\ndef larger(")
    printed.edit_course("larger: 2", "larger: 2, extra: 1")
    assert "extra is not on this student's paper" in printed.hand_in(printed.key()["ann"])
    assert printed.answers("ann")["extra"]["status"] == "held"


def test_both_paper_and_online_waits_for_a_choice_that_survives_a_correction(printed):
    ann = printed.key()["ann"]
    printed.hand_in(ann | {"variance": "1"})
    paper = printed.quiz.graded_paper()
    online = as_submission("ann", "", paper, key_of(paper), datetime.now(UTC))
    with Gradebook(printed.out) as book, book.writing() as db:
        record_upload(db, "check", online)
    assert "both on paper and online" in printed.run("regrade", "check")
    printed.run("choose", "check", "ann", 1)
    assert "attention:\n  ann" not in printed.hand_in(ann | {"larger": ""})
    assert printed.totals()["ann"] == "8"


def test_canvas_gets_a_quizs_grades_but_never_gives_its_answers(room, monkeypatch):
    monkeypatch.setenv("CANVAS_TOKEN", TOKEN)
    with closing(Canvas()) as canvas:
        canvas.settings["points_possible"] = 10.0
        paper = room.quiz.practice_paper()
        (forged,) = as_submission("1", "", paper, key_of(paper)).files
        canvas.hand_in([1], "2026-03-02T21:15:07Z", {forged.name: forged.data})
        assert "0 new attempts" in room.run("canvas", "pull", "check", canvas.address)
        room.run("quiz", "check")
        (row,) = room.key().values()
        room.hand_in(row | {"variance": ""})
        room.run("canvas", "push", "check", canvas.address, "--apply")
        assert canvas.students[1].entered == 6


def test_papers_are_kept_in_postgresql_and_follow_a_merge(room, postgres, monkeypatch):
    monkeypatch.setenv("AUTOGRADER_DATABASE_URL", postgres())
    room.roster("id,name\nann,Ann A\nann2,Ann Again\n")
    room.run("quiz", "check")
    key = room.key()
    room.run("roster", "merge", "ann", "ann2")
    room.hand_in(key["ann2"])
    assert list(room.totals().values()) == ["10"]


def test_a_quiz_is_an_assignment_to_the_other_commands(printed):
    late = "late: {percent_per_day: 10, charged_by: autograder}"
    printed.edit_course("seed: 5", f"seed: 5\n{late}")
    printed.edit_course("title: A check", "due: 2026-03-02 12:00")
    ann, bo = printed.key()["ann"], printed.key()["007"]
    assert "has no time" not in printed.hand_in(ann | {"variance": "1"}, bo)
    assert "Right answer" in printed.read("feedback/ann.html")
    printed.run("submitted", "check", "007", "2026-03-03 09:00")
    printed.run("override", "check", "ann", 3, "--question", "variance", "--reason", "Working.")
    assert printed.totals() == {"ann": "9", "007": "9"}
    printed.run("extend", "check", "ann", "--minutes", 5)
    assert "extra time 5 minutes" in printed.run("history", "check", "ann")
    sheet = printed.file("lms.csv", "Username,check [Total Pts: 10] |1\nann,\n007,\n")
    printed.run("export", "blackboard", "check", sheet)
    (upload,) = (printed.out / "check").rglob("blackboard*.csv")
    assert "ann,9" in upload.read_text("utf-8-sig")
    printed.run("report", "check")
    assert "shifted" in printed.read("report.html")
    for platform in "nbgrader", "otter", "gradescope":
        assert "is a quiz" in printed.refusal("export", platform, "check", "--out", "exported")
    assert "not a quiz" in printed.refusal("quiz", "hw")


def test_a_copy_that_was_replaced_can_be_discarded_too(printed):
    ann = printed.key()["ann"]
    printed.hand_in(ann)
    printed.hand_in(ann | {"variance": "-"})
    printed.run("discard", "check", "ann", 1)
    printed.run("discard", "check", "ann", 2)
    assert printed.totals()["ann"] == ""
