"""Grade a submission to an assignment that was written for this grader, from end to end."""

from autograder.course.layout import Assignment
from autograder.grading.by_hand import answers_by_hand
from autograder.grading.choosing import choose_work
from autograder.grading.explaining import results_of, with_lines
from autograder.grading.holding import with_holds
from autograder.grading.leftovers import same_library_settings
from autograder.grading.question_digests import question_digests
from autograder.grading.result import (
    Basis,
    QuestionResult,
    Result,
    earlier_result,
    few_notes,
    graded,
)
from autograder.grading.reuse import Reuse
from autograder.grading.scoring import Scorer
from autograder.grading.solution_proof import prove
from autograder.grading.suite import load_suite
from autograder.intake.submission import Submission
from autograder.sandbox.host import Sandbox
from classkit.reading.program import Program


class NotebookSuite:
    def __init__(self, sandbox: Sandbox, assignment: Assignment) -> None:
        self.assignment, self._course = assignment, sandbox.course
        self.suite = load_suite(sandbox, assignment)
        self._digests = question_digests(self.suite)

    def prove(self) -> None:
        prove(self._course, self.suite)

    def close(self) -> None:
        self.suite.close()

    def grade(self, submission: Submission) -> Result:
        assignment, suite = self.assignment, self.suite
        work = choose_work(self._course, assignment, suite.given, submission.files)
        suite.reference.working_folder.restore()
        with same_library_settings():
            questions, not_run, basis = self._questions(work.program, earlier_result(submission))
        by_hand = answers_by_hand(assignment, work.cells, suite.public.handout)
        attention = [*submission.problems, *by_hand.attention, *not_run]
        is_blank = all(answer.key == "" for answer in by_hand.answers.values())
        if is_blank and all(question.status == "missing" for question in questions):
            attention.append(f"{work.file} holds no answers. Is it the blank handout?")
        return graded(
            assignment,
            submission,
            questions,
            file=work.file,
            notes=few_notes(work.program.notes + basis.notes) + by_hand.notes,
            attention=attention,
            written=by_hand.answers["written"].text if "written" in by_hand.answers else "",
            by_hand=by_hand.answers,
            basis=basis,
        )

    def _questions(
        self, program: Program, earlier: Result | None
    ) -> tuple[list[QuestionResult], list[str], Basis]:
        """With the lines for the TA about what could not be run."""
        suite, reuse = self.suite, Reuse(self.suite, self._digests, program, earlier)
        # It goes round again only if a changed answer makes more questions due.
        while True:
            with suite.session(reuse.program) as session:
                scorer = Scorer(suite, program, session, reuse.soundness)
                scorer.score_all()
                if reuse.widen(scorer):
                    continue
                wrong = {name for name in reuse.due if scorer.soundness[name].is_faulty}
                session.narrow(reuse.steps_for(wrong))
                new = results_of(suite, program, session, scorer)
                new = with_lines(suite, program, session, scorer, new)
                new, not_run = with_holds(suite, program, session, scorer, new)
                return reuse.with_kept(self.assignment.points, new), not_run, reuse.basis(scorer)
