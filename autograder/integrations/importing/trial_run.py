"""Run the solution and the blank handout, to learn which tests can be judged from outside."""

import contextlib
import dataclasses
import math
import re
from collections.abc import Collection
from importlib.util import find_spec
from pathlib import Path

import psutil

from autograder.course.imported import Built, Learnt, Manual, Sheet, Test
from autograder.course.layout import Assignment
from autograder.course.settings import Limits, OwnLimits
from autograder.grading.imported.cases import compiled_file, examples_of, pieces_of
from autograder.grading.imported.helper_state import state_in_helpers
from autograder.grading.imported.imported_suite import ImportedSuite, answer_modules, module_names
from autograder.grading.imported.notebook_run import CaseVerdict, NotebookRun
from autograder.grading.imported.placing import WRITES_FILE
from autograder.grading.imported.planning import plan_run
from autograder.integrations.importing.drafts import without_markers
from autograder.integrations.importing.name_origins import (
    add_origins,
    code_of,
    imports_in,
    is_library,
    modules_of,
    words_in,
)
from autograder.sandbox.host import Sandbox
from autograder.sandbox.process import Process
from classkit.plain import MAX_BYTES

GENEROUS = Limits(cpu_seconds=60, wall_seconds=60, memory_mb=4000, scratch_mb=500)
# Students get this many times what the solution needed.
MORE_TIME, MORE_ROOM = 10, 4
MAX_COPIED_BYTES = 2**28
# Each of these would turn text or a file from a student into code, in the trusted process.
RUNS_TEXT = re.compile(
    r"(?<![\w.])exec\(|\.(query|eval)\( *[^)'\" ]|\b(pickle|dill|marshal)\.loads"
    r"|\b(sympy|subprocess|runpy|importlib|get_ipython)\b|\bos\.(system|popen)"
)
RUNS_FILES = re.compile(r"pickle|joblib|dill|torch\.load|load_model|shelve")
READS_FILES = re.compile(r"\bopen\(|\bread_\w+\(|\bload\w*\(|genfromtxt|\.exists\(|isfile")
NEEDS_A_LIBRARY = "needs the library"
SOLUTION_FAILS = "the solution fails its own test"
FIX_IT = "Fix one of them. If it passes in Jupyter, it cannot be judged from outside as it is"
NO_OUTPUT = (
    "A test's saved output is what it expects, so run the whole notebook and save it. Only a "
    "cell's last value is saved, so assign any earlier one to a name"
)
DUE_TO_THE_SANDBOX = re.compile(
    r"Opaque|cannot be passed|does not allow|`eval`|Permission|not permitted|URLError|takes no arg"
)
IMPORTED = re.compile(r"(?m)^[>. ]*(?:import|from) +(\w[\w.]*)")
NO_MODULE = re.compile(r"No module named '(\w+)")
NOT_WRITABLE = re.compile(r"Permission denied: '(?:\./)?([^']+)'")
# For a test that fails: whether it gets the notebook's helpers, and its folder. The safest first.
OTHER_WAYS = ((False, True), (True, False), (True, True))
LIMITS = {"time": "runs out of time", "memory": "runs out of memory", "crash": "crashes Python"}


class Meter:
    """The most that one stretch of the solution needed."""

    def __init__(self) -> None:
        self.seconds = self.memory = self.scratch = 0.0
        self._last: dict[Process, float] = {}

    def __call__(self, process: Process) -> None:
        with contextlib.suppress(psutil.Error, OSError):
            child = psutil.Process(process.pid)
            used = sum(child.cpu_times()[:2])
            self.seconds = max(self.seconds, used - self._last.get(process, 0))
            self._last[process] = used
            files = (path for path in Path(process.scratch).iterdir() if not path.is_symlink())
            self.scratch = max(self.scratch, sum(path.stat().st_size for path in files) / 2**20)
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = int(status.partition("VmPeak:")[2].split()[0]) * 1024
            at_fork = psutil.Process(child.ppid()).memory_info().vms
            self.memory = max(self.memory, (peak - at_fork) / 2**20)


def _rounded_up(needed: float) -> int:
    """Coarsely, so that two builds agree."""
    return int(2 ** math.ceil(math.log2(max(needed, 1))))


def _fails(verdicts: list[CaseVerdict]) -> bool:
    return any(verdict.share < 1 for verdict in verdicts)


class TrialRun:
    def __init__(self, sandbox: Sandbox, assignment: Assignment, built: Built) -> None:
        self._sandbox, self._assignment, self.built = sandbox, assignment, built
        self._meters: dict[str, Meter] = {}
        self._max_bytes = MAX_BYTES
        # A script that a cell writes is the student's, whatever lies beside the source.
        cells = (slot.solution or slot.text for sheet in built.sheets for slot in sheet.slots)
        outputs = {found[2] for found in map(WRITES_FILE.match, cells) if found}
        built.files = [name for name in built.files if name not in outputs]
        scripts = (name for name in outputs if name.endswith(".py"))
        built.answer_files = sorted({*built.answer_files, *scripts})
        self._own = module_names([*built.files, *built.secret_files]) | answer_modules(built)
        self._code: dict[str, str] = {}
        # The questions whose tests a blank handout passes.
        self.too_easy: list[str] = []

    def learn(self) -> None:
        """Fill in `built`: limits, libraries, how each test runs, and which a person must mark."""
        built = self.built
        for sheet in built.sheets:
            self._code |= add_origins(sheet, answer_modules(built), self._assignment.sources)
            for test in list(sheet.tests):
                # A script has the usual `eval`, and not the one that runs beside the notebook.
                helpers = self._helpers_of(self._code[test.id])
                self._code[test.id] += re.sub(r"(?<![\w.])eval\(", "exec(", helpers)
                if reason := self._refusal(test):
                    _by_hand(sheet, test, reason)
        self._note_libraries()
        if built.has_solution:
            built.max_bytes = MAX_COPIED_BYTES
            for sheet in (sheet for sheet in built.sheets if sheet.tests):
                self._learn_sheet(sheet)
            self._set_limits()
        else:
            self._do_without_solution()
        self._note_libraries()
        limits = built.limits.over(Limits())
        for sheet in built.sheets:
            # A test that is dropped may have made something that a later one needs.
            while built.has_solution and self._drop_failures(sheet, self._run(sheet, limits)):
                pass
            blank = self._run(sheet, limits, solved=False).verdicts
            self.too_easy += (name for name in blank if not _fails(blank[name]))

    def _helpers_of(self, code: str) -> str:
        names, folder = words_in(code), self._assignment.sources
        scripts = (n for n in (*self.built.files, *self.built.secret_files) if n.endswith(".py"))
        used = (name for name in scripts if module_names([name]) & names)
        return "".join(f"\n{(folder / name).read_text('utf-8', 'replace')}" for name in used)

    def _refusal(self, test: Test) -> str:
        try:
            compiled_file(test.file)
            for case in test.cases:
                if case.kind != "function":
                    (pieces_of if case.kind == "cell" else examples_of)(case.source)
        except (SyntaxError, ValueError) as error:
            return f"its test is not plain Python ({error})"
        if found := RUNS_TEXT.search(re.sub(r"(?m)^\s*#.*", "", self._code[test.id])):
            word = found[0].partition("(")[0].strip(".").replace("exec", "exec` or `eval")
            return f"its test uses `{word}`, which could run a student's text outside the sandbox"
        return ""

    def _run(
        self, sheet: Sheet, limits: Limits, solved: bool = True, learning: bool = False
    ) -> NotebookRun:
        assignment = dataclasses.replace(self._assignment, limits=limits)
        with contextlib.closing(ImportedSuite(self._sandbox, assignment, self.built)) as suite:
            planned = suite.own_plan(sheet, [test.id for test in sheet.tests], solved)
            planned.program.incidental.clear()
            run = NotebookRun(suite.scoring, sheet, planned, learning=learning)
            if learning:
                run.watch = self._meters[sheet.name] = Meter()
            self._max_bytes = max(self._max_bytes, run.go().room.max_bytes)
        return run

    def _try(self, sheet: Sheet) -> NotebookRun:
        """Run the solution and learn afresh. Each test keeps only its choice of OTHER_WAYS."""
        state = set().union(*state_in_helpers(self.built, self._assignment.sources).values())
        for test in sheet.tests:
            way = test.learnt
            test.learnt = Learnt(their_helpers=way.their_helpers, their_files=way.their_files)
            # To clear a helper's list changes nothing for the solution, but may for a student.
            test.learnt.live = not state.isdisjoint(words_in(code_of(test)))
        return self._run(sheet, GENEROUS, learning=True)

    def _failing(self, sheet: Sheet, run: NotebookRun) -> list[Test]:
        return [test for test in sheet.tests if _fails(run.verdicts[test.id])]

    def _learn_sheet(self, sheet: Sheet) -> None:
        if not self._failing(sheet, self._try(sheet)):
            return
        sheet.skips = "nothing"
        run = self._try(sheet)
        # A file that the solution writes was only left over from the author's last run.
        while outputs := {*NOT_WRITABLE.findall(" ".join(_said(run)))} & {*self.built.files}:
            self.built.files = [name for name in self.built.files if name not in outputs]
            run = self._try(sheet)
        first = run
        for test in self._failing(sheet, run):
            if any(verdict.limit for verdict in run.verdicts[test.id]):
                _by_hand(sheet, test, self._why(test, run))
        for helpers, files in OTHER_WAYS:
            for test in (failing := self._failing(sheet, run)):
                is_safe = not RUNS_FILES.search(self._code[test.id])
                test.learnt.their_helpers, test.learnt.their_files = helpers, files and is_safe
            run = self._try(sheet) if failing else run
        self._drop_failures(sheet, run, first)
        # Skip as much as the solution passes without.
        for sheet.skips in ("examples", "drawing", "nothing"):
            if not self._failing(sheet, self._try(sheet)):
                return

    def _drop_failures(
        self, sheet: Sheet, run: NotebookRun, first: NotebookRun | None = None
    ) -> bool:
        """Leave to a person the tests that fail. The `first` run, if it failed, says best why."""
        failing = self._failing(sheet, run)
        for test in failing:
            failed = first if first and _fails(first.verdicts[test.id]) else run
            _by_hand(sheet, test, self._why(test, failed))
        return bool(failing)

    def _why(self, test: Test, run: NotebookRun) -> str:
        verdict = next(verdict for verdict in run.verdicts[test.id] if verdict.share < 1)
        if verdict.limit:
            return f"the solution {LIMITS[verdict.limit]} in its test"
        if verdict.error is None:
            return f"{SOLUTION_FAILS}, which gives it {verdict.share:.0%} of the points. {FIX_IT}"
        error = f"{type(verdict.error).__name__}: {' '.join(str(verdict.error).split()):.160}"
        skipped = run.skipped_before[test.id]
        lacking = set(NO_MODULE.findall(error) or NO_MODULE.findall(" ".join(skipped)))
        if missing := {name for name in lacking - self._own if not find_spec(name)}:
            return self._note_missing(missing)
        cause = f" {skipped[0].partition(' and was skipped')[0]}." if skipped else ""
        said = f"({error.rstrip(': ')}).{cause}"
        if DUE_TO_THE_SANDBOX.search(said):
            return f"the solution fails its test in the sandbox {said}".rstrip(".")
        advice = NO_OUTPUT if error.endswith("expects (nothing)") else FIX_IT
        return f"{SOLUTION_FAILS} {said} {advice}"

    def _note_missing(self, libraries: set[str]) -> str:
        """Gives the reason for marking a question by hand."""
        self.built.missing = sorted({*self.built.missing, *libraries})
        return f"{NEEDS_A_LIBRARY} {' and '.join(sorted(libraries))}"

    def _note_libraries(self) -> None:
        built, theirs, ours = self.built, set(), set()
        with contextlib.closing(ImportedSuite(self._sandbox, self._assignment, built)) as suite:
            for sheet in built.sheets:
                steps = plan_run(
                    *suite.own_work(sheet), [test.id for test in sheet.tests]
                ).program.steps
                imports = (each for step in steps for each in imports_in(step.statement))
                theirs |= {name for each in imports for name in modules_of(each)}
        for test in built.tests:
            code = self._code[test.id]
            ours |= set(IMPORTED.findall(code))
            # Beside the notebook, `matplotlib.patches` is there without being imported.
            for package, alias in re.findall(r"(?m)^[>. ]*import (\w+)(?: as (\w+))? *$", code):
                parts = re.findall(rf"(?<![\w.]){alias or package}\.(\w+)\.\w", code)
                ours |= {f"{package}.{part}" for part in parts}
        # Every sandbox has NumPy already, and a test's pyplot is the notebook's.
        built.libraries = self._installed({n for n in theirs if not n.startswith("numpy")})
        built.test_libraries = self._installed(ours - {"matplotlib.pyplot"})

    def _installed(self, modules: Collection[str]) -> list[str]:
        found = (name for name in modules if is_library(name, self._own))
        return sorted(name for name in found if find_spec(name.partition(".")[0]))

    def _set_limits(self) -> None:
        meters = [Meter(), *self._meters.values()]
        slots = (slot for sheet in self.built.sheets for slot in sheet.slots)
        sleeps = any("sleep(" in slot.text + slot.solution for slot in slots)
        needed = {
            "cpu_seconds": _rounded_up(MORE_TIME * max(meter.seconds for meter in meters)),
            "wall_seconds": GENEROUS.wall_seconds * sleeps,
            "memory_mb": _rounded_up(MORE_ROOM * max(meter.memory for meter in meters)),
            "scratch_mb": _rounded_up(MORE_ROOM * max(meter.scratch for meter in meters)),
        }
        usual = Limits()
        self.built.limits = OwnLimits(**{k: v for k, v in needed.items() if v > getattr(usual, k)})  # type: ignore[arg-type]
        self.built.max_bytes = _rounded_up(self._max_bytes)

    def _do_without_solution(self) -> None:
        """Nothing says what a right answer needs, so it gets about what nbgrader would give it."""
        built = self.built
        built.limits, built.max_bytes = OwnLimits(30, 30, 2000, 100), MAX_COPIED_BYTES // 4
        for sheet in built.sheets:
            skipped = self._run(sheet, Limits(), solved=False, learning=True).skipped_before
            for test in list(sheet.tests):
                code = self._code[test.id]
                test.learnt = Learnt(live=True, print_options=test.learnt.print_options)
                is_safe = not RUNS_FILES.search(code)
                test.learnt.their_files = is_safe and bool(READS_FILES.search(code))
                lacking = set(NO_MODULE.findall(" ".join(skipped[test.id]))) - self._own
                imported = {name.partition(".")[0] for name in IMPORTED.findall(code)}
                # A module that only a test names is one that students hand in.
                scripts = {name for name in imported if not find_spec(name)} - self._own - lacking
                built.answer_files = sorted({*built.answer_files, *(f"{n}.py" for n in scripts)})
                if lacking:
                    _by_hand(sheet, test, self._note_missing(lacking))


def _said(run: NotebookRun) -> list[str]:
    errors = (str(verdict.error) for verdicts in run.verdicts.values() for verdict in verdicts)
    return [*run.notes, *run.secret_notes, *errors]


def _by_hand(sheet: Sheet, test: Test, reason: str) -> None:
    sheet.tests.remove(test)
    solution = "\n\n".join(sheet.slots[number].solution for number in test.answers)
    solution = without_markers(solution)
    prompts = [s.text for s in sheet.slots[: min(test.answers, default=0)] if not s.is_code]
    model = f"```python\n{solution}\n```\n\n" * bool(solution)
    model += f"Its test:\n\n```python\n{code_of(test)}\n```"
    sheet.manual.append(
        Manual(test.id, test.points, test.answers, "".join(prompts[-1:]), model, reason)
    )
