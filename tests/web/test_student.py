import io
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pytest

from autograder.actions.upload import MAX_UPLOAD_MB
from autograder.course.settings import LatePolicy
from autograder.demo.notebooks import as_bytes, code_cell
from autograder.errors import CourseError
from autograder.gradebook import student_access
from tests.desk import write_zip
from tests.support import solved
from tests.web.harness import (
    ASSIGNMENT,
    CLASS,
    ONE_SLIP,
    RIGHT,
    WRONG,
    WRONG_SCORE,
    eventually,
    hours_from_now,
    words,
)


def zipped(name, data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return packed.getvalue()


def test_from_handout_to_feedback(server):
    student = server.student()
    handout = zipfile.ZipFile(io.BytesIO(student.get(f"{ASSIGNMENT}/handout").content))
    work = as_bytes(solved(predict=None))

    first, second = (
        student.hand_in(work),
        student.hand_in(zipped("work/logistic.ipynb", RIGHT), "a.zip"),
    )

    assert "logistic.ipynb" in handout.namelist()
    assert sha256(work).hexdigest() in words(first)
    assert "Answers found: 11 of 12." in words(first) and "predict: not found" in words(first)
    assert f"{WRONG_SCORE:g} of 100, provisional" in words(first)
    assert "Auto-graded 90 of 90" in words(second)
    assert "Since attempt 1 Betterpredict: 0 → 8" in words(second)
    assert "Another attempt counts" in words(student.get(first.url))
    assert student.get(f"{first.url}/0").content == work
    assert "90 of 100, provisional" in words(student.get("/"))
    table = server.book.folder / "logistic" / "grades.csv"
    eventually(lambda: table.exists() and ",90,90," in table.read_text())


def test_only_a_new_and_readable_file_uses_an_attempt(serve):
    student = serve(attempts=2).student()

    assert "It is a PDF" in words(student.hand_in(b"%PDF-1.7", "work.pdf"))
    student.hand_in(WRONG)
    assert "no attempt was used" in words(student.hand_in(WRONG))
    assert "1 attempt left of 2" in words(student.get(ASSIGNMENT))
    student.hand_in(RIGHT)

    refused = student.upload(WRONG)
    assert refused.status_code == 403 and "all your attempts" in words(refused)
    assert 'type="file"' not in student.get(ASSIGNMENT).text


def test_cool_down(serve):
    student = serve(cool_down_minutes=10).student()
    student.hand_in(WRONG)

    refused = student.upload(RIGHT)

    assert refused.status_code == 429 and "in 10 minutes" in words(refused)
    assert 500 < int(refused.headers["Retry-After"]) <= 600


def test_limits_of_size_and_rate(server, monkeypatch):
    monkeypatch.setattr(student_access, "BURST_UPLOADS", 2)
    student, huge = server.student(), bytes((MAX_UPLOAD_MB + 1) << 20)

    for refused in student.upload(huge), student.upload(zipped("a.ipynb", huge), "a.zip"):
        assert refused.status_code == 413 and "not handed in" in words(refused)
    assert student.post(f"{ASSIGNMENT}/attempts", content=iter([b"x"])).status_code == 411
    assert student.post(f"{ASSIGNMENT}/requests", data={"text": "x" * 10**6}).status_code == 413
    assert "No file was chosen" in words(student.post(f"{ASSIGNMENT}/attempts"))
    assert [student.upload(b"").status_code for _ in range(3)] == [200, 200, 429]


def test_the_deadline_and_the_results_follow_an_extension(serve):
    server = serve(due=hours_from_now(-1), show_results="after_deadline")
    student, staff = server.student(), server.staff()
    assert "ask the staff for an extension" in words(student.upload())

    staff.decide("s1", kind="extension", until=f"{hours_from_now(1):%Y-%m-%dT%H:%M}")
    receipt = student.hand_in()
    assert "shown after the deadline" in words(receipt) and "of 90" not in words(receipt)

    staff.decide("s1", kind="extension", until=f"{hours_from_now(-0.5):%Y-%m-%dT%H:%M}")
    assert "90 of 90" in words(student.get(receipt.url))


def test_results_after_a_deadline_need_a_deadline(serve):
    with pytest.raises(CourseError, match="Add `due`"):
        serve(show_results="after_deadline")


def test_a_late_policy_keeps_the_assignment_open(serve):
    late = LatePolicy(percent_per_day=10, charged_by="autograder")
    student = serve({"late": late}, due=hours_from_now(-1)).student()

    assert "is late" in words(student.get(ASSIGNMENT))
    assert (
        "80 of 100, provisional" in (page := words(student.hand_in())) and "1 day late −10" in page
    )


def test_no_page_shows_a_result_before_its_release(serve):
    server = serve(show_results="after_release")
    student = server.student()
    receipt = student.hand_in(WRONG)
    pages = "/", ASSIGNMENT, receipt.url
    assert (
        student.post(
            f"{ASSIGNMENT}/requests", data={"question": "predict", "text": "?"}
        ).status_code
        == 403
    )

    def showing():
        return [f"{WRONG_SCORE:g} of" in words(student.get(page)) for page in pages]

    assert not any(showing()) and "Not shown yet" in words(student.get(ASSIGNMENT))
    server.staff().post(f"{CLASS}/release", data={"shown": "yes"})
    assert all(showing())


def test_a_team_shares_its_attempts(serve):
    server = serve(groups=True, attempts=1)
    one, two = server.student("s1", group="Team A"), server.student("s2", group="team a")
    outsider = server.student("s3", group="Team B")

    receipt = one.hand_in()

    assert "90 of 90" in words(two.get(receipt.url))
    assert two.upload(WRONG).status_code == 403
    assert outsider.get(receipt.url).status_code == 404


def test_a_team_sees_no_result_while_a_member_has_an_extension(serve):
    server = serve(groups=True, due=hours_from_now(-1), show_results="after_deadline")
    one, two = server.student("s1", group="Team A"), server.student("s2", group="Team A")
    server.staff().decide("s1", kind="extension", until=hours_from_now(1).isoformat())

    receipt = one.hand_in().url
    assert "of 90" not in words(two.get(receipt))

    server.staff().decide("s1", kind="extension", withdraw="")
    assert "90 of 90" in words(two.get(receipt))


def test_uploads_at_once_cannot_share_the_last_attempt(serve):
    student = serve(attempts=1).student()

    with ThreadPoolExecutor() as threads:
        replies = threads.map(student.upload, [RIGHT + b" " * n for n in range(4)])

    assert sorted(reply.status_code for reply in replies) == [200, 403, 403, 403]


def test_work_with_no_answers_uses_no_attempt_and_replaces_nothing(serve):
    server = serve(attempts=2)
    student, staff = server.student(), server.staff()
    student.hand_in(WRONG)
    untitled = as_bytes({"cells": [code_cell("print(1)")], "nbformat": 4, "metadata": {}})
    handout = student.get(f"{ASSIGNMENT}/handout").content

    for name, data in ("Untitled.ipynb", untitled), ("logistic.zip", handout):
        assert "No answers were found" in words(page := student.hand_in(data, name))

    assert f"{WRONG_SCORE:g} of 100" in (own := words(student.get(ASSIGNMENT)))
    assert "1 attempt left" in own and own.count("Not counted") == 2
    assert "Attempt 2 ·" in words(student.hand_in())
    assert "Bring it back" in staff.get(f"/staff{page.url.path}?student=s1").text


def test_another_courses_homework_uses_no_attempt_and_replaces_nothing(serve):
    student = serve(attempts=2).student()
    student.hand_in(WRONG)
    text = {
        "cell_type": "markdown",
        "metadata": {},
        "source": "### Written answer\nAcids taste sour.",
    }
    cells = [code_cell("def ph(acid): return 3"), text]

    page = student.hand_in(as_bytes({"cells": cells, "nbformat": 4, "metadata": {}}))

    assert "No answers were found" in words(page)
    assert f"{WRONG_SCORE:g} of 100" in (own := words(student.get(ASSIGNMENT)))
    assert "1 attempt left" in own


def test_a_written_answer_under_no_heading_is_left_for_a_person(server):
    cell = {"cell_type": "markdown", "metadata": {}, "source": "The loss is convex, I think."}

    page = server.student().hand_in(as_bytes({"cells": [cell], "nbformat": 4, "metadata": {}}))

    assert "Attempt 1 ·" in words(page)


def test_the_repair_is_for_staff_and_the_line_for_the_student(server):
    student = server.student()

    receipt = student.hand_in(ONE_SLIP)

    assert 'class="marked"' in receipt.text and "w + b + 1" in receipt.text
    record = server.ta().get(f"{CLASS}/student?student=s1")
    [repaired] = re.findall(r"<ins>\+ +(.*?)</ins>", record.text)
    assert all(repaired not in page.text for page in (receipt, student.get(ASSIGNMENT)))


def test_a_renamed_script_is_handed_in_again(server):
    def with_script(name):
        return write_zip(io.BytesIO(), {"logistic.ipynb": RIGHT, name: "x = 1"}).getvalue()

    student = server.student()
    student.hand_in(with_script("helper.py"), "a.zip")
    assert "no attempt was used" in words(student.hand_in(with_script("helper.py"), "b.zip"))
    assert "Attempt 2" in words(student.hand_in(with_script("helpers.py"), "a.zip"))


def test_an_unreadable_file_that_was_discarded_keeps_its_page(server):
    student = server.student()
    receipt = student.hand_in(b"%PDF-1.7", "work.pdf")
    server.staff().decide("s1", kind="discard", number="1")
    assert "The staff set this attempt aside" in words(student.get(receipt.url))
