"""What the tests of the three exports share."""

import json
import random

from autograder.authoring.leaks import leaks
from autograder.demo.notebooks import Writer, as_bytes
from tests.support import CUBED, WRITTEN, autograder, shows_the_line_and_not_the_fix


def succeed(process):
    assert process.returncode == 0, process.stdout[-3000:] + process.stderr[-3000:]
    return process


def scores_in(results):
    """Each question's score in a results.json of Gradescope's format."""
    return {test["name"]: test["score"] for test in results["tests"] if "score" in test}


class Classroom:
    def __init__(self, course, name):
        self.course, self.name, self.assignment = course, name, course.assignment(name)
        self.writer = Writer(self.assignment)
        self.answers = {
            "correct": {},
            "blank": dict.fromkeys(self.assignment.points),
            "mixed": self.writer.answers(random.Random(3), wrong=4),
        }
        if name == "logistic":
            self.answers["mixed"]["squared_error"] = CUBED
        work, out = course.root.with_name("work"), course.root.with_name("gradebook")
        work.mkdir()
        for student in self.answers:
            (work / f"{student}.ipynb").write_bytes(as_bytes(self.work(student)))
        succeed(autograder("grade", name, work, "--out", out, "--course", course.root))
        self.expected = {
            path.stem: {q["id"]: q["score"] for q in json.loads(path.read_bytes())["questions"]}
            for path in (out / name / "results").glob("*.json")
        }
        assert self.expected["correct"] == self.assignment.points
        assert 0 == sum(self.expected["blank"].values()) < sum(self.expected["mixed"].values())
        assert self.expected["mixed"] != self.expected["correct"]

    def work(self, student, handout=None):
        """The student's notebook, made from an export's handout if one is given."""
        notebook = self.writer.notebook(self.answers[student], WRITTEN * (student != "blank"))
        if handout is None:
            return notebook
        answered = {grade_id(cell): cell["source"] for cell in notebook["cells"] if grade_id(cell)}
        notebook = json.loads(handout.read_bytes())
        for cell in notebook["cells"] if student != "blank" else ():
            cell["source"] = answered.get(grade_id(cell), cell["source"])
        return notebook

    def keeps_the_repair_back(self, shown):
        """For what the mixed student is shown."""
        return self.name != "logistic" or shows_the_line_and_not_the_fix(shown)

    def export(self, platform, out):
        return autograder("export", platform, self.name, "--out", out, "--course", self.course.root)

    def leaks(self, folder):
        files = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc"]
        assert files
        contents = {str(path): path.read_bytes() for path in files}
        return list(leaks(self.course, self.assignment, contents))


def grade_id(cell):
    return cell["metadata"].get("nbgrader", {}).get("grade_id")


def without_figures(notebook):
    """Figures take a kernel most of its time, and earn no points."""
    cells = notebook["cells"]
    notebook["cells"] = [c for c in cells if grade_id(c) or "figures." not in "".join(c["source"])]
    return notebook
