"""The files that one of an assignment's notebooks writes for a later one to read."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from autograder.grading.imported.notebook_run import RunContext
from autograder.grading.imported.planning import data_files_named_in, whole_program
from autograder.grading.imported.work import SheetWork
from autograder.grading.session import Session
from autograder.intake.submission import File
from autograder.sandbox import wire
from autograder.sandbox.process import Allowance
from classkit.calling import Outcome
from classkit.plain import pack, unpack
from classkit.reading.cells import Cell
from classkit.reading.program import Program
from classkit.reading.statements import Statement

MOST_FILES = 50
HAS_AN_ENDING = re.compile(r"\.[A-Za-z]\w*$")


class Writing(NamedTuple):
    """The run of a notebook that was to write these files."""

    names: list[str]
    program: Program
    failures: dict[Statement, Outcome]


class Passed(NamedTuple):
    files: list[File]
    writings: list[Writing]


def files_for_each(
    context: RunContext,
    notebooks: Sequence[SheetWork],
    scripts: Mapping[str, list[Cell]],
    handed_in: Sequence[File] = (),
) -> dict[str, Passed]:
    """By the name of its handout: the files handed in, then those that earlier notebooks wrote.

    A notebook runs once more for this, with no test, so nothing hidden can travel in a file.
    """
    found = {own.sheet.name: Passed([*handed_in], []) for own in notebooks}
    if len(notebooks) == 1:
        return found
    files = context.resources.files
    given = {PurePosixPath(name).name for name in files.names} if files else set()
    programs = (whole_program(own, scripts, ()) for own in notebooks)
    named = [data_files_named_in(each.statements) - given for each in programs]
    for at, own in enumerate(notebooks):
        # `np.save("x", ...)` writes x.npy.
        later_names = set().union(*named[at + 1 :])
        wanted = [n for n in later_names if named[at] & {n, PurePosixPath(n).stem}]
        if wanted := sorted(filter(HAS_AN_ENDING.search, wanted))[:MOST_FILES]:
            program = whole_program(own, scripts, found[own.sheet.name].files)
            written, writing = _left_by(context, program, wanted)
            for later in notebooks[at + 1 :]:
                found[later.sheet.name].files.extend(written)
                found[later.sheet.name].writings.append(writing)
    return found


def _left_by(context: RunContext, program: Program, names: list[str]) -> tuple[list[File], Writing]:
    # As when a kernel ends, a file that was left open is closed.
    code = ["globals().clear()", *(f"open({name!r}, 'rb').read()" for name in names)]
    calls = [wire.Call("", [pack(each)], operation="eval") for each in code]
    # Any file that fits in the scratch folder must fit in a reply.
    roomy = replace(context.resources, max_bytes=(context.resources.limits.scratch_mb + 1) * 2**20)
    with Session(context.sandbox, roomy, program, {}) as session:
        _, *outcomes = session.calls(calls, Allowance(context.resources.limits))
    contents = zip(names, (unpack(each.value) for each in outcomes), strict=False)
    files = [File(name, data) for name, data in contents if type(data) is bytes]
    return files, Writing(names, program, session.failures)
