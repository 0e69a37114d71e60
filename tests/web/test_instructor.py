"""What an instructor does on the site in place of a command."""

import csv
import os

import pytest
from msgspec.structs import replace

from autograder.cli import demo
from tests.desk import DUE, LATE, StandIn, work, write_zip
from tests.web.harness import HW, secret, words

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Homework one (77)
    Points Possible,,,,,100
"Example, Ann",4101,s1,ann,A,
"Example, Bo",4102,s2,bo,A,
"""


@pytest.fixture
def server(serve_desk):
    return serve_desk()


def test_the_roster_changes_only_after_its_preview(server):
    staff, gone = server.staff(), server.student("s9", "Gone")
    server.student("s8", "Kept")
    roster = staff.get("/staff/roster")
    refused = staff.send_form(roster, "Preview", file=("list.xlsx", b"PK\3\4"))
    assert refused.status_code == 400 and " list.xlsx is a workbook" in words(refused)

    preview = staff.press(
        roster, "Preview", file=("list.csv", "ID;Name\ns1;Zoë\n".encode("cp1252"))
    )

    assert "0 matched, 1 new, 2 gone" in words(preview) and server.roster() == ["Gone", "Kept"]
    for _ in "12":
        done = staff.press(preview, "Update the roster", ["Gone"])
    assert "Added 1, matched 0 and dropped 1" in words(done) and server.roster() == ["Kept", "Zoë"]
    assert gone.get("/").status_code == 401
    staff.press(staff.follow(done, "Gone"), "Bring them back")
    assert "Gone" in server.roster()


def test_rename_and_merge(server):
    staff = server.staff()
    server.student("s1", "Ann")
    server.student("s2", "Ann twice").states()
    twice = staff.follow(staff.get("/staff/roster?find=twice"), "Ann twice")
    refused = staff.send_form(twice, "Rename", id="s1")
    assert refused.status_code == 400 and "open the roster page" in words(refused)

    question = staff.press(twice, "Merge", into="s1")
    assert len(server.roster()) == 2
    for _ in "12":
        merged = staff.press(question, "Merge them")

    assert "Homework one graded 90" in words(merged)
    staff.press(merged, "Rename", name="Ann Example")
    assert server.roster() == ["Ann Example"]


def test_a_download_goes_in_and_the_grade_file_comes_out(server, desk, tmp_path):
    staff = server.staff()
    entries = {
        "exampleann_4101_90001_hw.ipynb": work(),
        "examplebo_4102_90002_hw.ipynb": work(first=10),
    }
    download = "submissions.zip", write_zip(tmp_path / "a.zip", entries).read_bytes()

    graded = staff.finished(staff.press(staff.get(f"{HW}/grade"), "Grade it", file=download))
    assert "Read 2 submissions from Canvas" in words(graded)
    again = staff.finished(staff.press(graded, "Grade it", file=download))
    assert "Nothing new to grade" in words(again)

    filled = staff.press(staff.get(f"{HW}/files"), "Fill it in", file=("Grades.csv", CANVAS))
    table = staff.follow(filled, "canvas-grades.csv").text
    assert [row[-1] for row in csv.reader(table.splitlines())][-2:] == ["90", "60"]
    ours = staff.send_form(
        staff.get(f"{HW}/files"), "Fill it in", file=("canvas-grades.csv", table)
    )
    assert "is an earlier export" in words(ours)
    assert staff.get(f"{HW}/files/grades.csv").status_code == 404

    staff.decide("s1", assignment="hw", kind="override", question="", points="5", reason="So")
    differs = staff.get(f"{HW}/files")
    assert "but the grade is 5" in words(differs) and "autograder" not in words(differs)
    assert "No difference" in words(staff.press(differs, "Accept the ticked", ["Ann"]))
    assert desk.status()[1] is False


def test_an_upload_is_not_discarded_with_another_assignments_download(server, desk, monkeypatch):
    student, grade = server.student(), StandIn.grade
    server.site.queue.stop()

    def grade_while_a_student_hands_in(*arguments, lull):
        file = {"file": ("a.json", work())}
        student.post("/assignments/hw/attempts", files=file, follow_redirects=False)
        for submission, result in grade(*arguments, lull):
            yield submission, replace(result, is_other_assignment=True)

    monkeypatch.setattr(StandIn, "grade", grade_while_a_student_hands_in)
    said = desk.grade({f"{name}.ipynb": "other work" for name in "abc"})

    assert "another assignment's download" in said
    assert desk.column("status") == {"s1": "pending"}


def test_an_old_download_is_known_by_its_date(server):
    staff = server.staff()
    server.student("s1", "Ann Example").states()
    page = staff.get(f"{HW}/files")
    staff.press(page, "Fill it in", file=("Grades.csv", CANVAS))

    old = staff.press(page, "Fill it in", file=("Grades.csv", CANVAS), saved="1000000000000")

    assert "older than the last export" in words(old)


def test_a_download_with_no_work_says_so(server):
    staff = server.staff()
    page = staff.get(f"{HW}/grade")

    assert "No file was chosen" in words(staff.send_form(page, "Grade it"))
    empty = staff.finished(staff.press(page, "Grade it", file=("../a.zip", b"PK\5\6" + bytes(18))))
    assert "a.zip" in words(empty) and os.sep + "tmp" not in words(empty)


def test_an_unmatched_hand_in_is_linked_on_its_page(server, desk):
    student, staff = server.student(), server.staff()
    desk.grade({"mystery.ipynb": work()})

    staff.press(staff.follow(staff.get("/staff"), "mystery"), "Link it to them", person="s1")

    assert "90 of 100" in words(student.get("/"))


def test_a_regrade_moves_nothing_until_it_is_approved(server, desk):
    student, staff = server.student(), server.staff()
    student.states()
    server.student("s2").states(first=10)
    desk.set_checks(first=30)

    done = staff.finished(staff.press(staff.get(f"{HW}/grade"), "Preview a regrade"))

    moves = staff.follow(done, "See the moves")
    assert "90 → 80 (-10): first 40 → 30" in words(moves) and "s2" not in words(moves)
    assert "90 of 100" in words(student.get("/"))
    assert staff.send_form(moves, "Approve 1 move", shown="others").status_code == 409
    for _ in "12":
        assert "Approved 1 move" in words(page := staff.press(moves, "Approve 1 move"))
    assert "80 of 100" in words(student.get("/")) and "other checks" not in words(page)


def test_the_term_shows_what_status_does_with_pages_for_commands(server, desk):
    server.student("s1").states(written="Convex.")
    server.student("s2")

    page = words(server.staff().get("/staff"))

    assert "unmarked: s1" in desk.status()[0] and "missing: s2" in desk.status()[0]
    assert "unmarked: 1 Open the marking page. s1 missing: 1 s2" in page


def test_students_links_come_from_the_roster_and_can_be_replaced(server, desk):
    staff, student = server.staff(), server.client()
    assert "roster is empty" in words(staff.post("/staff/links/students"))
    desk.roster("id,name,email\ns1,=Formula(),s1@example.edu\n")

    [row] = csv.DictReader(staff.post("/staff/links/students").text.splitlines())
    [printed] = csv.DictReader(desk.run("roster", "links").splitlines())

    assert (row["name"], row["email"]) == ("'=Formula()", "s1@example.edu")
    assert all(student.get(each["link"]).is_success for each in (row, printed))
    assert "https://x.invalid/signin/" in desk.run("roster", "links", "--url", "https://x.invalid/")
    new = secret(staff.post("/staff/links/student", data={"student": "s1@example.edu"}))
    assert [student.get(a).status_code for a in ("/", row["link"], new)] == [401, 401, 200]
    staff.press(staff.get("/staff/links"), "Download links.csv", ["End all"])
    assert [student.get(a).status_code for a in ("/", new)] == [401, 401]


def test_an_old_worksheet_on_the_roster_page_ends_no_extension(serve_desk, desk):
    staff = serve_desk(LATE, hw=DUE).staff()
    head = "Identifier,Full name,Status,Grade,Maximum grade\nParticipant 41,Ann A,"
    extended = f'{head}"No submission - Extension granted until: 9 March 2026, 9:15 PM",,100\n'
    desk.roster(extended, "--assignment", "hw")

    old = {"file": ("old.csv", f"{head}No submission,,100\n"), "saved": "1000000000000"}
    preview = staff.press(page := staff.get("/staff/roster"), "Preview", assignment="hw", **old)
    staff.press(preview, "Update the roster")

    assert "extended" in words(staff.get(HW)) and 'name="saved"' in page.text


def staff_link(maker, name, role):
    return secret(maker.press(maker.get("/staff/links"), "Make a staff link", name=name, role=role))


def test_withdrawal_ends_all_that_they_made(server):
    server.student()
    lead, other, spare, student = server.staff("lead"), *(server.client() for _ in range(3))
    other.get(staff_link(lead, "other", "instructor"))
    spare.get(spare_link := staff_link(other, "spare", "instructor"))
    [row] = csv.DictReader(spare.post("/staff/links/students").text.splitlines())
    student.get(row["link"])
    invitation = secret(other.post("/staff/lms/invitation"))
    page = lead.get("/staff/links")
    assert "also ends the 2 links that they made" in words(page)

    lead.post("/staff/links/withdraw", data={"name": "other"})

    assert [who.get("/").status_code for who in (other, spare, student, lead)] == [401] * 3 + [200]
    assert [other.get(a).status_code for a in (spare_link, row["link"], invitation)] == [
        401,
        401,
        403,
    ]
    assert lead.post("/staff/links/withdraw", data={"name": "lead"}).status_code == 400


def test_a_link_under_ones_own_name_survives_a_reload_and_signs_nobody_out(server):
    lead = server.staff("lead")
    page = lead.get("/staff/links")

    first, reloaded = (secret(lead.press(page, "Make a staff link", name="lead")) for _ in "12")

    assert first == reloaded and lead.get("/staff/links").is_success
    (again := server.client()).get(first)
    assert again.get("/staff/links").is_success


def test_the_demo_lets_a_student_of_its_class_in(serve_desk, desk, capsys):
    server = serve_desk(opened=False)
    desk.grade({"s001.ipynb": work(), "s002.ipynb": work()})

    for _ in "12":
        demo._admit("hw", server.book, server.url)

    page = server.client().get(capsys.readouterr().out.split()[-1])
    assert "90 of 100" in words(page) and "Closed" not in words(page)
    assert "2 students · 2 handed in" in words(server.staff().get(HW))


def test_while_one_download_is_graded_a_repeat_is_harmless_and_another_must_wait(server):
    staff = server.staff()
    page = staff.get(f"{HW}/grade")
    first, second = (("s1.ipynb", work(first=points)) for points in (40, 10))

    with server.site.versions._following:
        (server.site.versions.root / "solutions/hw/notes.txt").touch()
        replies = [staff.send_form(page, "Grade it", file=file) for file in (first, first, second)]

    assert [reply.status_code for reply in replies] == [200, 200, 409]
    assert "is grading s1.ipynb" in words(replies[1]) and "Try again" in words(replies[2])
    assert "Graded 1." in words(staff.finished(replies[1]))
