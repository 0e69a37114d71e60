"""What happens to the files after the first export: uploads, changes and old downloads."""

import os
import shlex
import time

import pytest
from typer.testing import CliRunner

from autograder.cli import app
from autograder.integrations.lms_files.comments import with_feedback
from tests.desk import LATE, work, write_zip
from tests.integrations.lms_files.test_export import MOODLE_WORK, export, feedback, uploaded

WORK = {"aann_1_9091_hw.ipynb": work(), "bbo_2_9092_hw.ipynb": work(first=20)}
STATUS = """\
Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,Last modified (submission)
Participant 31,Zoë Exämple,"{}",,100.00,{},"Wednesday, 4 March 2026, 9:15 PM"
Participant 32,Student One,Submitted for grading,,100.00,Yes,"Monday, 2 March 2026, 9:15 AM"
"""


def canvas(ann="", bo="", cy="", heading="HW (771)"):
    return (
        f"Student,ID,Section,{heading}\nPoints Possible,,,100\n"
        f'"A, Ann",1,ML,{ann}\n"B, Bo",2,ML,{bo}\n"C, Cy",3,ML,{cy}\n'
    )


def again(desk, text, *options):
    return desk.run("export", "canvas", "hw", desk.file("new.csv", text), *options)


def sent(desk):
    return {row[1]: row[-1] for row in uploaded(desk, "canvas")[2:]}


def listed(*command):
    """Empty if the command found no difference."""
    done = CliRunner().invoke(app, ["lms", *map(str, command or ["differences"])])
    assert not isinstance(done.exception, Exception), done.exception
    return done.output if done.exit_code else ""


def override(desk, student, *points):
    return desk.run("override", "hw", student, *(points or ["--withdraw"]), "--reason", "r")


def test_a_change_is_listed_with_a_command_that_settles_it(desk):
    export(desk, "canvas", WORK, canvas(heading="Set 2 (771)"))
    assert not listed()
    assert "The file for Canvas had 90, but the grade is 80" in override(desk, 1, 80)
    command = shlex.split(listed().split("`")[1])
    desk.file("FILE", canvas(90, 70, heading="Set 2 (771)"))
    assert "1: 90 -> 80" in desk.run(*command[1:])
    assert not listed()


def test_slip_days_that_shift_are_listed_until_the_grade_is_sent_again(desk):
    desk.set_course(LATE.replace("}", ", slip_days: 2}"), "due: 2026-03-02", "due: 2026-03-09")
    desk.run("grade", "hw", write_zip(desk.folder / "1.zip", {"aann_LATE_1_909_hw.py": work()}))
    desk.run("grade", "later", write_zip(desk.folder / "2.zip", {"aann_LATE_1_9010_a.py": work()}))
    desk.run("submitted", "later", 1, "2026-03-11 12:00")
    desk.run("export", "canvas", "later", desk.file("g.csv", canvas(heading="later (8)")))
    desk.run("submitted", "hw", 1, "2026-03-04 12:00")
    assert "had 90, but the grade is 70" in listed("differences", "later")
    desk.run("export", "canvas", "later", desk.file("g.csv", canvas(90, heading="later (8)")))
    assert not listed("differences", "later")


def test_a_file_that_was_never_uploaded_shows_in_the_next_download(desk):
    export(desk, "canvas", WORK, canvas())
    said = listed("check", "hw", desk.file("new.csv", canvas(bo=70)))
    assert "1: Canvas has no grade, but the grade is 90" in said and "2:" not in said
    assert not listed("check", "hw", desk.file("new.csv", canvas("90.00", 70, 0)))


@pytest.mark.parametrize("is_copy", [False, True])
def test_an_old_download_does_not_hide_a_withdrawn_score(desk, is_copy):
    export(desk, "canvas", WORK, canvas())
    override(desk, 3, 50)
    desk.run("export", "canvas", "hw", "sheet.csv")
    override(desk, 3)
    if is_copy:
        os.utime("sheet.csv")
    assert "3: The file for Canvas had 50" in desk.run("export", "canvas", "hw", "sheet.csv")
    assert "--clear" in listed()


def test_only_our_own_withdrawn_score_is_cleared(desk):
    export(desk, "canvas", WORK | {"bbo_2_9092_hw.ipynb": "{"}, canvas())
    override(desk, 3, 50)
    again(desk, canvas(90))
    override(desk, 3)
    again(desk, canvas(90, 33, 50))
    assert sent(desk) == {"1": "90"}
    assert "3: 50 -> no grade" in again(desk, canvas(90, 33, 50), "--clear")
    assert sent(desk) == {"1": "90", "3": ""}
    assert "2: Canvas has 33" in listed() and "3:" not in listed()
    assert "No difference is listed" in desk.refusal("lms", "accept", "hw", 2, 3)
    desk.run("lms", "accept", "hw", "Bo B")
    assert not listed("check", "hw", desk.file("new.csv", canvas(90, 33)))


def test_a_grade_changed_in_the_lms_is_not_overwritten_unasked(desk):
    export(desk, "canvas", WORK, canvas(bo=0))
    again(desk, canvas(bo="0.0"))
    assert sent(desk) == {"1": "90", "2": "70"}
    for _ in range(2):
        assert "1: Someone changed it to 95" in again(desk, canvas(95, 70))
        assert sent(desk) == {"2": "70"}
    again(desk, canvas(95, 70), "--replace")
    assert sent(desk) == {"1": "90", "2": "70"} and not listed()


def test_what_the_lms_takes_off_for_lateness_is_no_difference(desk):
    desk.set_course(LATE.replace("autograder", "lms"), "due: 2026-03-02")
    export(
        desk, "canvas", {"aann_LATE_1_9091_hw.ipynb": work(), "bbo_2_909_hw.py": work()}, canvas()
    )
    said = listed("check", "hw", desk.file("new.csv", canvas(80, 80)))
    assert "  2: Canvas has 80" in said and "1:" not in said


def test_our_own_excuse_can_be_withdrawn(desk):
    desk.grade(WORK)
    desk.run("excuse", "hw", 1)
    again(desk, canvas())
    desk.run("excuse", "hw", 1, "--withdraw")
    again(desk, canvas("EX", 70))
    assert sent(desk) == {"1": "90", "2": "70"}


def test_grades_sent_before_there_was_a_record(desk):
    desk.run("grade", "hw", write_zip(desk.folder / "download.zip", WORK))
    assert "autograder lms check hw FILE" in listed()
    assert not listed("check", "hw", desk.file("new.csv", canvas(90, 70)))


def test_an_automatic_part_is_listed_once_the_marks_are_in(desk):
    export(desk, "canvas", {"aann_1_909_hw.py": work(written="Hm.")}, canvas(), "--automatic-only")
    assert not listed()
    override(desk, 1, 7, "--question", "written")
    assert "the grade is 97" in listed() and "--automatic-only" not in listed()
    again(desk, canvas(90).replace(",100", ",90"), "--automatic-only")
    assert not listed()


@pytest.mark.parametrize("rule", ["after_deadline\n    due: 2126-03-02", "after_release"])
def test_hidden_results_stay_out_of_the_file(desk, rule):
    desk.set_course(hw=f"show_results: {rule}")
    desk.grade(WORK)
    assert "No grade is ready" in desk.refusal("export", "canvas", "hw", desk.file("g", canvas()))
    assert not [*(desk.out / "hw/upload").glob("canvas*")]


def test_a_release_lets_the_grades_go_and_can_be_withdrawn(desk):
    desk.set_course(hw="show_results: after_release")
    desk.grade(WORK)
    desk.run("lms", "release", "hw")
    again(desk, canvas())
    assert sent(desk) == {"1": "90", "2": "70"}
    assert "results are hidden" in desk.run("lms", "release", "hw", "--withdraw")


@pytest.mark.parametrize(
    ("lms", "name", "header", "row", "kept"),
    [
        ("canvas", "aann_1_909_hw.py", "Student,ID,Section,Team,Quiz (7),HW (8),Override Score",
         "Ann A,1,ML,old,,,", ["Ann A", "1", "ML", "90"]),
        ("blackboard", "HW_ann_attempt_2026-03-02-21-15-07_hw.py",
         "Username,Quiz [Total Pts: 5] |7,Feedback to Learner,HW [Total Pts: 100] |8,Exam |9",
         "ann,,old,,", ["ann", "90"]),
        ("brightspace", "7-3 - ann Ann A - Mar 2, 2026 915 PM/hw.py",
         "Username,Notes Text Grade,Quiz Points Grade,HW Points Grade,End-of-Line Indicator",
         "#ann,old,,,#", ["#ann", "90", "#"]),
    ],
)  # fmt: skip
def test_no_other_column_goes_back(desk, lms, name, header, row, kept):
    export(desk, lms, {name: work()}, f"{header}\n{row}\n")
    assert uploaded(desk, lms)[1:] == [kept]


@pytest.mark.parametrize(
    ("headings", "options", "filled"),
    [
        ("Homework 3 (1),Showhw quiz (2)", [], None),
        ("Homework 3 (1),Homework one quiz (2)", [], None),
        ("Quiz (1),Week 3: Homework One (2)", [], "Week 3: Homework One (2)"),
        ("Homework two (2)", [], None),
        ("Set 10 (2),Quiz (3)", ["--column", "Set 1"], None),
        ("Set 10 (2),Set 1 again (3)", ["--column", "set 1"], "Set 1 again (3)"),
    ],
)
def test_a_column_is_not_chosen_by_a_chance_likeness(desk, headings, options, filled):
    desk.grade(WORK)
    command = "export", "canvas", "hw", desk.file("g", f"Student,ID,Section,{headings}\nA,1,ML\n")
    if filled:
        assert filled in desk.run(*command, *options)
    else:
        assert "--column" in desk.refusal(*command, *options)


def test_a_missing_maximum_is_named_and_can_be_given(desk):
    text = canvas().replace("Points Possible,,,100\n", "")
    assert "maximum is unknown" in export(desk, "canvas", WORK, text)
    again(desk, text, "--out-of", 50)
    assert "taken to be 50" in again(desk, text)
    assert [row[-1] for row in uploaded(desk, "canvas")[1:]] == ["45", "35"]


def test_one_members_grade_never_overwrites_the_groups_in_canvas(desk):
    desk.set_course(hw="groups: true")
    desk.roster("name,canvas_user_id,group_name\nAnn A,1,Blue\nBo B,2,Blue\nCy C,3,Red\n")
    desk.grade({"blue_1_909_hw.ipynb": work(), "red_3_910_hw.ipynb": work(first=20)})
    override(desk, 2, 50)

    assert "1, 2: Their group's grades" in again(desk, canvas())
    assert sent(desk) == {"3": "70"}
    again(desk, canvas(), "--individually")
    assert sent(desk) == {"1": "90", "2": "50", "3": "70"}


@pytest.mark.parametrize("student", [1, 2], ids=["the uploader", "a teammate"])
def test_a_groups_feedback_holds_no_members_own_grade(desk, student):
    desk.set_course(hw="groups: true")
    desk.roster("name,canvas_user_id,group_name\nAnn A,1,Blue\nBo B,2,Blue\n")
    desk.run(
        "grade", "hw", write_zip(desk.folder / "d.zip", {"blue_1_909_hw.ipynb": work(first=33)})
    )
    override(desk, student, 21.75)
    again(desk, canvas(), "--individually")
    (text,) = feedback(desk, "canvas").values()
    assert "A hint for 33" in text and "21.75" not in text and "staff set" not in text


@pytest.mark.parametrize(
    "status",
    [
        "Submitted for grading - Extension granted until: Wednesday, 4 March 2026, 11:59 PM",
        "Zur Bewertung abgegeben\nVerlängertes Abgabeende bis: Mittwoch, 4. März 2026, 23:59",
        "Remis -  - Prolongation accordée jusqu'au\xa0: mercredi 4 mars 2026, 23:59",
    ],
)
def test_an_extension_in_moodle_is_honoured_until_a_ta_withdraws_it(desk, status):
    desk.set_course(LATE, "due: 2026-03-02")
    export(desk, "moodle", MOODLE_WORK, STATUS.format(status, "Yes"))
    assert uploaded(desk, "moodle")[1][3] == "61"
    desk.run("extend", "hw", 31, "--withdraw")
    desk.run("export", "moodle", "hw", "sheet.csv")
    assert uploaded(desk, "moodle")[1][3] == "41"


def test_an_extension_that_moodle_removes_ends_once_that_is_approved(desk):
    extended = "Submitted - Extension granted until: Wednesday, 4 March 2026, 11:59 PM"

    def total_after(status, age):
        sheet = desk.file("sheet.csv", STATUS.format(status, "Yes"))
        os.utime(sheet, (time.time() - age,) * 2)
        desk.run("roster", "add", sheet, "--assignment", "hw")
        return desk.column("total")["31"], "waiting for approval" in desk.status()[0]

    desk.set_course(LATE, "due: 2026-03-02")
    desk.grade(MOODLE_WORK)
    assert total_after(extended, age=0) == ("61", False)
    assert total_after("Submitted", age=3600) == ("61", False)
    assert total_after("Submitted", age=0) == ("41", True)
    desk.run("approve")
    assert total_after(extended, age=3600) == ("41", False)
    assert total_after(extended, age=0) == ("61", False)


def test_a_moodle_override_of_the_due_date_is_an_extension(desk):
    desk.set_course(LATE, "due: 2026-03-02")
    sheet = (
        "Identifier,Status,Due date,Grade,Maximum grade,Last modified (submission)\n"
        'Participant 31,Submitted,"Wednesday, 4 March 2026, 11:59 PM",,100,{late}\n'
        'Participant 32,Submitted,"Monday, 2 March 2026, 11:59 PM",,100,{late}\n'
    )
    export(desk, "moodle", MOODLE_WORK, sheet.format(late='"Wednesday, 4 March 2026, 9:15 PM"'))
    assert [row[3] for row in uploaded(desk, "moodle")[1:]] == ["61", "52"]
    assert "extension" not in desk.run("history", "hw", 32)


def test_an_extension_that_cannot_be_read_is_never_passed_over(desk):
    desk.set_course(LATE, "due: 2026-03-02")
    desk.grade(MOODLE_WORK)
    sheet = desk.file("g.csv", STATUS.format("Extension granted until: 04/03/26, 23:59", "Yes"))
    assert "row 2: the extension" in desk.refusal("export", "moodle", "hw", sheet)


def test_drafts_and_locked_grades_are_left_out(desk):
    said = export(desk, "moodle", MOODLE_WORK, STATUS.format("Draft (not submitted)", "Yes"))
    assert "31: Moodle lists it as a draft" in said and len(uploaded(desk, "moodle")) == 2
    desk.run("export", "moodle", "hw", "sheet.csv", "--drafts")
    assert len(uploaded(desk, "moodle")) == 3
    locked = desk.file("g.csv", STATUS.format("Submitted", "No"))
    assert "31: Their grade is locked" in desk.run("export", "moodle", "hw", locked)


def test_moodles_rounding_for_display_is_no_difference(desk):
    text = "Identifier,Grade,Maximum grade\nParticipant 31,{},10\nParticipant 32,{},10\n"
    export(desk, "moodle", MOODLE_WORK, text.format("", ""))
    assert not listed("check", "hw", desk.file("new.csv", text.format(6, 7)))


@pytest.mark.parametrize("resaved", ["<br>", "</p>\n<p>", ""])
def test_a_tas_words_around_our_comment_are_kept(resaved):
    first = with_feedback("Before.", "61 points.\nIs x < y?").replace("<br>", resaved)
    second = with_feedback(f"{first} After.", "70 points.")
    assert second.startswith("Before.") and second.endswith(" After.")
    assert "70 points" in second and "61" not in second
    assert with_feedback(second, "70 points.") == second


def test_a_comment_that_may_hold_a_tas_words_is_kept_whole():
    edited = with_feedback("", "61 points.\nHint.").replace("Hint.", "Hint. See me!")
    assert with_feedback(edited, "61 points.\nHint.") == edited
    for comment in (edited, "Autograder: 61 points. See me!"):
        later = with_feedback(with_feedback(comment, "70 points."), "80 points.")
        assert later.startswith(comment) and "80 points" in later and "70 points" not in later
    assert with_feedback("Autograder: 61 points.", "61 points.").count("61 points") == 1


def test_a_tas_words_in_another_alphabet_are_kept():
    edited = with_feedback("", "61 points.\nHint.").replace("Hint.", "Hint. Зайдите ко мне!")
    assert "Зайдите ко мне!" in with_feedback(edited, "70 points.")


def test_a_second_sections_export_says_that_it_replaces_the_firsts(desk):
    export(desk, "canvas", WORK, canvas().replace('"B, Bo",2,ML,\n', ""))
    assert "1: This file replaces the one" in again(desk, canvas().replace('"A, Ann",1,ML,\n', ""))


def test_canvas_gets_its_id_columns_in_the_order_that_it_demands(desk):
    export(desk, "canvas", WORK, "HW (7),Section,ID,Student\n100,,,Points Possible\n,ML,1,Ann A\n")
    assert uploaded(desk, "canvas") == [
        ["Student", "ID", "Section", "HW (7)"],
        ["Points Possible", "", "", "100"],
        ["Ann A", "1", "ML", "90"],
    ]


def test_a_dropped_student_is_left_out_and_listed_until_the_score_is_gone(desk):
    export(desk, "canvas", WORK, canvas())
    desk.run("roster", "drop", 2)
    assert "2: Dropped from the roster" in again(desk, canvas(90, 70))
    assert sent(desk) == {"1": "90"} and "the student was dropped" in listed()
    assert not listed("check", "hw", desk.file("new.csv", canvas(90)))
