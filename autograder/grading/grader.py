"""Grade submissions one after another, in this process, over one sandbox."""

import traceback
from pathlib import Path

from autograder.errors import UserError
from autograder.grading.by_hand import answers_by_hand
from autograder.grading.choosing import choose_work
from autograder.grading.explaining import results_of
from autograder.grading.fingerprint import fingerprint
from autograder.grading.holding import with_holds
from autograder.grading.imported.suite import ImportedSuite
from autograder.grading.proof import prove
from autograder.grading.proven import is_proven, remember_proof
from autograder.grading.quiz import QuizSuite
from autograder.grading.result import Result, few_notes, ungraded
from autograder.grading.scoring import Scorer
from autograder.grading.suite import Suite, load_suite
from autograder.intake.submission import Submission
from autograder.sandbox.host import Sandbox
from autograder.sandbox.probe import prove_confinement
from classkit.reading.cells import Unreadable


class Grader:
    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox, self.course = sandbox, sandbox.course
        self._suites: dict[str, Suite | ImportedSuite | QuizSuite] = {}
        self._probed = False

    def suite(self, name: str) -> Suite:
        """Of an assignment that was written for this grader."""
        suite = self.prepare(name)
        assert isinstance(suite, Suite)
        return suite

    def prepare(self, name: str) -> Suite | ImportedSuite | QuizSuite:
        """Load an assignment's tests, and prove them on its solution."""
        if name not in self._suites and self.course.assignment(name).settings.quiz:
            self._suites[name] = QuizSuite(self.course, self.course.assignment(name))
        if name not in self._suites:
            assignment = self.course.assignment(name)
            suite = (
                ImportedSuite(self.sandbox, assignment, assignment.built(current=True))
                if assignment.settings.imported
                else load_suite(self.sandbox, assignment)
            )
            if not self._probed:
                prove_confinement(self.sandbox)
                self._probed = True
            if not is_proven(
                known := fingerprint(self.course, assignment, not self.sandbox.confined)
            ):
                suite.prove() if isinstance(suite, ImportedSuite) else prove(self.course, suite)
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
                if isinstance(suite, QuizSuite):
                    return suite.grade(submission)
                result = self._grade(suite, submission)
                if not self.sandbox.intact:
                    raise ChildProcessError
                return result
            except Unreadable as refused:
                return ungraded(suite.assignment, submission, "unreadable", str(refused))
            except UserError:
                raise
            except Exception as error:
                self.sandbox.close()
                # Its message could quote what student code returned, and students see results.
                place = traceback.extract_tb(error.__traceback__)[-1]
                why = f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
        return ungraded(suite.assignment, submission, "grader_error", why)

    def _grade(self, suite: Suite | ImportedSuite, submission: Submission) -> Result:
        if isinstance(suite, ImportedSuite):
            return suite.grade(submission)
        assignment, handout = suite.assignment, suite.public.handout
        work = choose_work(self.course, assignment, suite.expected, submission.files)
        with suite.session(work.program) as session:
            scorer = Scorer(suite, work.program, session)
            scorer.score_all()
            questions = results_of(suite, work.program, session, scorer)
            questions, not_run = with_holds(suite, work.program, session, scorer, questions)
        notes = few_notes(work.program.notes + scorer.notes)
        file = next(file for file in submission.files if file.name == work.file)
        by_hand = answers_by_hand(assignment, file, work.cells, handout)
        attention = [*submission.problems, *by_hand.attention, *not_run]
        if not scorer.found and all(answer.key == "" for answer in by_hand.answers.values()):
            attention.append(f"{work.file} holds no answers. Is it the blank handout?")
        return Result(
            student=submission.student,
            assignment=assignment.id,
            status="graded",
            score=round(sum(question.score for question in questions), 6),
            max_score=assignment.max_score,
            questions=questions,
            file=work.file,
            notes=notes + by_hand.notes,
            attention=attention,
            written=by_hand.answers["written"].text if "written" in by_hand.answers else "",
            by_hand=by_hand.answers,
        )
