"""What a student is told of their grade, and what a TA sees and does about it."""

import re

from tests.desk import LATE
from tests.web.harness import HW, due, words

OWN = "/assignments/hw"
POLICY = "late: {percent_per_day: 10, max_percent: 30, slip_days: 2, charged_by: autograder}"


def override(staff, points, student="s1"):
    form = {"kind": "override", "question": "first", "reason": "A private note"}
    return staff.decide(student, assignment="hw", points=points, **form)


def headline(page):
    return " ".join(re.search(r'class="score"><b>(.*?)</b>(.*?)</p>', page.text).groups()).split()


def test_the_grade_is_the_same_everywhere(serve_desk, desk):
    server = serve_desk(LATE, hw=due(-1))
    student, ta = server.student(), server.ta()
    receipt = student.states(first=0, second=30).url

    record = override(ta, "40")
    server.send()

    pages = student.get(OWN), student.get(receipt), record
    assert [headline(page) for page in pages] == [["60", "of", "100"]] * 3
    for page in map(words, pages):
        assert "Auto-graded 30 of 90 first (set by the staff: 0 → 40) +40" in page
        assert "1 day late −10" in page
    feedback = words(pages[1])
    assert "first40 of 40 points" in feedback and "What to fix first second" in feedback
    assert "private" not in feedback
    assert "<b>60</b> of 100" in desk.page("s1") and "40 of 40 points" in desk.page("s1")


def test_every_staff_page_says_that_a_mark_is_missing(serve_desk):
    server = serve_desk()
    server.student().states(written="So.")
    staff = server.staff()

    for path in HW, f"{HW}/student?student=s1", "/staff/roster/1":
        page = words(staff.get(path)).lower()
        assert "to mark" in page and re.search("90 so far|so far 90", page), path


def test_new_work_under_an_override_is_provisional_until_staff_look(serve_desk):
    server = serve_desk()
    student, ta = server.student(), server.ta()
    student.states(first=0)
    override(ta, "7")

    page = words(student.states())

    assert "57 of 100, provisional" in page and "asked to look again" in page
    assert "held: 1 The work changed after the override" in words(ta.get("/staff"))
    record = ta.press(ta.get(f"{HW}/student?student=s1"), "Keep it for the new work")
    assert headline(student.get(OWN)) == ["57", "of", "100"]
    ta.press(record, "Withdraw the override")
    assert headline(student.get(OWN)) == ["90", "of", "100"]


def test_the_terms_are_stated_before_and_the_progress_after(serve_desk):
    server = serve_desk(POLICY, hw=f"attempts: 3\n    groups: true\n    {due(-1)}")
    one, two = server.student("s1", "Ann", "A"), server.student("s2", "Bo", "A")
    terms = words(one.get(OWN))
    assert "Loses 10% (10 points) for each day begun, up to 30%" in terms
    assert "2 of 2 left" in terms and "3 attempts left of 3" in terms and "With Bo." in terms

    one.states(first=10)
    one.post(f"{OWN}/attempts", files={"file": ("a.pdf", "%PDF")})
    page = words(two.states(second=45))

    assert "Attempt 2 ·" in page and "by Bo for your group" in page
    assert "Betterfirst: 10 → 40 Worsesecond: 50 → 45" in page and "1 slip day used" in page
    assert page.index("Your grade") < page.index("SHA-256")
    assert "1 of 2 left" in (after := words(one.get(OWN))) and "Attempt 3" not in after


def test_a_regrade_request_is_answered_in_one_place(serve_desk):
    server = serve_desk()
    student, ta = server.student(name="Ann Example"), server.ta()
    student.states(first=10)
    student.press(student.get(OWN), "Send the request", question="first", text="It works.")

    listed = ta.get("/staff/requests")
    assert "Ann Example · Homework one" in words(listed)
    record = ta.follow(listed, "Read the work")
    assert "It works." in words(record) and "It has 10 of 40" in words(record)
    refused = ta.send_form(record, "Reply and close", reply="You are right.", points="41")
    assert refused.status_code == 400 and "You are right.</textarea>" in refused.text
    for _ in "12":
        done = ta.press(refused, "Reply and close", reply="You are right.", points="40")

    assert "60 → 90" in words(done) and "assistant replied" in words(done)
    assert "You are right." in words(ta.get("/staff/requests?answered=1"))
    assert "New reply" in words(student.get("/"))
    assert "You are right." in words(student.get(OWN))
    assert "New reply" not in (home := words(student.get("/"))) and "90 of 100" in home


def test_the_class_table_counts_sorts_filters_and_finds(serve_desk):
    server = serve_desk(POLICY, hw=due(-1))
    for id, name, first in ("s1", "Zoë Müller", 40), ("s2", "Émile Ørsted", 5), ("s3", "Bo", 20):
        server.student(id, name).states(first=first)
    server.student("s4", "Al")
    ta = server.ta()
    override(ta, "30", "s3")

    def listed(**query):
        return "".join(re.findall(r"student\?student=s(\d)", ta.get(HW, params=query).text))

    assert [listed(sort=key) for key in ("name", "total", "-total")] == ["4321", "2314", "1324"]
    assert [listed(find=text) for text in ("muller", "orsted, emile", "S4")] == ["1", "2", "4"]
    assert [listed(show=kind) for kind in ("missing", "overridden", "late")] == ["4", "3", "321"]
    page = words(ta.get(HW))
    assert "All 4 Handed in 3 Missing 1 Late 3 Overridden 1" in page
    assert "1 day late 1 slip day overridden" in page
    assert "s2,Émile Ørsted,55" in ta.get("/staff/totals.csv").text


def test_an_error_is_on_its_form_with_what_was_typed(serve_desk):
    server = serve_desk()
    server.student().states()
    ta = server.ta()
    record = ta.get(f"{HW}/student?student=s1")

    refused = ta.send_form(record, "Override", question="second", points="7,5", reason=" ")

    form = re.search(r"(?s)<details open>.*?</form>", refused.text)[0]
    assert refused.status_code == 400 and "An override needs a reason.</p>" in form
    assert 'value="7,5"' in form and 'value="second" selected' in form
    first, second = (ta.press(refused, "Override", question="second", reason="So") for _ in "12")
    assert "90 → 47.5" in words(second) and first.url == second.url
    assert words(second).count("override second") == 1


def test_a_ta_chooses_and_discards_attempts(serve_desk):
    server = serve_desk()
    student, ta = server.student(), server.ta()
    for first in 40, 1:
        student.states(first=first)
    record = ta.get(f"{HW}/student?student=s1")

    chosen = ta.press(ta.follow(record, "Attempt 1"), "Make it count")
    assert "90 of 100" in words(student.get("/"))
    ta.press(chosen, "Discard it")

    assert "51 of 100" in (page := words(student.get(OWN))) and "Set aside by the staff" in page
