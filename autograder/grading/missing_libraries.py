"""What an answer needs that students' computers have, and this grader lacks.

What is said comes from the answer's text and from our own tables. Errors, which may come from
hidden inputs, only decide whether it is said.
"""

import re
import sys
from collections.abc import Collection, Iterable, Mapping
from importlib.util import find_spec
from typing import NamedTuple

from autograder.course.layout import Assignment
from autograder.grading.fingerprint import libraries_imported
from autograder.grading.result import QuestionResult
from classkit.calling import Outcome, library_of
from classkit.diagnosis.wording import listed
from classkit.reading.needs import libraries_among, outside_names, spelt, statements_behind
from classkit.reading.newer_syntax import T_STRING_CALL
from classkit.reading.program import Program
from classkit.reading.statements import Statement
from classkit.report import Report
from classkit.versions import DROPPED, INSTALLABLE, LIBRARIES, NEWER, T_STRING

FROM_IMPORT = re.compile(r"\bfrom +[\w.]+ +import *(\([^)]*|.*)")
MAY_BE_LACKING = {T_STRING_CALL, *(name.rpartition(".")[2] for name in [*DROPPED, *NEWER])}
_installed: set[str] = set()


class MissingFeature(NamedTuple):
    # The word by which an error names it.
    word: str
    # What the answer does, and what the TA can do about it.
    what: str
    remedy: str


def _is_installed(library: str) -> bool:
    """A library that is absent is looked for again, since a server may see it installed."""
    if library not in _installed and (library in sys.modules or find_spec(library)):
        _installed.add(library)
    return library in _installed


def names_a_library(script: str) -> bool:
    """A script called numpy.py is not what `import numpy` means."""
    return script in sys.modules or (script.isidentifier() and bool(find_spec(script)))


def may_miss_something(program: Program, given: Collection[str]) -> bool:
    """A quick look, which spares most work a closer one. `given` are the assignment's modules."""
    code = "\n".join(each.text for each in program.statements if "import" in each.text)
    # Such a name is imported, or is an attribute: `float` alone is not `np.float`.
    words = {*re.findall(r"\w+", " ".join(FROM_IMPORT.findall(code)))}
    for each in program.statements:
        for word in each.uses & MAY_BE_LACKING:
            if f".{word}" in each.text or word == T_STRING_CALL or "import *" in code:
                return True
    return bool(words & MAY_BE_LACKING) or not all(
        map(_is_installed, libraries_imported(code.encode()).difference(given))
    )


class Needs:
    """Of the code behind some `names`. `given` are the modules that come with the assignment."""

    def __init__(
        self, assignment: Assignment, program: Program, names: Iterable[str], given: Collection[str]
    ) -> None:
        self._id, self.statements = assignment.id, statements_behind(program, *names)
        self._names = outside_names(self.statements)
        allowed = (name for name in self._names if not library_of(name, assignment.banned))
        libraries = libraries_among(allowed) - {*given, *program.modules}
        self._absent = {library for library in libraries if not _is_installed(library)}
        # These hold nothing, since anyone can make up a name.
        self.unknown = self._absent - INSTALLABLE.keys()
        self.lacks = list(self._lacks())

    def _lacks(self) -> Iterable[MissingFeature]:
        regrade = f"run `autograder regrade {self._id}`"
        for library in sorted(self._absent & INSTALLABLE.keys()):
            install = f"Run `pip install {INSTALLABLE[library]}` beside the grader, then {regrade}"
            yield MissingFeature(
                library, f"imports `{library}`, which the grader does not have", install
            )
        for name in sorted(self._names & DROPPED.keys()):
            library = name.partition(".")[0]
            what = f"uses {spelt(name)}, which {library} {LIBRARIES[library]} no longer has"
            remedy = f"Grade a copy of the file with `{DROPPED[name]}` in its place"
            yield MissingFeature(name.rpartition(".")[2], what, remedy)
        for name in sorted(self._names & NEWER.keys()):
            if sys.version_info < NEWER[name]:
                python = "Python {}.{}".format(*NEWER[name])
                word = T_STRING_CALL if name == T_STRING else name.rpartition(".")[2]
                what = f"uses {spelt(name)}, which needs {python}"
                yield MissingFeature(word, what, f"Install the grader on {python}, then {regrade}")

    def accounts_for(self, outcome: Outcome) -> bool:
        """Whether an error names what is lacking, or what a skipped statement was to make."""
        words = {lack.word for lack in self.lacks}
        if words and outcome.error == "NameError":
            missing = "".join(outcome.message.split("'")[1:2])
            stars = " ".join(each.text for each in self.statements if "*" in each.binds)
            made = words.union(*(each.binds for each in self.statements))
            return missing in made or any(f"from {word}" in stars for word in words)
        is_lookup = outcome.error in ("AttributeError", "ImportError", "ModuleNotFoundError")
        return is_lookup and not words.isdisjoint(re.findall(r"\w+", outcome.message))

    def stopped_loading(self, failures: Mapping[Statement, Outcome]) -> bool:
        """An import that failed has cost nothing until its name is used."""
        failed = (each for each in self.statements if each in failures and each.kind != "import")
        return any(self.accounts_for(failures[each]) for each in failed)

    def hold(self, result: QuestionResult) -> QuestionResult:
        """None of the diagnosis is kept: it would blame the answer."""
        what = ", and ".join(lack.what for lack in self.lacks)
        remedies = " ".join(f"{lack.remedy}." for lack in self.lacks)
        override = f"autograder override {self._id} STUDENT POINTS --question {result.id}"
        note = (
            f"The grader could not run this answer: it {what}. That is not a zero: its points are "
            "held for the teaching staff to settle."
        )
        return QuestionResult(
            id=result.id,
            status="held",
            score=result.score,
            max_score=result.max_score,
            mistakes=[],
            feedback=note,
            report=Report(result.id, notes=[note]),
            code=result.code,
            hold=f"`{result.id}` {what}. {remedies} Or give its points with `{override}`.",
        )


def lines_for_staff(results: Iterable[QuestionResult], unknown: Collection[str]) -> list[str]:
    lines = [result.hold for result in results if result.hold]
    if names := [f"`{name[:40]}`" for name in sorted(unknown)[:5]]:
        lines.append(
            f"An answer that lost points imports {listed(names)}: a typo, a file that was not "
            "handed in, or an unusual library. The score stands unless you override it."
        )
    return lines
