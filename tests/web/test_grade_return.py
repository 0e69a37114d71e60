from datetime import UTC, datetime

import pytest

from autograder.gradebook import outbox, student_access
from autograder.web import classroom
from tests.integrations.lti.stand_ins import LOST_REPLY
from tests.web.harness import (
    CLASS,
    WRONG,
    WRONG_SCORE,
    hours_from_now,
    on_both_databases,
)

pytestmark = pytest.mark.usefixtures("nothing_is_sent_unasked")


def test_a_score_is_provisional_until_it_is_marked(server, lms):
    staff = server.connect(lms)
    server.launched(lms).hand_in()
    server.send()
    assert lms.grades == {"u1": 90} and "Provisional" in lms.comments["u1"][-1]

    staff.mark(points="7")
    server.send()
    server.send(hours_later=1)

    assert [score["scoreGiven"] for score in lms.scores] == [90, 97]
    assert "Final" in lms.comments["u1"][-1]


@on_both_databases
def test_only_an_upload_uses_a_canvas_attempt(server, canvas):
    staff, student = server.connect(canvas), server.launched(canvas)
    student.hand_in(WRONG)
    server.send()

    staff.decide("n-u1", kind="override", question="predict", points="4", reason="Regraded")
    server.send()
    assert (canvas.grades, canvas.attempts) == ({"u1": WRONG_SCORE + 4}, 1)

    student.hand_in()
    server.send()
    assert "changed after the override" in staff.undelivered()
    staff.decide("n-u1", kind="override", question="predict", withdraw="")
    server.send()
    assert (canvas.grades, canvas.attempts) == ({"u1": 90}, 2)


def test_nothing_is_sent_before_the_course_shows_it(serve, canvas):
    server = serve(show_results="after_release")
    staff = server.connect(canvas)
    server.launched(canvas).hand_in()
    server.send()
    assert not canvas.scores

    staff.post(f"{CLASS}/release", data={"shown": "yes"})
    server.send()

    assert canvas.grades == {"u1": 90}


def test_the_deadline_alone_sends_the_scores(serve, canvas, monkeypatch):
    server = serve(show_results="after_deadline", due=hours_from_now(1))
    server.connect(canvas)
    server.launched(canvas).hand_in()
    server.send()
    assert not canvas.scores

    class Later(datetime):
        @staticmethod
        def now(zone):
            return hours_from_now(1.1)

    for module in student_access, classroom:
        monkeypatch.setattr(module, "datetime", Later)
    server.send()

    assert canvas.grades == {"u1": 90}


def test_after_an_outage_the_newest_score_arrives(server, lms):
    staff, student = server.connect(lms), server.launched(lms)
    lms.__exit__()
    student.hand_in(WRONG)
    server.send()
    assert "retrying" in staff.undelivered()
    student.hand_in()
    server.send()

    lms.__enter__()
    server.send(hours_later=1)

    assert [score["scoreGiven"] for score in lms.scores] == [90]
    assert "There are none" in staff.undelivered()


def test_throttling_pauses_the_whole_course(server, canvas):
    server.connect(canvas)
    for user in canvas.students:
        server.launched(canvas, user).hand_in()
    canvas.faults = [(429, "", {"Retry-After": "120"})]

    server.send()
    server.send(hours_later=1 / 60)
    assert not canvas.scores
    server.send(hours_later=3 / 60)

    assert (canvas.grades, canvas.attempts) == ({"u1": 90, "u2": 90}, 2)


def test_a_lost_reply_is_harmless(server, lms):
    server.connect(lms)
    server.launched(lms).hand_in()
    lms.faults = [LOST_REPLY]

    server.send()
    server.send(hours_later=1)

    assert (len(lms.scores), getattr(lms, "attempts", 1)) == (2, 1)


def test_an_lms_whose_clock_is_ahead_is_tried_again(server, lms):
    server.connect(lms)
    server.launched(lms).hand_in()
    lms.stamps["u1"] = hours_from_now(0.5)

    server.send()
    assert not lms.scores
    server.send(hours_later=1)

    assert lms.grades == {"u1": 90}


@on_both_databases
def test_a_refused_score_waits_for_staff(server, canvas):
    staff = server.connect(canvas)
    server.launched(canvas).hand_in()
    server.student("s9").hand_in()
    canvas.published = False
    server.send()
    page = staff.undelivered()
    assert "unpublished" in page and "in no connected LMS course" in page
    with server.book.reading() as db:
        assert outbox.next_due(db, datetime.max.replace(tzinfo=UTC)) is None

    canvas.published = True
    staff.post("/staff/undelivered")
    server.send()

    assert (canvas.grades, canvas.attempts) == ({"u1": 90}, 1)
