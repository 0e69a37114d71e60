"""The folder in which the solution and its checks run, in this process."""

import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator
from pathlib import Path
from types import ModuleType

from autograder.course.solution import Solution, module_of


class WorkingFolder:
    """A copy of the assignment's files, so that a solution that writes changes no source."""

    def __init__(
        self, folder: Path, names: Collection[str], answer_modules: Collection[str] = ()
    ) -> None:
        self._sources, self._given = folder, {os.path.normpath(name) for name in names}
        self._importable = {*answer_modules, *map(module_of, names)}
        self._modules: dict[str, ModuleType] = {}
        self._entered = False
        self._folder = tempfile.TemporaryDirectory(prefix="autograder-files-")
        self._path = Path(self._folder.name)
        for name in self._given:
            self._copy(name)
        self.keep()

    @classmethod
    def of(cls, solution: Solution) -> "WorkingFolder":
        return cls(solution.assignment.sources / "files", solution.given_files, solution.modules)

    def _copy(self, name: str) -> None:
        (self._path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(self._sources / name, self._path / name)

    def _times(self) -> dict[str, int]:
        """When each file was last written. A folder has 0."""
        found: dict[str, int] = {}
        for at, folders, files in os.walk(self._path):
            folders[:] = [each for each in folders if each != "__pycache__"]
            start = at.removeprefix(self._folder.name).lstrip(os.sep)
            found |= {os.path.join(start, each): 0 for each in folders}
            for each in files:
                found[os.path.join(start, each)] = os.lstat(os.path.join(at, each)).st_mtime_ns
        return found

    def keep(self) -> None:
        """What is here now is to stay."""
        self._kept = self._times()

    def restore(self) -> None:
        """A test that fails does not reach its own tidying up, and the next student would pay."""
        if (now := self._times()) != self._kept:
            for path in (self._path / name for name in sorted(now.keys() - self._kept)[::-1]):
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
            for name in self._given:
                if now.get(name) != self._kept.get(name):
                    self._copy(name)
            self.keep()

    def forget_modules(self) -> None:
        """The scripts are imported afresh, with nothing left in them of an earlier use."""
        self._modules.clear()
        for name in self._own_among(sys.modules):
            if self._folder.name in str(sys.modules[name].__spec__):
                del sys.modules[name]

    def _own_among(self, modules: Collection[str]) -> list[str]:
        own = self._importable
        return [name for name in modules if name.partition(".")[0] in own] if own else []

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        """The files lie in the current folder, and the scripts among them can be imported."""
        if self._entered:
            yield
            return
        self._entered = True
        try:
            importing = self._importing() if self._importable else contextlib.nullcontext()
            with importing, contextlib.chdir(self._path):
                yield
        finally:
            self._entered = False

    @contextlib.contextmanager
    def _importing(self) -> Iterator[None]:
        before = set(sys.modules)
        sys.modules.update(self._modules)
        sys.path.append(self._folder.name)
        try:
            yield
        finally:
            sys.path.remove(self._folder.name)
            # Another assignment may have a module of the same name.
            for name in self._own_among(sys.modules.keys() - before):
                self._modules[name] = sys.modules.pop(name)

    def close(self) -> None:
        self._folder.cleanup()
