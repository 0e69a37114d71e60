import io
import os
import stat
import zipfile
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autograder.errors import UserError
from autograder.intake import download_formats, entries
from autograder.intake.collect import collect
from autograder.intake.dates import read_time
from tests.desk import write_tree, write_zip
from tests.support import FUZZ

ZONE = ZoneInfo("Europe/Berlin")
EVENING = datetime(2026, 3, 2, 21, 15, tzinfo=ZONE)
BB = "HW_1_{}_attempt_2026-03-02-21-15-00"
METADATA = """\
submission_1:
  :submitters:
  - {":name": Zoë Exämple, ":sid": 007, ":email": z@example.edu}
  - {":name": Student One, ":sid": null, ":email": one@example.edu}
  :created_at: 2026-03-02 12:15:00.000000000 -08:00
"""
# Each download, and the (id, time, contents) of the submissions in it.
DOWNLOADS = {
    "canvas": (
        {
            "onestudent_4101_90001_2026_hw-1.ipynb": "a",
            "onestudent_4101_90009_helper.py": "h",
            "exämplezoë_LATE_4102_90002_hw.ipynb": "b",
            "team_7_4103_90003_hw.ipynb": "c",
            "team_7_4105_link.html": "f",
            "王小明_4104_text.html": "d",
            "LATE_anon_aB3xZ_90004_hw.ipynb": "e",
        },
        [
            *[("4101", None, "ah"), ("4102", None, "b"), ("4103", None, "c")],
            *[("4104", None, "d"), ("4105", None, "f"), ("aB3xZ", None, "e")],
        ],
    ),
    "moodle": (
        {
            "Zoë Exämple_5501_assignsubmission_file/hw.ipynb": "a",
            "Иван Петров_5502_assignsubmission_file_/hw.ipynb": "b",
            "Participant_5503_assignsubmission_file_X_1_assignsubmission_file_.ipynb": "c",
        },
        [("5501", None, "a"), ("5502", None, "b"), ("5503", None, "c")],
    ),
    "blackboard": (
        {
            BB.format("s_one") + ".txt": "Name: Student One (s_one)\r\nAssignment: HW_1\r\n",
            BB.format("s_one") + "_hw.ipynb": "a",
            BB.format("s_two") + "_hw.ipynb": "b",
            BB.format("none") + ".txt": "Name: No Files (none)\n",
        },
        [("none", EVENING, ""), ("s_one", EVENING, "a"), ("s_two", EVENING, "b")],
    ),
    "brightspace": (
        {
            "7001-3300 - Student One - Mar 2, 2026 915 PM/hw.ipynb": "a",
            "7001-3300 - Student One - Mar 3, 2026 1205 AM/hw.ipynb": "b",
            "7002-3300 - Anne-Marie Roy - 2 March 2026 2115 - hw.ipynb": "c",
            "index.html": "",
        },
        [
            ("7001", EVENING, "a"),
            ("7001", datetime(2026, 3, 3, 0, 5, tzinfo=ZONE), "b"),
            ("7002", EVENING, "c"),
        ],
    ),
    "gradescope": (
        {
            "assignment_88_export/submission_metadata.yml": METADATA,
            "assignment_88_export/submission_1/hw.ipynb": "a",
        },
        [("007", EVENING, "a"), ("one@example.edu", EVENING, "a")],
    ),
    "nbgrader": (
        {
            "submitted/ann/hw/hw.ipynb": "a",
            "submitted/ann/hw/timestamp.txt": "2026-03-02 20:15:00.000000 UTC",
            "submitted/ann/other/hw.ipynb": "x",
            "submitted/bob/hw/hw.ipynb": "b",
            "submitted/cy/other/hw.ipynb": "x",
        },
        [("ann", EVENING, "a"), ("bob", None, "b")],
    ),
}


def read(*paths, notes=None, canvas_ids=()):
    context = download_formats.ClassContext(
        "hw", ZONE, canvas_ids, given={"words.py", "shapes.py", "h.ipynb", "w.ipynb"}
    )
    note = (notes if notes is not None else []).append
    return list(collect(paths, context, skip=paths[0] / "gradebook", note=note))


def contents(submission):
    return "".join(sorted(file.data.decode() for file in submission.files))


def by_student(*paths, **options):
    return {submission.student: contents(submission) for submission, _ in read(*paths, **options)}


def zipped(files):
    return write_zip(io.BytesIO(), files).getvalue()


@pytest.mark.parametrize("source", DOWNLOADS)
@pytest.mark.parametrize("form", ["zip", "folder", "wrapped", "zip in a folder", "both"])
def test_a_download_is_recognised_in_any_form(tmp_path, source, form):
    files, expected = DOWNLOADS[source]
    archive, folder = write_zip(tmp_path / "d.zip", files), write_tree(tmp_path / "d", files)
    paths = {
        "zip": [archive],
        "folder": [folder],
        "wrapped": [write_zip(tmp_path / "w.zip", {f"w/{n}": data for n, data in files.items()})],
        "zip in a folder": [
            write_tree(tmp_path / "f", {"d.zip": archive.read_bytes(), "g.csv": ""})
        ],
        "both": [archive, folder, archive],
    }[form]
    found = read(*paths)
    assert sorted((s.student, s.submitted_at, contents(s)) for s, _ in found) == expected
    assert {origin.source for _, origin in found} == {source}
    assert not any(submission.problems for submission, _ in found)


def test_canvas_marks_late_files(tmp_path):
    found = read(write_tree(tmp_path, DOWNLOADS["canvas"][0]))
    assert [s.student for s, origin in found if origin.late] == ["4102", "aB3xZ"]


def test_a_canvas_name_with_two_readings_is_settled_by_the_roster_or_listed(tmp_path):
    write_tree(tmp_path, {"team_7_4101_90003_hw.ipynb": "a"})
    ((submission, _),) = read(tmp_path)
    assert submission.student == "4101"
    assert "7 or 4101" in submission.problems[0]
    assert by_student(tmp_path, canvas_ids={"7"}) == {"7": "a"}


def test_gradescope_submitters_with_only_names_are_kept_apart(tmp_path):
    metadata = (
        's1: {":submitters": [":name": Ann, ":name": Li]}\ns2: {":submitters": [":name": Li]}'
    )
    write_tree(tmp_path, {"submission_metadata.yml": metadata, "s1/hw.py": "a", "s2/hw.py": "b"})
    assert by_student(tmp_path) == {"Ann": "a", "s1 Li": "a", "s2 Li": "b"}


def test_a_whole_nbgrader_course_is_its_submitted_folder(tmp_path):
    write_tree(tmp_path, DOWNLOADS["nbgrader"][0] | {"source/hw/hw.ipynb": "x"})
    assert by_student(tmp_path) == {"ann": "a", "bob": "b"}


@pytest.mark.parametrize("pattern", ["*", "*/*"])
def test_a_shell_pattern_that_names_each_students_folder(tmp_path, pattern):
    files = {"ann/hw.ipynb": "a", "bob/hw (1).ipynb": "b", "cy/mine.py": "c"}
    write_tree(tmp_path, files | {"Dee_31_assignsubmission_file/hw.ipynb": "d"})
    assert by_student(*tmp_path.glob(pattern)) == {"ann": "a", "bob": "b", "cy": "c", "31": "d"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_zip_names_that_do_not_say_their_encoding(tmp_path, encoding):
    name = "zoë".encode(encoding)
    data = zipped({"Q" * len(name) + ".py": "a", "bob.py": "b"}).replace(b"Q" * len(name), name)
    assert by_student(write_tree(tmp_path, {"c.zip": data}) / "c.zip") == {"zoë": "a", "bob": "b"}


@pytest.mark.parametrize(
    "stems",
    [["ann_2026_10_hw", "bob_2026_10_hw"], ["ann", "bob", "cy_4101_90001_hw"], ["s.1", "007"]],
)
def test_plain_names_are_not_taken_for_an_lms(tmp_path, stems):
    assert by_student(write_tree(tmp_path, {f"{s}.ipynb": s for s in stems})) == {
        s: s for s in stems
    }


def test_all_of_one_id_is_one_submission(tmp_path):
    write_tree(tmp_path, {"a/ann.ipynb": "1", "a/ann.py": "2", "b/ann/hw.ipynb": "3"})
    assert by_student(tmp_path / "a", tmp_path / "b") == {"ann": "123"}


def test_a_flat_folder_with_other_things_in_it(tmp_path):
    files = {"ann.ipynb": "a", "bob.py": "", "cy.pdf": "c", "dee/hw.ipynb": "d", "data/x.csv": ""}
    clutter = {".DS_Store": "", ".ipynb_checkpoints/ann-checkpoint.ipynb": "", "roster.csv": ""}
    clutter[".~ann.ipynb"] = ""
    write_tree(tmp_path, files | clutter | {"gradebook/hw/feedback/ann.html": ""})
    notes = []
    assert by_student(tmp_path, notes=notes) == {"ann": "a", "bob": "", "cy": "c", "dee": "d"}
    assert [note.split()[0] for note in notes] == [".~ann.ipynb", "data", "roster.csv"]


def test_an_empty_folder_and_a_damaged_zip_are_still_submissions(tmp_path):
    write_tree(tmp_path, {"ann/hw.ipynb": "a", "cy.zip": zipped({"hw.ipynb": "c"})[:40]})
    (tmp_path / "bob").mkdir()
    assert by_student(tmp_path) == {"ann": "a", "bob": "", "cy": ""}


@pytest.mark.parametrize("pattern", [".", "*", "*/*"])
@pytest.mark.parametrize("names", [("hw.ipynb", "words.py"), ("h.ipynb", "w.ipynb")])
def test_files_that_came_with_the_handout_stay_together(tmp_path, pattern, names):
    names = *names, "shapes.py"
    write_tree(tmp_path, {f"{id}/{name}": name[0] for id in ("ann", "bo") for name in names})
    paths = [tmp_path] if pattern == "." else sorted(tmp_path.glob(pattern))
    assert by_student(*paths) == {"ann": "hsw", "bo": "hsw"}
    assert by_student(tmp_path / "ann") == {"ann": "hsw"}
    renamed = {"mine.ipynb": "m", "words.py": "w", "shapes.py": "s"}
    assert by_student(write_zip(tmp_path / "cy.zip", renamed)) == {"cy": "msw"}


def test_a_zip_is_one_student_or_a_class(tmp_path):
    otter = {
        "hw1.ipynb": "a",
        "lib.py": "",
        "__zip_filename__": "x",
        ".OTTER_LOG": "x",
        "hw.otter": "x",
    }
    release = {"w/hw.ipynb": "a", "w/util.py": "b", "w/classkit/x.py": "x", "__MACOSX/w/._hw": "x"}
    assert by_student(write_zip(tmp_path / "ann.zip", otter)) == {"ann": "a"}
    release |= {"w/hw (1).ipynb": "", "w/Untitled.ipynb": ""}
    assert by_student(write_zip(tmp_path / "bob.zip", release)) == {"bob": "ab"}
    whole = {"class/ann.zip": zipped(otter), "class/bob/hw.ipynb": "b"}
    assert by_student(write_zip(tmp_path / "class.zip", whole)) == {"ann": "a", "bob": "b"}


def test_bad_entries_are_refused_one_at_a_time(tmp_path, monkeypatch):
    monkeypatch.setattr(entries, "MAX_FILE_MB", 1)
    link = zipfile.ZipInfo("ann/link.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    deep = zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.py": "x"})})})})
    files = {"ann/hw.ipynb": "a", "bob/hw.ipynb": "b", link: "hw.ipynb", "ann/deep.zip": deep}
    files |= {"ann/../../out.py": "x", "ann/big.py": bytes(2 << 20)}
    (ann, _), (bob, _) = read(write_zip(tmp_path / "class.zip", files))
    assert (contents(ann), contents(bob), bob.problems) == ("a", "b", ())
    for why in "over 1 MB", "inside 3 others", "is a link", "leaves the archive":
        assert sum(why in problem for problem in ann.problems) == 1


def test_links_and_pipes_in_a_folder_are_not_followed(tmp_path):
    folder = write_tree(tmp_path, {"secret.py": "x", "in/ann.py": "a"}) / "in"
    (folder / "bob.py").symlink_to(tmp_path / "secret.py")
    os.mkfifo(folder / "cy.py")
    assert by_student(folder) == {"ann": "a", "bob": "", "cy": ""}


def test_too_many_files_leave_none_to_chance(tmp_path):
    write_zip(tmp_path / "ann.zip", {f"{n}.txt": str(n) for n in range(entries.MAX_FILES + 1)})
    ((submission, _),) = read(tmp_path)
    assert not submission.files
    assert "1000 files" in submission.problems[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Monday, 2 March 2026, 9:15 PM", EVENING),
        ("Montag, 2. März 2026, 21:15", EVENING),
        ("lunes, 2 de marzo de 2026, 21:15", EVENING),
        ("Mar 2, 2026 1215 PM", EVENING.replace(hour=12)),
        ("2026-03-02 20:15:00 UTC", EVENING.astimezone(UTC)),
        ("02/03/2026 21:15", None),
        ("2026-03-02", None),
        ("-", None),
    ],
)
def test_times(text, expected):
    assert read_time(text, ZONE) == expected


PIECES = [*"_/.- 07é", "..", "LATE", "anon", "assignsubmission_file", ".ipynb", ".zip", "4101"]
PIECES += ["attempt_2026-03-02-21-15-00", "submission_metadata.yml", "submitted", "timestamp.txt"]
NAMES = st.lists(st.sampled_from(PIECES), min_size=1, max_size=9).map("".join)


@FUZZ
@given(files=st.dictionaries(NAMES, st.binary(max_size=9), max_size=5))
def test_any_archive_gives_submissions_or_a_refusal(tmp_path, files):
    try:
        found = read(write_zip(tmp_path / "any.zip", files))
    except UserError:
        return
    for submission, _ in found:
        assert submission.student
        assert all(file.data in files.values() for file in submission.files)


def test_brightspace_names_with_underscores(tmp_path):
    start = "1001-77 - A001_Ada_Example_Oct 11, 2026 803 PM"
    other = "1002-77 - 20261234_Bo_Li-Wu_Oct 12, 2026 1203 AM/hw.ipynb"
    files = {f"{start}_hw - 2026 final.ipynb": "a", f"{start}_my_util.py": "b", other: "c"}
    found = read(write_zip(tmp_path / "d.zip", files | {"index.html": ""}))
    assert [(s.student, s.name, s.submitted_at, contents(s)) for s, _ in found] == [
        ("1001", "A001 Ada Example", datetime(2026, 10, 11, 20, 3, tzinfo=ZONE), "ab"),
        ("1002", "20261234 Bo Li-Wu", datetime(2026, 10, 12, 0, 3, tzinfo=ZONE), "c"),
    ]


@pytest.mark.parametrize(
    ("text", "time"),
    [
        ("2026-03-02 12:15:00.000000 America/Los_Angeles", EVENING),
        ("2026-03-02 21:15:00.000000 CET", EVENING),
        ("2026-03-03 05:15:00 JST", EVENING),
        ("2026-03-02 23:15:00.000000 +03", EVENING),
        ("2026-03-02 21:15:00 Etc/GMT-1", EVENING),
        ("2026-03-02 14:15:00 CST", None),
        ("2026-03-02 14:15:00 Middle/Earth", None),
    ],
)
def test_a_time_that_ends_in_its_zone(text, time):
    assert read_time(text, ZONE) == time
