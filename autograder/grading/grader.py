"""Grade submissions one after another, in this process, over one sandbox."""

import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

from autograder.course.layout import Assignment
from autograder.errors import UserError
from autograder.grading.fingerprint import fingerprint
from autograder.grading.proof_cache import is_proven, remember_proof
from autograder.grading.result import Result, ungraded
from autograder.grading.worker_limits import free_large_values
from autograder.intake.submission import Submission
from autograder.sandbox.host import Sandbox
from autograder.sandbox.probe import prove_confinement
from classkit.reading.cells import OtherAssignment, Unreadable

if TYPE_CHECKING:
    from autograder.grading.notebook_suite import NotebookSuite
    from autograder.grading.suite import Suite


class AnySuite(Protocol):
    """What grades one assignment."""

    assignment: Assignment

    def prove(self) -> None:
        """Raises CourseError unless the solution earns full marks."""

    def grade(self, submission: Submission) -> Result: ...

    def close(self) -> None: ...


def suite_loader(kind: str) -> Callable[[Sandbox, Assignment], AnySuite]:
    """Each kind takes time to import, and few courses have them all."""
    if kind == "quiz":
        from autograder.grading.quiz_suite import QuizSuite

        return lambda sandbox, each: QuizSuite(sandbox.course, each)
    if kind == "imported":
        from autograder.grading.imported.imported_suite import ImportedSuite

        return lambda sandbox, each: ImportedSuite(sandbox, each, each.built(current=True))
    from autograder.grading.notebook_suite import NotebookSuite

    return NotebookSuite


class Grader:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox, self.course = sandbox, sandbox.course
        self._suites: dict[str, AnySuite] = {}
        self._probed = False

    def suite(self, name: str) -> "Suite":
        """Of a notebook that was written for this grader."""
        return cast("NotebookSuite", self.prepare(name)).suite

    def prepare(self, name: str) -> AnySuite:
        """Load an assignment's tests, and prove them on its solution."""
        if name not in self._suites:
            assignment = self.course.assignment(name)
            suite = suite_loader(assignment.settings.kind)(self.sandbox, assignment)
            if not (self._probed or assignment.settings.quiz):
                prove_confinement(self.sandbox)
                self._probed = True
            known = fingerprint(self.course, assignment, not self.sandbox.confined)
            free_large_values()
            if not is_proven(known):
                suite.prove()
                free_large_values()
                remember_proof(known)
            self._suites[name] = suite
        return self._suites[name]

    def close(self) -> None:
        for suite in self._suites.values():
            suite.close()

    def grade(self, assignment: str, submission: Submission) -> Result:
        """Raises UserError only if nobody's work can be graded."""
        suite = self.prepare(assignment)
        # The second try has new fork servers, in case one was ended from outside.
        for _ in range(2):
            try:
                result = suite.grade(submission)
                if not (self.sandbox.intact or suite.assignment.settings.quiz):
                    raise ChildProcessError
                return result
            except Unreadable as refused:
                is_other = isinstance(refused, OtherAssignment)
                return ungraded(suite.assignment, submission, "unreadable", str(refused), is_other)
            except UserError:
                raise
            except Exception as error:
                self.sandbox.close()
                # Its message could quote what student code returned, and students see results.
                place = traceback.extract_tb(error.__traceback__)[-1]
                why = f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
        return ungraded(suite.assignment, submission, "grader_error", why)
