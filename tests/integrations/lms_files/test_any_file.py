"""Any damage to a roster or a gradebook file gives students or a clear refusal."""

from hypothesis import given
from hypothesis import strategies as st

from autograder.errors import UserError
from autograder.integrations.lms_files.sheet import LmsSheet
from tests.support import FUZZ

FILES = st.sampled_from(
    [
        "id,name,group\n007,Student One,A\n8,Student Two,A\n",
        'Student,ID,SIS User ID,Section,HW 1 (771)\n  Points Possible,,,,10\n"One, S",41,S1,A,8\n',
        "Identifier;Full name;Grade;Maximum grade\r\nParticipant 55;Student One;8,5;10\r\n",
        "Last Name\tFirst Name\tUsername\tHW 1 [Total Pts: 10] |123\nOne\tS\tsone\t\n",
        "OrgDefinedId,HW 1 Points Grade <Numeric MaxPoints:10>,End-of-Line Indicator\n#S1,8,#\n",
    ]
)
DAMAGE = st.lists(st.sampled_from([*',;\t"\r\n\0#=\ufeffé', "id", "1E+9"])).map("".join)


@FUZZ
@given(
    text=FILES,
    at=st.integers(0, 90),
    cut=st.integers(0, 20),
    inserted=DAMAGE,
    encoding=st.sampled_from(["utf-8", "utf-16", "cp1252"]),
    tail=st.binary(max_size=3),
)
def test_any_file(tmp_path, text, at, cut, inserted, encoding, tail):
    path = tmp_path / "file.csv"
    path.write_bytes((text[:at] + inserted + text[at + cut :]).encode(encoding, "replace") + tail)
    try:
        sheet = LmsSheet(path)
        students = sheet.students("hw")
    except UserError as refusal:
        assert str(path) in str(refusal)
        return
    assert all(student.ids for student in students.values())
    path.write_bytes(sheet.table.encode(sheet.table.rows.values()))
    assert [*LmsSheet(path).table.rows.values()] == [*sheet.table.rows.values()]
