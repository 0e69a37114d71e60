import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import Future
from contextlib import closing, contextmanager

import pytest
import yaml

from autograder.demo.notebooks import as_bytes
from autograder.errors import UserError
from autograder.gradebook.attempts import read_attempts
from autograder.gradebook.roster import RosterRow, enrol
from autograder.web import grading_queue, student_pages
from autograder.web.site import only_server
from tests.support import COURSE, autograder, solved
from tests.web.harness import RIGHT, WRONG, Client, eventually, secret, words


@contextmanager
def command(*arguments):
    """`autograder serve`, and a client that has followed the link which it prints."""
    line = [
        sys.executable,
        "-m",
        "autograder",
        "serve",
        "--port=0",
        "--jobs=1",
        *map(str, arguments),
    ]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            link = re.search(r"(http://127.0.0.1:\d+)\S+", process.stdout.readline())
            with closing(Client(link[1])) as client:
                assert client.get(link[0]).url.path == "/staff"
                yield process, client
        finally:
            process.kill()


@pytest.fixture
def small_course(tmp_path):
    settings = yaml.safe_load((COURSE.root / "course.yml").read_text())
    settings["assignments"] = {"logistic": settings["assignments"]["logistic"]}
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "course.yml").write_text(yaml.safe_dump(settings, sort_keys=False))
    for part in "assignments", "solutions/logistic", "tests/hidden":
        shutil.copytree(COURSE.root / part, tmp_path / "course" / part)
    return tmp_path / "course"


def test_a_killed_server_loses_nothing(book, small_course):
    with book.writing() as db:
        enrol(db, [RosterRow("Student One", {"id": "s1"})])
    arguments = "--out", book.folder, "--course", small_course
    slow = as_bytes(solved("while True: pass"))
    with command(*arguments) as (process, client):
        with pytest.raises(UserError, match="Another server"), only_server(book):
            pass
        client.post("/staff/assignments/logistic/opening", data={"open": "yes"})
        link = secret(client.post("/staff/links/student", data={"student": "s1"})).removeprefix(
            str(client.base_url)
        )
        client.get(link)
        receipt = client.upload(slow, follow_redirects=False).headers["location"]
        process.kill()
    with book.reading() as db:
        assert [attempt.status for attempt in read_attempts(db, "logistic")] == [None]

    with command(*arguments) as (process, client):
        client.get(link)
        eventually(lambda: "90 of 90" in words(client.get(receipt)))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) in (0, 130)


def test_work_waits_while_the_pool_is_down(server, shared_pool, monkeypatch):
    monkeypatch.setattr(grading_queue, "RETRY_SECONDS", 0.05)
    monkeypatch.setattr(student_pages, "SHORT_WAIT_SECONDS", 0.01)
    student, failed = server.student(), Future()
    failed.set_exception(OSError("The cluster is down."))

    with monkeypatch.context() as outage:
        outage.setattr(shared_pool, "submit", lambda *_: failed)
        receipts = [student.upload(work) for work in (WRONG, RIGHT)]
        assert all("is stored" in words(receipt) for receipt in receipts)

    for receipt in receipts:
        eventually(lambda url=receipt.url: " of 90" in words(student.get(url)))


def test_it_will_not_serve_the_network_over_plain_http(tmp_path):
    refused = autograder("serve", "--url", "http://grader.invalid", "--out", tmp_path)

    assert refused.returncode == 1 and "https://" in refused.stderr
