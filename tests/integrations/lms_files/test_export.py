"""From each LMS's download to the files that go back to it."""

import csv
import io
import json
import zipfile

import pytest

from tests.desk import LATE, work, write_zip

ZOE, ONE = work(first=11), work(first=22)
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (770),HW (771),Final Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,100.00,(read only)
"Exämple, Zoë",4102,002,zex,ML,4.50,,90
"=One, Student",4101,001,sone,ML,3.00,,60
"Cut, Off",4103,003,cut,ML,1.00,55.00,20
"Away, Ann",4104,004,away,ML,,,
"Student, Test",4199,,x,ML,,,
"""
CANVAS_WORK = {
    "exämplezoë_4102_90002_hw.ipynb": ZOE,
    "onestudent_LATE_4101_90001_hw.py": ONE,
    "cutoff_4103_90003_hw.ipynb": "{",
}
MOODLE = """\
Identifier,Full name,Group,Grade,Maximum grade,Last modified (submission),Last modified (grade),\
Feedback comments
Participant 31,Zoë Exämple,Red,,100.00,"Monday, 2 March 2026, 9:15 PM",-,=) See me
Participant 32,Student One,Blue,,100.00,"Tuesday, 3 March 2026, 9:15 AM",-,
Participant 33,Ann Away,Blue,,100.00,-,-,
"""
MOODLE_WORK = {
    "Zoë Exämple_31_assignsubmission_file/hw.ipynb": ZOE,
    "Student One_32_assignsubmission_file/hw.ipynb": ONE,
}


def export(desk, lms, files, text, *options, encoding="utf-8"):
    desk.run("grade", "hw", write_zip(desk.folder / "download.zip", files))
    return desk.run("export", lms, "hw", desk.file("sheet.csv", text, encoding), *options)


def uploaded(desk, lms, encoding="utf-8", delimiter=","):
    text = (desk.out / f"hw/upload/{lms}-grades.csv").read_bytes().decode(encoding)
    return list(csv.reader(io.StringIO(text), delimiter=delimiter))


def feedback(desk, lms):
    with zipfile.ZipFile(desk.out / f"hw/upload/{lms}-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_canvas(desk):
    said = export(desk, "canvas", CANVAS_WORK, CANVAS)
    rows = uploaded(desk, "canvas")
    assert rows == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "HW (771)"],
        ["", "", "", "", "", "Manual Posting"],
        ["    Points Possible", "", "", "", "", "100.00"],
        ["Exämple, Zoë", "4102", "002", "zex", "ML", "61"],
        ["'=One, Student", "4101", "001", "sone", "ML", "72"],
    ]
    assert "4103: No score: unreadable" in said
    assert "004: Nothing handed in" in said
    files = feedback(desk, "canvas")
    (cell,) = json.loads(files.pop("exämplezoë_4102_90002_hw.ipynb"))["cells"]
    assert "A hint for 11." in cell["outputs"][0]["data"]["text/html"]
    assert "# A hint for 22." in files.pop("onestudent_LATE_4101_90001_hw.py")
    assert not files


def test_canvas_in_another_locale_with_other_points_and_an_excuse(desk):
    text = "LastName;FirstName;ID;Section;Übung (771)\r\nPoints Possible;;;;10,00\r\n"
    text += "Exämple;Zoë;4102;ML;\r\nCut;Off;4103;ML;\r\n"
    assert "multiplied by 0.1" in export(desk, "canvas", CANVAS_WORK, text, encoding="utf-8-sig")
    desk.run("excuse", "hw", 4103)
    desk.run("export", "canvas", "hw", "sheet.csv")
    expected = text.replace("4102;ML;", "4102;ML;6,1").replace("4103;ML;", "4103;ML;EX")
    assert (desk.out / "hw/upload/canvas-grades.csv").read_bytes() == expected.encode("utf-8-sig")


def test_a_canvas_group_whose_name_holds_a_number(desk):
    desk.set_course(hw="groups: true")
    desk.roster("name,canvas_user_id,group_name\nZoë Exämple,4102,Team_7\nOff Cut,4103,Team_7\n")
    export(desk, "canvas", {"team_7_4102_90002_hw.ipynb": ZOE}, CANVAS)
    assert [(row[1], row[5]) for row in uploaded(desk, "canvas")[3:]] == [
        ("4102", "61"),
        ("4103", "61"),
    ]
    assert list(feedback(desk, "canvas")) == ["team7_4102_90002_hw.ipynb"]


def test_canvas_late_work_waits_for_its_time_when_there_is_a_penalty(desk):
    desk.set_course(LATE, "due: 2026-03-02")
    assert "4101: Canvas marks it LATE" in export(desk, "canvas", CANVAS_WORK, CANVAS)
    assert [row[1] for row in uploaded(desk, "canvas")[3:]] == ["4102"]


def test_unmarked_work_is_left_out_unless_the_ta_asks(desk):
    files = CANVAS_WORK | {"exämplezoë_4102_90002_hw.ipynb": work(written="Convex.")}
    assert "4102: The written answer is not marked" in export(desk, "canvas", files, CANVAS)
    assert [row[5] for row in uploaded(desk, "canvas")[3:]] == ["72"]
    desk.run("export", "canvas", "hw", "sheet.csv", "--automatic-only")
    assert [row[5] for row in uploaded(desk, "canvas")[3:]] == ["90", "72"]


@pytest.mark.parametrize("maximum", ["1,000", "1,200", "1.250"])
def test_a_maximum_that_may_be_in_thousands_is_refused(desk, maximum):
    desk.grade(CANVAS_WORK)
    sheet = desk.file("sheet.csv", CANVAS.replace("100.00", f'"{maximum}"'))
    assert "not plainly a number" in desk.refusal("export", "canvas", "hw", sheet)


def test_a_column_in_doubt_is_never_filled(desk):
    desk.grade(CANVAS_WORK)
    sheet = desk.file("sheet.csv", CANVAS.replace("HW (771)", "Set 2 (771)"))
    assert "--column:\n  Quiz (770)\n  Set 2 (771)" in desk.refusal("export", "canvas", "hw", sheet)
    assert "looks like Canvas's" in desk.refusal("export", "moodle", "hw", sheet)
    desk.run("export", "canvas", "hw", sheet, "--column", "771")
    assert uploaded(desk, "canvas")[3][5:] == ["61"]


def test_the_only_column_is_filled_unless_it_is_another_assignments(desk):
    text = "Student,ID,Section,Set 2 (771)\nZoë,4102,ML,{}\nOff,4103,ML,55\n"
    export(desk, "canvas", CANVAS_WORK, text.format(""))
    assert uploaded(desk, "canvas")[1:] == [["Zoë", "4102", "ML", "61"]]
    assert "--column" in desk.refusal("export", "canvas", "hw", desk.file("s.csv", text.format(9)))


def test_work_that_is_excused_in_canvas_stays_excused(desk):
    said = export(desk, "canvas", CANVAS_WORK, CANVAS.replace("4.50,,", "4.50,EX,"))
    assert "4102: Excused in sheet.csv" in said
    assert [row[1] for row in uploaded(desk, "canvas")[3:]] == ["4101"]


def test_moodle_takes_times_from_the_worksheet(desk):
    desk.set_course(LATE, "due: 2026-03-02")
    export(desk, "moodle", MOODLE_WORK, MOODLE, encoding="utf-8-sig")
    _, zoe, one = uploaded(desk, "moodle", "utf-8-sig")
    assert [(row[0], row[3]) for row in (zoe, one)] == [
        ("Participant 31", "61"),
        ("Participant 32", "62"),
    ]
    assert zoe[7].startswith("'=) See me<br>Autograder: The checks give 61")
    files = feedback(desk, "moodle")
    assert "A hint for 11." in files["Zoë Exämple_31_assignsubmission_file/feedback.html"]
    assert "1 day late" in files["Student One_32_assignsubmission_file/feedback.html"]


def test_a_hand_in_after_the_download_is_noticed(desk):
    said = export(desk, "moodle", MOODLE_WORK, MOODLE.replace("3 March 2026", "3 March 2126"))
    assert "32: Moodle shows a newer hand-in" in said


def test_a_moodle_teams_number_is_not_a_participants(desk):
    export(desk, "moodle", {"Blue_31_assignsubmission_file/hw.ipynb": ONE}, MOODLE)
    assert [row[0] for row in uploaded(desk, "moodle")[1:]] == ["Participant 32", "Participant 33"]
    assert sorted(name.split("_")[1] for name in feedback(desk, "moodle")) == ["32", "33"]


def test_a_moodle_team_whose_name_no_folder_can_hold(desk):
    sheet = MOODLE.replace("Blue", "Ann's_Team")
    export(desk, "moodle", {"Anns Team_31_assignsubmission_file/hw.ipynb": ONE}, sheet)
    assert [row[0] for row in uploaded(desk, "moodle")[1:]] == ["Participant 32", "Participant 33"]


def test_anonymous_moodle_in_german_and_then_with_names(desk):
    desk.roster("email,name\nz@example.edu,Zoë Exämple\n")
    text = 'ID,Bewertung,Bestwertung,Zuletzt geändert (Bewertung)\nTeilnehmer/in31,,"10,00",-\n'
    export(desk, "moodle", {"Teilnehmer_31_assignsubmission_file/hw.ipynb": ZOE}, text)
    assert uploaded(desk, "moodle")[1] == ["Teilnehmer/in31", "6,1", "10,00", "-"]
    desk.roster(MOODLE, "--assignment", "hw")
    assert desk.column("name") == {"31": "Zoë Exämple", "32": "Student One", "33": "Ann Away"}


def test_another_assignments_worksheet_is_refused(desk):
    desk.grade(MOODLE_WORK)
    sheet = desk.file("sheet.csv", MOODLE.replace("Participant 3", "Participant 8"))
    assert "none of the participants" in desk.refusal("export", "moodle", "hw", sheet)


def test_blackboard(desk):
    files = {
        "HW 1_zex_attempt_2026-03-02-21-15-07_hw.ipynb": ZOE,
        "HW 1_sone_attempt_2026-03-01-10-00-00_hw.ipynb": work(first=0),
        "HW 1_sone_attempt_2026-03-02-10-00-00_hw.ipynb": ONE,
    }
    text = (
        '"Last Name","First Name","Username","HW 1 [Total Pts: 100 Score] |123456",'
        '"Grading Notes","Notes Format","Feedback to Learner","Feedback Format"\r\n'
        '"One","Student","sone","Needs Grading","","","",""\r\n'
        '"Exämple","Zoë","zex","","","","",""\r\n'
    ).replace(",", "\t")
    export(desk, "blackboard", files, text, encoding="utf-16")
    _, one, zoe = uploaded(desk, "blackboard", "utf-16", "\t")
    assert [(row[2], row[3], row[7]) for row in (one, zoe)] == [
        ("sone", "72", "HTML"),
        ("zex", "61", "HTML"),
    ]
    assert "A hint for 22." in one[6]
    assert "A hint for 11." in zoe[6]


def test_blackboard_usernames_without_receipts(desk):
    files = {f"HW 1_s_{n}_attempt_2026-03-02-21-15-07_hw.py": work(first=n) for n in (1, 2)}
    text = "Username,Student ID,HW [Total Pts: 100] |12\n1,N/A,\ns_1,N/A,\ns_2,2,\n"
    export(desk, "blackboard", files, text)
    assert uploaded(desk, "blackboard")[1:] == [["s_1", "N/A", "51"], ["s_2", "2", "52"]]


def test_a_worksheet_with_only_the_columns_that_moodle_needs(desk):
    export(desk, "moodle", MOODLE_WORK, "Identifier,Grade,Last modified (grade)\nParticipant 31,,-")
    assert uploaded(desk, "moodle")[1:] == [["Participant 31", "61", "-"]]


def test_brightspace_with_usernames_and_no_folders(desk):
    start = "7002-33 - zex Zoë Exämple - Mar 2, 2026 915 PM - "
    text = "OrgDefinedId,Username,HW Points Grade,End-of-Line Indicator\n#1,#one,,#\n#2,#zex,,#\n"
    export(desk, "brightspace", {start + "hw.ipynb": ZOE}, text)
    assert uploaded(desk, "brightspace")[1:] == [["#2", "#zex", "61", "#"]]
    assert list(feedback(desk, "brightspace")) == [start + "feedback.html"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_brightspace(desk, encoding):
    zoe, one = (
        f"{who} - Mar 2, 2026 915 PM" for who in ("7002-33 - Zoë Exämple", "7001-33 - Stu One")
    )
    text = (
        "OrgDefinedId,Last Name,First Name,HW Points Grade <Numeric MaxPoints:100 Weight:5>,"
        "End-of-Line Indicator\n#001,One,Student,,#\n#002,Exämple,Zoë,,#\n"
    )
    files = {f"{zoe}/hw.ipynb": ZOE, f"{one}/hw.ipynb": ONE}
    assert "7001: The hand-in matches no" in export(
        desk, "brightspace", files, text, encoding=encoding
    )
    desk.run("roster", "link", "hw", 7001, "001")
    desk.run("export", "brightspace", "hw", "sheet.csv")
    assert uploaded(desk, "brightspace", encoding)[1:] == [
        ["#001", "One", "Student", "72", "#"],
        ["#002", "Exämple", "Zoë", "61", "#"],
    ]
    assert "A hint for 22." in feedback(desk, "brightspace")[f"{one}/feedback.html"]
    assert "A hint for 11." in feedback(desk, "brightspace")[f"{zoe}/feedback.html"]


def test_an_automatic_column_with_decimals_is_not_scaled(desk):
    desk.edit_course("{first: 40, second: 50}", "{first: 1.1, second: 2.2}")
    desk.grade({"exämplezoë_4102_90002_hw.ipynb": ZOE})
    sheet = desk.file("g.csv", CANVAS.replace("100.00", "3.30"))
    desk.run("export", "canvas", "hw", sheet, "--automatic-only")
    assert ",3.3" in (desk.out / "hw/upload/canvas-grades.csv").read_text().splitlines()[-1]
