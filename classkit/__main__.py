"""Check a saved notebook or script as the grader will read it: python -m classkit FILE"""

import argparse
import io
import os
import sys
from pathlib import Path

from classkit.display import show_verdicts
from classkit.kinds import forms_of
from classkit.portability import warnings_for_file
from classkit.reading.cells import Unreadable, read_cells
from classkit.reading.modules import add_modules
from classkit.reading.plan import plan
from classkit.reading.program import skipped_note, steps_of
from classkit.reading.runnable import runnables_of
from classkit.reading.workspace import Workspace
from classkit.reading.written import status_lines, written_answers
from classkit.selfcheck import assignment_of, judge, silenced


def check_file(path: Path) -> bool:
    cells = read_cells(path.name, path.read_bytes())
    public = assignment_of({name for step in steps_of(cells) for name in step.statement.binds})
    program = plan(cells, public.questions, public.handout, public.whole)
    scripts = {name: path.with_name(f"{name}.py") for name in public.modules}
    sources = {name: read_cells(each.name, each.read_bytes()) for name, each in scripts.items()}
    add_modules(program, sources, public.modules)
    workspace = Workspace(program.names(forms_of(public.questions), public.banned))
    failed = []
    for step, runnable in zip(program.steps, runnables_of(program.steps), strict=True):
        with silenced() as expired:
            outcome = workspace.run(runnable)
        outcome.limit = "time" if expired.is_set() else outcome.limit
        if not (outcome.returned or step in program.incidental):
            failed.append((step, outcome))
    notes = [
        skipped_note(*each) for each in failed if each[0].statement.text not in workspace.recovered
    ]
    found = [n for n in workspace.finish() if not program.is_as_given(n, public.questions)]
    print(f"{path.name}: {public.title} ({public.assignment})")
    print(f"Answers found: {', '.join(found) or 'none'}")
    if missing := [name for name in public.questions if name not in found]:
        print(f"Not found: {', '.join(missing)}. If you wrote these, save the notebook first.")
    written = written_answers(cells, public.handout, public.written, public.questions)
    print(*status_lines(written), *program.notes, *notes, "", sep="\n")
    workspace.scope.update(dict.fromkeys(missing, ...))
    verdicts = []
    for name in public.questions:
        workspace.prepare_for(name)
        verdicts.append(judge(public, name, workspace.scope, program))
    show_verdicts(verdicts, warnings_for_file(public, program))
    return all(verdict.passes for verdict in verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m classkit", description=__doc__)
    parser.add_argument("file", type=Path, help="your saved .ipynb or .py file")
    path = parser.parse_args().file
    # Draw nothing, and wait for nobody: the grader does neither.
    os.environ.update(CLASSKIT_QUIET="1", MPLBACKEND="agg", PYTHONBREAKPOINT="0")
    sys.stdin = io.StringIO()
    sys.path.append(str(path.parent.resolve()))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        file = path.resolve(strict=True)
        # The assignment's files lie beside the kit.
        if not Path("classkit").is_dir():
            os.chdir(file.parent)
        return 0 if check_file(file) else 1
    except (OSError, Unreadable) as error:
        why = f"{error.strerror}: {error.filename}" if isinstance(error, OSError) else error
        print(f"{path} could not be checked. {why}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
