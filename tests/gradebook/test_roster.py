import pytest

from tests.desk import work

CLEAN = "id,name,email\n007,Zoë Exämple,z@example.edu\n008,Student One,one@example.edu\n"


def folder(number, name):
    return f"{number}-33 - {name} - Mar 2, 2026 915 PM/hw.ipynb"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace(",", ";"), "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (CLEAN.replace("\n", "\r").replace(",", " , "), "utf-8"),
        ("Class list,,\n\n" + CLEAN.replace("\n", "\n,,\n"), "utf-8"),
        (
            "sep=;\n" + CLEAN.replace(",", ";").replace("id;name;email", "Student ID;NAME;E-Mail"),
            "utf-8",
        ),
        (CLEAN.replace("007", '="007"'), "utf-8"),
    ],
)
def test_a_roster_as_people_save_it(desk, text, encoding):
    desk.run("roster", "add", desk.file("r.csv", text, encoding))
    assert desk.run("roster", "show").splitlines() == [
        "Zoë Exämple  email=z@example.edu  id=007",
        "Student One  email=one@example.edu  id=008",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("007", "1.23457E+11"), "row 2: a spreadsheet has rounded"),
        ("id,name\n7,Zoë Exämple\n", "dropped the leading zeros"),
        (CLEAN.replace("008", "007"), "007 is on more than one row"),
        (CLEAN.replace("Zoë Exämple", "Exämple, Zoë"), "row 2: there are more cells"),
        (CLEAN.replace("Zoë", '"Zoë'), "not valid CSV"),
        (CLEAN + ",Nobody,\n", "row 4: Nobody has no id"),
        (CLEAN.partition("\n")[2], "no header"),
        ("id,email\n007,one@example.edu\n", "belong to different students"),
        ("PK\3\4", "Save it as CSV"),
    ],
)
def test_a_faulty_roster_is_named_and_changes_nothing(desk, text, message):
    desk.roster(CLEAN)
    before = desk.run("roster", "show")
    assert message in desk.refusal("roster", "add", desk.file("bad.csv", text))
    assert desk.run("roster", "show") == before


def test_utf8_is_never_taken_for_another_encoding(desk):
    desk.roster(f"id,name\n7.0,{'囤瑚摈抵' * 3}\n8,Zoë Two\n")
    assert f"{'囤瑚摈抵' * 3}  id=7" in desk.run("roster", "show").splitlines()


def test_a_second_file_adds_ids_to_the_same_people(desk):
    desk.roster(CLEAN)
    assert "has 3" in desk.roster('username,name\nzex,"Exämple, Zoë"\nnew,Some One\n')
    desk.grade({"ZEX.ipynb": work(), "stranger.ipynb": work()})
    assert desk.column("name")["ZEX"] == "Zoë Exämple"
    assert "2 missing, 1 unmatched" in desk.run("roster", "show", "hw")


def test_namesakes_wait_for_the_ta_who_confirms_once(desk):
    desk.roster("id,name\n1,Wei Li\n2,Wei Li\n7003,Ann A\n4,Bob B\n")
    files = {folder(7001, "Wei Li"): work(first=1), folder(7003, "Bob B"): work(first=2)}
    desk.grade(files)
    # Brightspace's 7003 is not the student whose number is 7003.
    assert [r["name"] for r in desk.rows().values() if r["total"] == "52"] == ["Bob B"]
    assert "3 missing, 1 unmatched" in desk.run("roster", "show", "hw")
    assert "means 1, 2" in desk.refusal("roster", "link", "hw", 7001, "Wei Li")
    desk.run("roster", "link", "hw", 7001, 2)
    desk.grade(files, "later")
    assert "0 unmatched" in desk.run("roster", "show", "later")
    assert desk.column("status", "later")["1"] == "missing"


def test_two_hand_ins_of_one_name_claim_nobody(desk):
    desk.roster("id,name\n1,Wei Li\n")
    desk.grade({folder(7001, "Wei Li"): work(), folder(7002, "Wei Li"): work()})
    assert "1 missing, 2 unmatched" in desk.run("roster", "show", "hw")


def test_a_file_by_another_of_a_students_ids_is_a_later_attempt(desk):
    desk.roster(CLEAN)
    desk.grade({"007.ipynb": "cut off"})
    desk.grade({"z@example.edu.ipynb": work()}, place="mail")
    assert desk.column("total") == {"007": "90", "008": ""}
