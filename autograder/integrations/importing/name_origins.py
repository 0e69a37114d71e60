"""Work out, from the author's notebook, where each name that a test mentions is to come from."""

import ast
import builtins
import contextlib
import re
import sys
from collections.abc import Collection, Iterator
from importlib.util import find_spec
from pathlib import Path

from autograder.course.imported import NameOrigins, Sheet, Test
from autograder.grading.imported.helper_state import JUDGES
from autograder.grading.imported.placing import statements_in
from classkit.reading.plan import OTTER
from classkit.reading.statements import Statement, imports_of, tree_of

# With no notebook to say what a test means by these, they mean what they do everywhere.
USUAL = {
    "np": "import numpy as np",
    "pd": "import pandas as pd",
    "plt": "import matplotlib.pyplot as plt",
    "stats": "from scipy import stats",
    **{name: f"import {name}" for name in ("numpy", "pandas", "scipy", "math", "re", "os", "sys")},
}
VARIES = re.compile(r"rand|rng|sample|shuffle|choice|\btime|\bnow\(|input\(|plt\.")
SETS_GLOBALS = re.compile(r"""\bglobal ([\w, ]+)|globals\(\)\[["'](\w+)""")
IDENTITY = re.compile(r"\bis (not )?(?!None|True|False|not)\w|\bid\(")
# A call carries these with it, so they need no patch.
STREAMS = {"sys:stdout", "sys:stderr", "sys:stdin", "builtins:input"}


def words_in(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]\w*", re.sub(r"(?m)^\s*#.*", "", text)))


def imports_in(statement: Statement) -> Iterator[Statement]:
    """Itself, or those inside it, as in `try: import numpy`."""
    if statement.kind == "import":
        yield statement
    elif statement.kind == "other" and "import" in statement.text:
        for node in ast.walk(ast.parse(statement.text)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                yield from statements_in(ast.unparse(node))


def modules_of(statement: Statement) -> list[str]:
    return [full.removesuffix(".*") for _, _, full in imports_of(tree_of(statement).body[0])]


def solution_of(sheet: Sheet) -> list[tuple[int, Statement]]:
    """Each of the author's statements, other than tests, with the number of its slot."""
    return [
        (number, statement)
        for number, slot in enumerate(sheet.slots)
        if slot.is_code and slot.role != "test"
        for statement in statements_in(slot.solution if slot.role == "answer" else slot.text)
        if not OTTER.match(statement.text)
    ]


def code_of(test: Test) -> str:
    return test.file or "\n".join(case.source for case in test.cases)


def _one_by_one(statement: Statement, folder: Path) -> Iterator[Statement]:
    """`from module import *` as an import of each name."""
    (module,), names = modules_of(statement), []
    if (script := folder / f"{module.replace('.', '/')}.py").is_file():
        own = statements_in(script.read_text("utf-8", "replace"))
        names = [name for each in own for name in each.binds if name[0] not in "_*"]
    else:
        found: dict[str, object] = {}
        # The solution's own run says so if it is missing.
        with contextlib.suppress(Exception):
            exec(statement.text, {}, found)
        names = list(found)
    for name in names:
        yield statement._replace(text=f"from {module} import {name}", binds=frozenset([name]))


class _Walk:
    """Goes down the author's notebook, and knows who last made each name."""

    def __init__(self, sheet: Sheet, their_modules: Collection[str], folder: Path) -> None:
        self._sheet, self._their_modules = sheet, their_modules
        self._folder, self._solution = folder, solution_of(sheet)
        self._given = {
            s.text for slot in sheet.slots for s in statements_in(slot.text * slot.is_code)
        }
        # These three are as in NameOrigins, at this point of the notebook.
        self._trusted: dict[str, str] = {} if sheet.slots else dict(USUAL)
        self._asked: set[str] = set()
        self._solved: set[str] = set()
        # What a test made, unless the solution has made it again since.
        self._by_tests: dict[str, Statement] = {}
        self._ever_by_tests: set[str] = set()
        self._shared: set[str] = set()
        # How many of the solution's statements lie above.
        self._done = 0

    def _bind(self, statement: Statement, is_trusted: bool) -> None:
        for name in statement.binds:
            self._by_tests.pop(name, None)
            self._asked.discard(name)
            earlier = self._trusted.pop(name, "")
            (self._solved.discard if is_trusted else self._solved.add)(name)
            # `import scipy.stats` adds to what `import scipy.linalg` made.
            adds = all(f"import {name}" in text for text in (earlier, statement.text))
            if is_trusted:
                is_new = adds and "." in statement.text + earlier and statement.text not in earlier
                self._trusted[name] = f"{earlier}\n{statement.text}" if is_new else statement.text

    def _import(self, statement: Statement, is_given: bool) -> None:
        is_theirs = modules_of(statement)[0].partition(".")[0] in self._their_modules
        if "*" in statement.binds:
            for each in _one_by_one(statement, self._folder):
                self._bind(each, not is_theirs)
            return
        was_given = statement.binds <= self._trusted.keys() - self._asked
        self._bind(statement, not is_theirs)
        if not (is_given or was_given or is_theirs):
            self._asked |= statement.binds

    def _step(self, number: int, statement: Statement) -> None:
        is_given, text = statement.text in self._given, statement.text
        is_answer = self._sheet.slots[number].role == "answer"
        if statement.kind == "import":
            self._import(statement, is_given)
            return
        if text.startswith("def "):
            is_trusted = not is_answer or bool(re.match(r"def _*(test|check|assert)", text))
            is_trusted &= statement.kind != "stub" and (not is_answer or bool(JUDGES.search(text)))
        elif text.startswith("class "):
            is_trusted = bool(re.match(r"class (Test|.*TestCase)", text))
        else:
            others = (each for _, each in self._solution if each is not statement)
            # A value that is there for the tests alone, as `expected = [1, 2]` is.
            is_trusted = not is_answer and bool(re.match(r"\w+ *=[^=]", text))
            is_trusted &= self._solved.isdisjoint(statement.uses) and not VARIES.search(text)
            is_trusted = is_trusted and not any(statement.binds & each.uses for each in others)
        self._bind(statement, is_given and is_trusted)
        for inner in imports_in(statement):
            if find_spec(modules_of(inner)[0].partition(".")[0]):
                self._import(inner, is_given)

    def _is_read(self, name: str) -> bool:
        """Whether the solution would see a value that a test gave to this name now."""
        if any(s.defines_code and name in s.uses - s.binds for _, s in self._solution):
            return True
        for _, later in self._solution[self._done :]:
            if name in later.binds:
                return later.kind == "other" and len(re.findall(rf"\b{name}\b", later.text)) > 1
            if name in later.uses:
                return True
        return False

    def origins_of(self, test: Test) -> tuple[NameOrigins, str]:
        """The origins of its names, and all the author's code that it may run."""
        while self._done < len(self._solution) and self._solution[self._done][0] <= test.after:
            self._step(*self._solution[self._done])
            self._done += 1
        texts = [code_of(test)]
        names: set[str] = set()
        for text in texts:
            for name in sorted(words_in(text) - names):
                names.add(name)
                made = self._by_tests.get(name)
                if code := self._trusted.get(name) or (made and made.text):
                    texts.append(code)
        trusted = {name: self._trusted[name] for name in sorted(names & self._trusted.keys())}
        imported = {name for name in trusted if trusted[name].startswith(("import ", "from "))}
        own = [s for c in test.cases if c.kind == "cell" for s in statements_in(c.source)]
        code = "\n".join(texts)
        changed = {name for each in own if each.kind != "import" for name in each.binds}
        changed |= words_in(" ".join(map("".join, SETS_GLOBALS.findall(code))))
        shared = {name for name in changed if hasattr(builtins, name) or self._is_read(name)}
        shared |= set(re.findall(r"__main__\.(\w+)", code))
        origins = NameOrigins(
            trusted,
            asked=sorted(names & self._asked),
            solved=sorted(names & self._solved),
            rebound=sorted(self._ever_by_tests - self._by_tests.keys()),
            shared=sorted(shared),
            inputs=sorted(changed.intersection(_arguments(own, self._solved))),
            private=sorted(names & self._by_tests.keys() - self._shared - shared),
            needed=sorted(names - (imported - self._asked)),
            patched=_patched(code),
            asks_identity=bool(IDENTITY.search(re.sub(r"""#.*|".*"|'.*'""", "", code))),
            generators=_generators(code),
        )
        self._shared = self._shared - changed | shared
        for statement in own:
            is_code = statement.kind == "import" or statement.text.startswith("def ")
            for name in statement.binds - {"*"}:
                self._by_tests[name] = statement
                self._trusted.pop(name, None)
                self._asked.discard(name)
                # It is there for a later test even if this one fails before making it.
                self._trusted |= {name: statement.text} if is_code else {}
            self._ever_by_tests |= statement.binds
        return origins, code


def _arguments(statements: list[Statement], answers: Collection[str]) -> Iterator[str]:
    """The names whose values are passed, just as they are, to one of these."""
    for node in (node for each in statements for node in ast.walk(ast.parse(each.text))):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in answers:
            given = [*node.args, *(keyword.value for keyword in node.keywords)]
            yield from (each.id for each in given if isinstance(each, ast.Name))


def _generators(code: str) -> list[str]:
    of_numpy = r"(np|numpy)\.random\b(?!\.(RandomState|default_rng))|from numpy import .*random"
    patterns = {"numpy.random": of_numpy, "random": r"(import|from) random\b"}
    return [module for module, pattern in patterns.items() if re.search(pattern, code)]


def _patched(code: str) -> list[str]:
    aliases = {alias: name for name, alias in re.findall(r"import ([\w.]+) as (\w+)", code)}
    aliases |= {name: name for name in re.findall(r"(?m)import (\w+)$", code)}
    paths = re.findall(r"""patch\(\s*["']([\w.]+)["']""", code)
    changed = re.findall(r"(?m)^[>. ]*(?:del +([\w.]+)|([\w.]+) *=[^=])", code)
    objects = re.findall(r"""patch\.object\(\s*([\w.]+),\s*["'](\w+)""", code)
    for path in (*map("".join, changed), *map(".".join, objects)):
        root, dot, rest = path.partition(".")
        paths += [f"{aliases[root]}.{rest}"] if dot and root in aliases else []
    found = {":".join(path.rsplit(".", 1)) for path in paths if "." in path} - STREAMS
    return sorted(entry for entry in found if not entry.startswith("__main__"))


def add_origins(sheet: Sheet, their_modules: Collection[str], folder: Path) -> dict[str, str]:
    """Gives the code that each test may run."""
    walk, code = _Walk(sheet, their_modules, folder), {}
    for test in sheet.tests:
        test.origins, code[test.id] = walk.origins_of(test)
    return code


def is_library(module: str, own: Collection[str]) -> bool:
    return module.partition(".")[0] not in {*sys.stdlib_module_names, *own, "otter", "__main__"}
