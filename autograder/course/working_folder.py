"""The folder in which the solution and its checks run, in this process."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from types import ModuleType

from autograder.course.solution import Solution


class WorkingFolder:
    """A copy of the assignment's files, so that a solution that writes changes no source."""

    def __init__(
        self, folder: Path, names: Collection[str], answer_modules: Collection[str] = ()
    ) -> None:
        self._answer_modules = set(answer_modules)
        self._modules: dict[str, ModuleType] = {}
        self._entered = False
        self._folder = None
        if names or answer_modules:
            self._folder = tempfile.TemporaryDirectory(prefix="autograder-files-")
            for name in names:
                target = Path(self._folder.name, name)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(folder / name, target)

    @classmethod
    def of(cls, solution: Solution) -> "WorkingFolder":
        return cls(solution.assignment.sources / "files", solution.given_files, solution.modules)

    def forget_modules(self) -> None:
        """The scripts are imported afresh, with nothing left in them of an earlier use."""
        own = {Path(name).stem for name in os.listdir(self._folder.name)} if self._folder else set()
        self._modules.clear()
        for name in [name for name in sys.modules if name.partition(".")[0] in own] if own else ():
            if self._folder and self._folder.name in str(sys.modules[name].__spec__):
                del sys.modules[name]

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """The files lie in the current folder, and the scripts among them can be imported."""
        if self._entered or self._folder is None:
            yield
            return
        folder, before = self._folder.name, set(sys.modules)
        sys.modules.update(self._modules)
        sys.path.append(folder)
        self._entered = True
        try:
            with contextlib.chdir(folder):
                yield
        finally:
            self._entered = False
            sys.path.remove(folder)
            # Another assignment may have a module of the same name.
            own = self._answer_modules | {Path(name).stem for name in os.listdir(folder)}
            for name in sys.modules.keys() - before:
                if name.partition(".")[0] in own:
                    self._modules[name] = sys.modules.pop(name)

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()
