"""Runs in nbgrader's or otter's own environment, and grades one submission at a time.

Each line of input names a function here, its folder and its arguments. The times leave out all that
a tool would do only once for a class.
"""

import contextlib
import json
import os
import shutil
import sys
import time
from pathlib import Path

Scores = dict[str, float]


def _converter(kind: str, assignment: str, student: str = "*", cell_seconds: int = 30):
    from nbgrader import converters
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config.loader import PyFileConfigLoader

    config = PyFileConfigLoader("nbgrader_config.py", ".").load_config()
    config.CourseDirectory.update(root=os.getcwd(), assignment_id=assignment, student_id=student)
    config.Execute.timeout = cell_seconds
    return getattr(converters, kind)(coursedir=CourseDirectory(config=config), config=config)


def nbgrader_generate(assignment: str) -> None:
    import nbgrader

    if not Path("autotests.yml").exists():
        shutil.copy(
            Path(nbgrader.__file__).with_name("docs") / "source/user_guide/autotests.yml", "."
        )
    _converter("GenerateAssignment", assignment).start()


def nbgrader_grade(assignment: str, student: str, cell_seconds: int) -> tuple[Scores, float]:
    from nbgrader.api import Gradebook

    converter, times = _converter("Autograde", assignment, student, cell_seconds), []
    converter.pre_convert_hook = converter.post_convert_hook = lambda **_: times.append(
        time.perf_counter()
    )
    converter.start()
    with Gradebook("sqlite:///gradebook.db") as book:
        scores = {
            name: grade.auto_score
            for notebook in book.find_submission(assignment, student).notebooks
            for grade in notebook.grades
            for name in (grade.name, f"{notebook.name}.{grade.name}")
        }
    return scores, times[1] - times[0]


def otter_generate(master: str) -> None:
    from otter.assign import main

    main(master, "dist", no_pdfs=True, no_run_tests=True)
    shutil.copy(next(Path("dist/autograder").glob("*.zip")), "../autograder.zip")


def otter_grade(notebook: str) -> tuple[Scores, float]:
    from otter.api import grade_submission

    started = time.perf_counter()
    results = grade_submission(notebook, "autograder.zip", quiet=True).results
    seconds = time.perf_counter() - started
    return {n: float(f.score if f.possible else f.passed_all) for n, f in results.items()}, seconds


if __name__ == "__main__":
    # The tools and their kernels print, so replies get a channel of their own.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        function, folder, *arguments = json.loads(line)
        try:
            with contextlib.chdir(folder):
                reply = {"value": globals()[function](*arguments)}
        except Exception as error:
            reply = {"error": type(error).__name__}
        print(json.dumps(reply), file=replies, flush=True)
