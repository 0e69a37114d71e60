"""Tell a student how the rest of their notebook bears on one answer."""

from collections.abc import Iterator

from autograder.grading.check_run import CheckRun
from autograder.grading.scoring import Scorer
from autograder.grading.suite import Suite
from classkit.diagnosis.wording import listed
from classkit.reading.changes import sources_of
from classkit.reading.program import Program
from classkit.reading.usage import variables_read


def names_to_mention(suite: Suite, program: Program, name: str) -> set[str]:
    """What feedback may say that an answer uses.

    A value uses what a variable held on the way to it, and not what that holds later.
    """
    if suite.forms[name] != "value":
        return program.answers_behind(name, suite.forms)
    drawn = set().union(*map(variables_read, program.statements_shaping(name, suite.forms)))
    wanted = suite.names_behind(name, program) & (suite.names_used[name] | drawn)
    steps = [step for step, _ in sources_of(program, name, wanted)]
    # As where `k` is an earlier answer, and now also serves as an index.
    reused = ((s.statement.binds & s.reuses) - variables_read(s.statement) for s in steps)
    made_anew = set().union(*reused)
    return wanted.union(*(variables_read(s.statement) for s in steps)) - made_anew - {name}


def notes_on_others(
    suite: Suite, program: Program, name: str, check_run: CheckRun
) -> Iterator[str]:
    """What stood in for it, and where else its value is set."""
    # Each plot may call its figure `fig`.
    own = set().union(*(step.statement.binds for step in program.binders_of(name))) - {name}
    asked_for = suite.names_used[name] - own
    behind = (names_to_mention(suite, program, n) for n in asked_for & suite.forms.keys())
    used = asked_for.union(*behind) if check_run.stand_ins else set()
    if answers := [
        f"`{each}`" for each in check_run.stand_ins if each in used & suite.forms.keys()
    ]:
        yield (
            f"This answer uses your {listed(answers)}. It was graded with the reference standing "
            "in there, so that nothing is charged twice."
        )
    lent = dict.fromkeys(each for loan in check_run.loans for each in loan.names)
    if data := [f"`{each}`" for each in lent if each not in {*own, *check_run.stand_ins}]:
        yield (
            f"It was graded with {listed(data)} put right, so that it loses nothing for what your "
            "cells above left there."
        )
    if check_run.share < 1 and suite.forms[name] == "value":
        places, counted = program.rival_places(name), program.binders_of(name)
        if places and counted:
            yield f"`{name}` is set in {listed(places)}. Its value from {counted[-1].place} counts."


def faults_that_reach(suite: Suite, scorer: Scorer, name: str, used: set[str]) -> Iterator[str]:
    """Of the answers that it `used` with nothing standing in."""
    forms = ("function", "value") if suite.forms[name] == "value" else ("function",)
    used = used.difference(scorer.not_stood_in.get(name, ()))
    called = [n for n in suite.checks if n in used and suite.forms[n] in forms]
    if faulty := [f"`{each}`" for each in called if scorer.is_faulty(each)]:
        are, those = ("are", "those") if len(faulty) > 1 else ("is", "that")
        yield f"It uses your {listed(faulty)}, which {are} not right either. Fix {those} first."
