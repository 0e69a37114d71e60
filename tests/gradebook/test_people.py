"""Groups change and students come and go. Their work stays on record, and stays theirs."""

import csv
from datetime import timedelta

from autograder.gradebook import tokens
from autograder.gradebook.accounts import open_accounts
from autograder.gradebook.database import Gradebook
from tests.desk import at, work

CLASS = "id,name\ns1,Ann A\ns2,Bob B\ns3,Cy C\n"
PAIRS = "id,group\nann,1\nbob,1\ncy,2\ndee,2\n"
NEW_PAIRS = "id,group\nann,1\nbob,2\ncy,2\ndee,1\n"
GROUPS = "groups: true"


def test_work_keeps_the_group_that_it_was_handed_in_under(desk):
    desk.set_course(hw=GROUPS, later=GROUPS)
    desk.roster(PAIRS)
    desk.grade({"ann.ipynb": work(), "cy.ipynb": work(first=10)})
    assert "hw keeps the groups" in desk.roster(NEW_PAIRS + "eve,1\n")
    desk.grade({"ann.ipynb": work(first=39)}, place="corrected")
    assert desk.column("total") == {"ann": "89", "bob": "89", "cy": "60", "dee": "60", "eve": ""}
    desk.grade({"ann.ipynb": work()}, "later", place="later")
    assert [who for who, total in desk.column("total", "later").items() if total] == [
        "ann",
        "dee",
        "eve",
    ]


def test_regrouping_graded_work_waits_for_approval(desk):
    desk.set_course(hw=GROUPS)
    desk.roster(PAIRS)
    desk.grade({"ann.ipynb": work(), "cy.ipynb": work(first=10)})
    said = desk.roster(NEW_PAIRS, "--assignment", "hw")
    assert "the roster changed" in said
    assert "bob: 90 -> 60" in said
    assert [who for who, why in desk.column("attention").items() if why] == ["bob", "dee"]
    assert "Approved 2 moves" in desk.run("approve")


def test_the_first_groups_reach_work_that_is_already_in(desk):
    desk.set_course(hw=GROUPS)
    desk.grade({"ann.ipynb": work()})
    said = desk.roster(PAIRS)
    assert "bob: no total -> 90" in said
    assert "ann:" not in said
    assert not any(desk.column("attention").values())


def test_a_roster_is_previewed_and_a_corrected_id_is_merged(desk):
    desk.roster(CLASS)
    desk.grade({"s1.ipynb": work(), "s2.ipynb": work(first=1), "s3.ipynb": work(first=2)})
    desk.run("override", "later", "s2", 7, "--reason", "On paper.")
    again, before = "id,name\ns1,Ann A\ns22,Bob B\n", desk.run("roster", "show")
    said = desk.roster(again, "--preview")
    assert "1 matched, 1 new, 2 gone" in said
    assert "autograder roster merge s2 s22" in said
    assert desk.run("roster", "show") == before

    desk.roster(again)
    desk.run("roster", "merge", "s2", "s22")
    assert "The roster has 2." in desk.roster(again, "--drop-missing")
    assert desk.column("person") == {"s1": "s1", "s2": "s22"}
    assert desk.column("total") == {"s1": "90", "s2": "51"}
    assert "total 7 of" in desk.run("history", "later", "s22")
    assert "The roster has 2." in desk.roster(CLASS)
    assert desk.column("person")["s2"] == "s22"


def test_a_dropped_student_loses_access_and_keeps_the_record(desk):
    desk.roster(CLASS)
    desk.grade({"s1.ipynb": work(), "s2.ipynb": work()})
    with Gradebook(desk.out) as book, book.writing() as db:
        open_accounts(db)
        link = tokens.issue(db, "link", timedelta(days=1), "student:s2", "theirs")
    assert "s2: 90 -> no total" in desk.run("roster", "drop", "Bob B", "--by", "Prof")
    with Gradebook(desk.out) as book, book.reading() as db:
        assert tokens.read_token(db, "link", link) is None
    assert [*desk.rows()] == ["s1", "s3"]
    assert "Prof: dropped." in desk.run("history", "hw", "s2")
    assert "Dropped earlier" in desk.roster(CLASS)
    assert "s2: no total -> 90" in desk.run("roster", "drop", "s2", "--withdraw")
    assert "90" in desk.page("s2")


def test_a_team_keeps_what_a_member_handed_in_before_leaving(desk):
    desk.set_course(hw=GROUPS)
    desk.roster(PAIRS)
    desk.grade({"ann.ipynb": work()})
    desk.run("roster", "drop", "ann")
    assert "ann: dropped from the roster" in desk.grade({"ann.ipynb": work(first=0)})
    assert desk.column("total")["bob"] == "90"


def test_work_follows_a_renamed_student(desk):
    desk.roster(CLASS)
    desk.grade({"s1.ipynb": work(), "Bob B.ipynb": work(first=1)})
    desk.run("roster", "rename", "s1", "--id", "s9", "--name", "Ann Z")
    assert "->" not in desk.run("roster", "rename", "s2", "--name", "Rob B")
    assert desk.column("person") == {"Bob B": "s2", "s1": "s9", "s3": "s3"}
    assert [*desk.column("name").values()] == ["Rob B", "Ann Z", "Cy C"]
    assert "roster merge" in desk.refusal("roster", "rename", "s2", "--id", "s3")


def test_work_matched_by_name_follows_a_merge_and_a_new_roster(desk):
    desk.roster(CLASS + "s4,Bobby B\n")
    desk.grade({"Bob B.ipynb": work(), "Ann A.ipynb": work()})
    desk.run("roster", "merge", "s2", "s4")
    desk.roster("id,name\ns1,Ann Married\n")
    assert desk.column("person") == {"Ann A": "s1", "Bob B": "s4", "s3": "s3"}


def test_every_file_gives_a_person_one_id(desk):
    desk.roster("id,username,name,canvas_user_id\ns1,ann,Ann A,41\n")
    desk.grade({"ann_41_901_hw.ipynb": work()})
    desk.grade(at("ann", "03-01-09-00"), "later", place="later")
    assert (desk.column("person"), desk.column("person", "later")) == ({"41": "s1"}, {"ann": "s1"})
    assert desk.result("41")["person"] == "s1"
    desk.run("totals")
    (row,) = csv.DictReader((desk.out / "totals.csv").read_text().splitlines())
    assert (row["person"], row["total"]) == ("s1", "180")


def test_a_name_given_by_mistake_goes_back_to_its_owner(desk):
    desk.roster("id,name\ns1,Bob B\ns2,Bob B\n")
    desk.grade({"Bob B.ipynb": work()})
    desk.run("roster", "rename", "s1", "--name", "Ann A")
    assert desk.column("person") == {"Bob B": "s2", "s1": "s1"}


def test_a_discarded_stranger_leaves_the_files_and_can_come_back(desk):
    desk.roster(CLASS)
    desk.grade({"trial.ipynb": work()})
    assert "trial: 90 -> no total" in desk.run("discard", "hw", "trial", 1)
    assert ([*desk.rows()], desk.status()[1]) == (["s1", "s2", "s3"], False)
    desk.run("discard", "hw", "trial", 1, "--withdraw")
    assert "trial" in desk.rows()


def test_an_id_given_by_mistake_is_free_for_its_owner(desk):
    desk.roster("id,name\ns1,Ann A\n")
    desk.run("roster", "rename", "s1", "--id", "s9")
    desk.grade({"s9.ipynb": work()})
    assert "0 matched, 1 new" in desk.roster("id,name\ns1,Bob B\n")
    assert "2 matched" in desk.roster("id,name\ns1,Bob B\ns9,Ann A\n")
    assert desk.column("name") == {"s1": "Bob B", "s9": "Ann A"}


def test_a_command_finds_a_student_by_their_former_name(desk):
    desk.roster(CLASS)
    desk.run("roster", "rename", "s1", "--name", "Ann Z")
    assert "s1 (Ann Z): excused" in desk.run("excuse", "hw", "Ann A")
