"""A small generated class with right, wrong and damaged work."""

import io
import zipfile
from pathlib import Path

from autograder.course.layout import Assignment, Course
from autograder.course.rubrics import written_questions
from autograder.demo.notebooks import Writer, as_bytes, as_script, code_cell

ORDINARY = 20
VAGUE_ANSWERS = ("It works better in practice.", "Because the maths is easier.", "")


def demo_assignment(course: Course) -> Assignment:
    """The one with the most functions to write, which shows the most."""
    return max(
        course.notebook_assignments(),
        key=lambda each: each.handout.read_text("utf-8").count('"def '),
    )


def _accidents(writer: Writer, written: str) -> dict[str, bytes]:
    first, *_, last = (name for name, code in writer.solutions.items() if f"def {name}(" in code)

    def solved(extra: str = "", **answers: str) -> bytes:
        notebook = writer.notebook(answers, written)
        notebook["cells"][2:2] = [code_cell(extra)] if extra else []
        return as_bytes(notebook)

    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr(f"work/{writer.assignment.id} (1).ipynb", solved())
        archive.writestr("__MACOSX/work/._notebook.ipynb", b"\0\5\26\7")
    return {
        "all_right.ipynb": solved(),
        "blank.ipynb": writer.assignment.handout.read_bytes(),
        "colab.ipynb": solved("from google.colab import drive\n!pip install numpy\nexit()"),
        "cut_off.ipynb": solved()[:5000],
        "endless_loop.ipynb": solved(
            **{first: f"def {first}(*args):\n    while True:\n        pass"}
        ),
        "exported.py": as_script(writer.notebook({}, written))
        .replace("\n", "\r\n")
        .encode("utf-8-sig"),
        "no_return.ipynb": solved(**{last: f"def {last}(*args):\n    print(args)"}),
        "printed.pdf": b"%PDF-1.7\n",
        "syntax_error.ipynb": solved(**{last: f"def {last}(*args)\n    return 0"}),
        "zipped.zip": zipped.getvalue(),
    }


def write_class(assignment: Assignment, folder: Path) -> None:
    writer, questions = Writer(assignment), written_questions(assignment).values()
    texts = [next((question.model_answer for question in questions), ""), *VAGUE_ANSWERS]
    files = _accidents(writer, texts[0])
    for number, (student, answers) in enumerate(writer.class_of(ORDINARY)):
        files[f"{student}.ipynb"] = as_bytes(writer.notebook(answers, texts[number % len(texts)]))
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
