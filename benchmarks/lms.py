"""Time a TA's commands on a generated class: `python benchmarks/lms.py [SIZE]`."""

import shutil
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from common import AUTOGRADER, COURSE, WORKERS, timed, write_class

from autograder.actions.take_in import take_in
from autograder.gradebook.database import Gradebook

LOGISTIC = COURSE.assignment("logistic")
# For student {0}: the name in the download, the gradebook file's header, and the row in it.
FORMATS = {
    "canvas": (
        "student{0}_{0}_900{0}_hw.ipynb",
        "Student,ID,SIS User ID,Section,logistic (771)",
        "Student {0},{0},S{0},ML,",
    ),
    "moodle": (
        "Student {0}_{0}_assignsubmission_file/hw.ipynb",
        "Identifier,Full name,Grade,Maximum grade,Last modified (grade),Feedback comments",
        "Participant {0},Student {0},,100.00,-,",
    ),
    "blackboard": (
        "HW_s{0}_attempt_2026-03-02-21-15-07_hw.ipynb",
        "Username,logistic [Total Pts: 100] |1,Feedback to Learner,Feedback Format",
        "s{0},,,",
    ),
    "brightspace": (
        "{0}-33 - Student {0} - Mar 2, 2026 915 PM/hw.ipynb",
        "OrgDefinedId,First Name,Last Name,logistic Points Grade,End-of-Line Indicator",
        "#S{0},Student,{0},,#",
    ),
}


def write_download(lms: str, work: Path, folder: Path) -> tuple[Path, Path]:
    entry, header, row = FORMATS[lms]
    notebooks = dict(enumerate(sorted(work.iterdir()), 10_000))
    archive, sheet = folder / f"{lms}.zip", folder / f"{lms}.csv"
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        for number, notebook in notebooks.items():
            packed.write(notebook, entry.format(number))
    sheet.write_text("\n".join([header, *map(row.format, notebooks)]))
    return archive, sheet


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        course, work = folder / "course", folder / "work"
        timed(AUTOGRADER, "init", course)
        write_class(LOGISTIC, work, size)

        def run(*command: object) -> float:
            return timed(AUTOGRADER, *command, cwd=course)

        def show(what: str, seconds: float, share_of: float = 0) -> None:
            share = f"  {seconds / share_of:.1%} of the first run" if share_of else ""
            print(f"{what:36}{seconds:7.2f} s{share}", flush=True)

        print(f"{size:,} notebooks of about 170 kB, {WORKERS} workers")
        grade = "grade", "logistic", "--jobs", WORKERS
        show("folder: first run", first := run(*grade, work))
        show("folder: unchanged rerun", run(*grade, work), first)
        for lms in FORMATS:
            shutil.rmtree(course / "gradebook")
            archive, sheet = write_download(lms, work, folder)
            with Gradebook(course / "gradebook", create=True) as book:
                started = time.perf_counter()
                take_in(book, COURSE, LOGISTIC, [archive], print)
                show(f"{lms}: intake alone", time.perf_counter() - started)
            run(*grade, archive)
            show(f"{lms}: unchanged rerun", run(*grade, archive), first)
            show(f"{lms}: export", run("export", lms, "logistic", sheet, "--automatic-only"))


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
