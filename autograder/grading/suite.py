"""All that grading one assignment needs, prepared once for each worker."""

from dataclasses import dataclass

from autograder.course.layout import Assignment
from autograder.course.reference import load_reference, reference_program
from autograder.grading.checks import Check, collect_checks
from autograder.grading.public_checks import build_public_checks, built_public_checks
from autograder.grading.session import Session
from autograder.grading.stand_in import StandIn
from autograder.sandbox.host import Sandbox
from classkit.public import PublicChecks
from classkit.reading.program import Program


@dataclass
class Suite:
    sandbox: Sandbox
    assignment: Assignment
    checks: dict[str, list[Check]]
    public: PublicChecks
    stand_in: StandIn

    def session(self, program: Program) -> Session:
        return Session(self.sandbox, program, self.public.functions, self.public.derivations)


def load_suite(sandbox: Sandbox, assignment: Assignment) -> Suite:
    # A fault in the solution is named here, before pytest reports it from every check.
    load_reference(assignment)
    checks = collect_checks(sandbox.course, assignment)
    # Feedback follows the sources even if nobody has run the build since they changed.
    public = built_public_checks(sandbox.course, assignment) or build_public_checks(
        sandbox, assignment
    )
    session = Session(sandbox, reference_program(assignment), public.functions, [])
    stand_in = StandIn(session, public, sandbox.course.settings.limits)
    return Suite(sandbox, assignment, checks, public, stand_in)
