"""For each question, a digest of all in the course that bears on its result.

A regrade runs only the questions whose digest has changed. So an edit to one question's checks,
points, examples, mistakes or text leaves the others alone, and an edit to a rubric leaves them all.
"""

from autograder.grading.expected_calls import part_of_handout
from autograder.grading.fingerprint import digest_without, short_digest
from autograder.grading.independence import side_effects_of
from autograder.grading.public_checks import SOURCES, as_json
from autograder.grading.suite import Suite
from classkit.reading.cells import Cell
from classkit.reading.program import needed_for, steps_of

# pytest calls functions with such names by itself.
HOOKS = ("pytest_", "setup", "teardown")


def question_digests(suite: Suite) -> dict[str, str]:
    shared, points = _shared_digest(suite), suite.assignment.points
    return {
        name: short_digest(
            shared,
            checks,
            points.get(name),
            as_json(suite.public.questions[name]),
            part_of_handout(suite, name),
        )
        for name, checks in _digests_of_checks(suite).items()
    }


def _shared_digest(suite: Suite) -> str:
    assignment, public = suite.assignment, suite.public
    read_in_parts = [assignment.hidden_checks, assignment.handout]
    read_in_parts += (assignment.sources / name for name in SOURCES)
    cells = *suite.reference.solution.cells, *public.handout
    # The reference stands in for an answer with these, whichever question is being graded.
    signatures = [
        (each.kind, each.parameters, each.defaults, [case.arguments for case in each.cases[:1]])
        for each in public.questions.values()
    ]
    return short_digest(
        digest_without(suite.sandbox.course, assignment, read_in_parts),
        suite.sandbox.confined,
        [cell.text for cell in cells if cell.is_code],
        as_json(signatures),
        (list(assignment.points), list(suite.checks), suite.pure_functions),
        (public.whole, suite.resources.max_bytes),
    )


def _digests_of_checks(suite: Suite) -> dict[str, str]:
    path = suite.assignment.hidden_checks
    steps = steps_of([Cell(True, path.read_text("utf-8-sig"), "")]) if path.exists() else []
    # Imports and plain helpers count only for the tests that use them.
    for_all = [
        each
        for _, each, *_ in steps
        if each.kind != "import" and not any(name.lower().startswith("test") for name in each.binds)
        if side_effects_of(each) or any(name.startswith(HOOKS) for name in each.binds)
    ]
    # Fixtures are asked for by name, and may be imported.
    used, digests = {"*"}.union(*(each.uses for each in for_all)), {}
    for name, checks in suite.checks.items():
        own = needed_for({*used, *(n for c in checks for n in (c.defined_as, *c.fixtures))}, steps)
        code = [each.text for each in (*for_all, *(step.statement for step in own))]
        recorded = [(c.sentence, c.weight, c.sees_changes, c.calls, c.results) for c in checks]
        digests[name] = short_digest(code, recorded)
    return digests
