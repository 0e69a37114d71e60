"""Which attempt counts, when downloads come again, out of order or corrected."""

import zipfile

import pytest

from tests.desk import DUE, LATE, at, work, write_zip

MOODLE = "Ann A_41_assignsubmission_file/hw.ipynb"


def download(desk, name, files):
    return desk.run("grade", "hw", write_zip(desk.folder / name, files))


@pytest.mark.parametrize("entry", ["ann_41_901_hw.ipynb", MOODLE, "41.ipynb"])
def test_a_download_under_a_new_name_undoes_no_correction(desk, entry):
    files = {entry: work(first=0), entry.replace("41", "42").replace("nn", "my"): work()}
    download(desk, "submissions.zip", files)
    assert "41: 50 -> 90 (+40)" in desk.grade({"41.ipynb": work()})
    assert "Nothing new" in download(desk, "submissions (1).zip", files)
    assert desk.column("total")["41"] == "90"


def test_an_older_canvas_download_does_not_count(desk):
    download(desk, "s.zip", {"ann_41_950_hw.ipynb": work()})
    desk.grade({"41.ipynb": work(first=39)})
    download(desk, "s.zip", {"ann_41_901_hw.ipynb": work(first=0)})
    assert desk.column("total") == {"41": "89"}


def test_canvas_work_that_is_handed_in_again_counts_again(desk):
    for number, first in (901, 40), (902, 0), (903, 40):
        download(desk, "s.zip", {f"ann_41_{number}_hw.ipynb": work(first)})
    assert desk.column("total") == {"41": "90"}


def test_a_corrected_file_is_as_late_as_the_hand_in(desk):
    desk.set_course(LATE, DUE)
    download(desk, "s.zip", {"ann_LATE_41_901_hw.ipynb": "cut off"})
    assert "LATE, but not by how much" in desk.grade({"41.ipynb": work(first=30)})
    desk.run("submitted", "hw", "41", "2026-03-03 08:00")
    desk.grade({"41.ipynb": work()})
    download(desk, "bb.zip", at("bob", "03-04-09-00", first=0))
    desk.grade({"bob.ipynb": work()})
    assert desk.column("total") == {"41": "80", "bob": "70"}


def test_a_newer_hand_in_replaces_a_correction_of_an_older_one(desk):
    download(desk, "1.zip", at("ann", "03-01-09-00", first=0))
    desk.grade({"ann.ipynb": work(first=1)})
    download(desk, "2.zip", at("ann", "03-02-09-00", first=2))
    assert desk.column("total") == {"ann": "52"}


@pytest.mark.parametrize(
    "names",
    [
        ("ann/hw.ipynb", "bo/hw.ipynb"),
        ("ann/hw/hw (1).ipynb", "bo/hw/hw (1).ipynb"),
        ("ann/Submission.py", "bo/Submission.py"),
        ("ann_2027_1103_final.ipynb", "bo_2027_1104_final.ipynb"),
        ("ann_20271103_1200_hw.ipynb", "bo_20271103_1300_hw.ipynb"),
    ],
)
def test_two_students_graded_one_at_a_time_get_two_rows(desk, names):
    for _ in range(2):
        for first, name in enumerate(names):
            desk.run("grade", "hw", desk.file(name, work(first)))
    assert sorted(desk.column("total").values()) == ["50", "51"]


def test_the_roster_says_that_a_folder_is_a_students(desk):
    desk.roster("id\nann\nbo\n")
    for name in ("ann/hw.ipynb", "bo/my work.ipynb"):
        desk.run("grade", "hw", desk.file(name, work()))
    assert desk.column("total") == {"ann": "90", "bo": "90"}


def test_two_names_under_one_canvas_id_are_a_question_for_the_ta(desk):
    desk.run("grade", "hw", desk.file("ann_3_500_final.ipynb", work()))
    assert "ann and bo have the same id" in desk.run(
        "grade", "hw", desk.file("bo_3_600_final.ipynb", work(0))
    )
    desk.run("discard", "hw", "3", 2)
    assert (desk.column("total"), desk.column("attention")) == ({"3": "90"}, {"3": ""})


def test_an_attempt_is_chosen_or_discarded_and_stays_on_record(desk):
    for first in (10, 30, 20):
        desk.grade({"ann.ipynb": work(first)})
    assert "ann: 70 -> 60" in desk.run("choose", "hw", "ann", 1)
    assert "chose this attempt" in desk.page("ann")
    assert "Work came in after" in desk.grade({"ann.ipynb": work(0)})
    assert "ann: 60 -> 50" in desk.run("choose", "hw", "ann", "--withdraw")
    for _ in range(2):
        desk.run("discard", "hw", "ann", 4)
    assert "Nothing new" in desk.grade({})
    assert desk.column("total") == {"ann": "70"}
    assert "attempt 4: ann.ipynb (discarded)" in desk.run("history", "hw", "ann")
    assert "cannot count" in desk.refusal("choose", "hw", "ann", 4)
    assert "has 4 attempts" in desk.refusal("discard", "hw", "ann", 5)
    assert "ann: 70 -> 50" in desk.run("discard", "hw", "ann", 4, "--withdraw")


def test_a_teams_attempt_is_discarded_for_all_its_members(desk):
    desk.set_course(hw="groups: true")
    desk.roster("id,group\nann,1\nbob,1\n")
    desk.grade({"ann.ipynb": work()})
    assert "ann, bob: 90 -> no total" in desk.run("discard", "hw", "bob", 1)
    assert set(desk.column("status").values()) == {"missing"}


def test_each_members_copy_of_a_hand_in_is_one_attempt(desk):
    desk.set_course(hw="groups: true\n    attempts: 1")
    desk.roster("username,group\nann,1\nbob,1\n")
    download(desk, "1.zip", at("ann", "03-01-09-00") | at("bob", "03-01-09-00"))
    assert "over the limit" not in desk.status()[0]
    download(desk, "2.zip", at("ann", "03-02-09-00", first=0))
    assert "over the limit of 1 attempt: ann, bob" in desk.status()[0]


@pytest.fixture
def two_late(desk):
    desk.set_course(LATE, DUE)
    desk.roster("canvas_user_id,email,name\n41,a@x.edu,Ann A\n42,b@x.edu,Bob B\n43,c@x.edu,Cy C\n")
    desk.grade({"aann_LATE_41_901_hw.ipynb": work(), "bbob_LATE_42_902_hw.ipynb": work()})
    return desk


@pytest.mark.parametrize(
    "text",
    [
        "id,submitted\n41,2026-03-03 08:00\n42,2026-03-13 08:00\n43,\n",
        "Late work\n\nE-Mail;Submitted at\nA@x.edu;03.03.2026 08:00\nb@x.edu;13.03.2026 08:00\n",
        "Name,Date,Time\nAnn A,3/3/26,8:00 AM\nBob B,3/13/26,8:00:00 PM\n",
        "user_id,submitted_at\n41.0,2026-03-04T04:59:00Z\n42.0,2026-03-13T08:00:00Z\n",
        'Student,Submitted\n"A, Ann","Mar 3, 2026 at 8:00am"\n"B, Bob",13 March 2026 08:00\n',
    ],
)
def test_late_times_from_a_sheet(two_late, text):
    sheet = two_late.file("late.csv", text)
    assert "41: 90 -> 80" in two_late.run("submitted", "hw", "--from", sheet)
    assert two_late.column("total") == {"41": "80", "42": "60", "c@x.edu": ""}
    assert "Gave 0 times" in two_late.run("submitted", "hw", "--from", sheet)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("42,3/4/2026 8:00", "day or the month first"),
        ("42,2026-03-04", "is no time"),
        ("49,2026-03-04 08:00", "49 means no one student"),
        ("a@x.edu,2026-03-04 08:00", "another time"),
        ("42,2999-03-04 08:00", "already in the gradebook"),
    ],
)
def test_a_faulty_row_saves_no_time(two_late, row, message):
    sheet = two_late.file("late.csv", f"id,submitted\n41,2026-03-03 08:00\n{row}\n")
    refusal = two_late.refusal("submitted", "hw", "--from", sheet)
    assert "row 3" in refusal
    assert message in refusal
    assert "time 2026" not in two_late.run("history", "hw", "41")


def test_a_roster_that_settles_a_canvas_name_makes_no_new_attempt(desk):
    files = {"team_7_4101_90003_hw.ipynb": work(first=0)}
    download(desk, "s.zip", files)
    desk.grade({"4101.ipynb": work()})
    desk.roster("canvas_user_id\n4101\n")
    assert "Nothing new" in download(desk, "s.zip", files)


def moodle_download(desk, day, **scores):
    path = desk.folder / "s.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MOODLE, (2026, 3, day, 9, 0, 0)), work(**scores))
    return desk.run("grade", "hw", path)


def test_an_older_moodle_download_does_not_count(desk):
    moodle_download(desk, 10, first=30)
    assert "older than one that was graded" in moodle_download(desk, 2, first=0)
    assert desk.column("total") == {"41": "80"}
    moodle_download(desk, 11, first=20)
    assert desk.column("total") == {"41": "70"}


def test_moodle_work_that_is_handed_in_again_counts_again(desk):
    for day, first in (1, 40), (2, 0), (3, 40), (2, 0):
        moodle_download(desk, day, first=first)
    assert desk.column("total") == {"41": "90"}
    desk.grade({"41.ipynb": work(first=39)})
    assert "Nothing new" in moodle_download(desk, 4, first=40)
    assert desk.column("total") == {"41": "89"}


def test_the_worksheets_time_is_not_that_of_an_older_download(desk):
    desk.set_course(LATE, DUE)
    moodle_download(desk, 10, first=30)
    moodle_download(desk, 2, first=0)
    head = "Identifier,Full name,Grade,Last modified (submission),Last modified (grade)"
    row = 'Participant 41,Ann A,,"Monday, 9 March 2026, 9:15 PM",-'
    desk.roster(f"{head}\n{row}\n", "--assignment", "hw")
    assert desk.column("total") == {"41": "50"}
    assert "no time" in desk.run("choose", "hw", "41", 2) + desk.rows()["41"]["attention"]
    assert desk.column("late_penalty") == {"41": "0"}


def test_a_choice_lapses_when_its_attempt_is_discarded(desk):
    download(desk, "s.zip", {"ann_41_901_hw.ipynb": work()})
    desk.run("choose", "hw", "41", 1)
    desk.run("discard", "hw", "41", 1)
    download(desk, "s.zip", {"ann_41_902_hw.ipynb": "cut off"})
    assert "unreadable: 41" in desk.status()[0]
    download(desk, "s.zip", {"ann_41_903_hw.ipynb": work()})
    assert "held" not in desk.status()[0]


def test_a_renamed_script_is_a_new_attempt(desk):
    desk.grade({"ann/hw.ipynb": work(), "ann/word.py": "pass"})
    assert "Nothing new" in desk.grade({"ann/a.ipynb": work(), "ann/word.py": "pass"}, place="b")
    assert "Graded 1" in desk.grade({"ann/hw.ipynb": work(), "ann/words.py": "pass"}, place="c")


def test_a_time_goes_to_nobody_by_an_id_that_two_students_have(desk):
    desk.set_course(LATE, DUE)
    desk.roster("id,name,email,canvas_user_id\n42,Ann A,a@x.edu,41\n7,Bo B,b@x.edu,42\n")
    download(desk, "s.zip", {f"{who}_901_hw.ipynb": work() for who in ("a_LATE_41", "b_LATE_42")})
    sheet = desk.file("late.csv", "id,submitted\n42,2026-03-03 08:00\n")
    assert "42 means no one student" in desk.refusal("submitted", "hw", "--from", sheet)
    desk.file("late.csv", "id,email,submitted\n42,a@x.edu,2026-03-03 08:00\n")
    desk.run("submitted", "hw", "--from", sheet)
    assert desk.column("total") == {"41": "80", "42": "90"}
