"""The names that a test sees: its own, the author's helpers, and the notebook's from outside."""

import ast
import builtins
import contextlib
import functools
import inspect
import re
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from types import CodeType, ModuleType
from typing import Any

from autograder.course.imported import Test
from autograder.grading.imported.helper_state import JUDGES, sharing_state
from autograder.grading.imported.mirror import ABSENT, Mirror, can_change
from autograder.sandbox.classes import known_class
from autograder.sandbox.handles import address_of, forward, is_handle

# What these know is in the notebook's process alone.
ONLY_THERE = ("matplotlib.pyplot", "inspect", "__main__")
# Their classes make data, which crosses as it is.
MAKE_DATA = {*sys.stdlib_module_names, "numpy", "pandas", "scipy", "pytest", "nose"}


@functools.lru_cache(maxsize=4096)
def _compiled(text: str) -> CodeType:
    return compile(ast.parse(text), "<helper>", "exec")


def type_of(value: Any) -> Any:
    """What `type` would give beside the notebook."""
    if not is_handle(value):
        return type(value)
    lineage = address_of(value).lineage
    return (known_class(*lineage[0]) if lineage else object) or forward(value, "type")


def _may_decide_a_test(helper: Any) -> bool:
    """Whether it could decide a test, and so must never run beside student code."""
    try:
        return bool(JUDGES.search(inspect.getsource(helper)))
    except (OSError, TypeError):
        return True


class Scope(dict[str, Any]):
    """A test's globals. The dictionary itself holds only what tests have made."""

    def __init__(
        self,
        mirror: Mirror,
        helpers: Collection[str],
        theirs: Collection[str],
        read: Collection[str],
        helper_state: Mapping[str, Collection[str]],
    ) -> None:
        """`theirs` are the modules that students write. The notebook's code mentions `read`."""
        super().__init__()
        self._mirror, self._helpers, self._their_modules = mirror, helpers, theirs
        self._read, self._helper_state = read, helper_state
        self._builtins = vars(builtins) | {
            "__import__": self._import,
            "__type__": type_of,
            "__seen__": self._seen,
            "eval": mirror.evaluate,
            "display": lambda *_, **__: None,
        }
        # A class's body looks past a dictionary of our own kind, but not past such builtins.
        self.set_here(__builtins__=_Builtins(self, self._builtins), __name__="__main__")
        self._made: dict[tuple[str, str, bool], Any] = {}
        self._their_module = functools.cache(mirror.library)
        self._deleted: set[str] = set()
        # Whether what a test makes is its own, as in a doctest.
        self.is_temporary = False
        # The two sides of the last comparison that was asserted.
        self.compared: dict[int, Any] = {}

    def set_here(self, **names: Any) -> None:
        """Without telling the notebook."""
        dict.update(self, names)

    def _seen(self, side: int, value: Any) -> Any:
        self.compared[side] = value
        return value

    def begin(self, test: Test) -> None:
        self._origins, self._learnt = test.origins, test.learnt
        self._shared = {*test.origins.shared, *filter(self._read.__contains__, test.origins.inputs)}
        self._mirror.start(test)
        self._deleted.clear()
        for name in test.origins.rebound:
            dict.pop(self, name, None)

    @contextlib.contextmanager
    def temporary_names(self) -> Iterator[None]:
        """Whatever is made inside is forgotten afterwards."""
        before, self.is_temporary = dict(dict.items(self)), True
        try:
            yield
        finally:
            dict.clear(self)
            self.set_here(**before)
            self.is_temporary = False

    def __missing__(self, name: str) -> Any:
        origins = self._origins
        if name in self._deleted:
            raise KeyError(name)
        if name in self._mirror.copies and name not in origins.trusted:
            return self._mirror.fetch(name)
        if name in origins.trusted:
            return self._trusted(name)
        if name in origins.private:
            raise KeyError(name)
        if name in origins.solved or name not in self._builtins:
            with contextlib.suppress(KeyError):
                return self._mirror.fetch(name)
        usual = self._builtins[name]
        # A test may have patched it.
        return usual if name in ("__import__", "eval") else vars(builtins).get(name, usual)

    def _trusted(self, name: str) -> Any:
        text, theirs = self._origins.trusted[name], self._learnt.their_helpers
        if theirs and not text.startswith(("import ", "from ")) and not JUDGES.search(text):
            return self._mirror.fetch(name)
        key, is_shared = (name, text, theirs), any(name in n for n in self._helper_state.values())
        # A copy of a helper's value goes stale, and a handle to its function does not.
        if key not in self._made or (is_shared and not is_handle(self._made[key])):
            self._made[key] = self._make(name, text)
        return self._made[key]

    def _make(self, name: str, text: str) -> Any:
        if re.fullmatch(r"import matplotlib\.pyplot as \w+", text):
            return self._mirror.library("matplotlib.pyplot")
        made: dict[str, Any] = {}
        exec(_compiled(text), self, made)
        if name in self._origins.asked:
            theirs = self._mirror.fetch(name)
            if getattr(theirs, "__name__", None) != getattr(made[name], "__name__", None):
                raise NameError(f"`{name}` is not what you were asked to import")
        return self._on_the_proper_side(made[name])

    def _on_the_proper_side(self, value: Any) -> Any:
        """The notebook's own version of something imported, where ours would not do."""
        if type(value) is ModuleType:
            return self._mirror.library(value.__name__) if value.__name__ in ONLY_THERE else value
        if is_handle(value) or not (inspect.isclass(value) or inspect.isfunction(value)):
            return value
        module, is_class = str(value.__module__), inspect.isclass(value)
        root = module.partition(".")[0]
        if module == "__main__" or (isinstance(value, type) and issubclass(value, BaseException)):
            return value
        if root in self._helpers:
            is_theirs = (is_class or self._learnt.their_helpers) and not _may_decide_a_test(value)
        else:
            is_theirs = is_class and self._learnt.their_helpers and root not in MAKE_DATA
        if is_theirs or module in ONLY_THERE:
            return self._mirror.library(module, *value.__qualname__.split("."))
        return value

    def _import(self, name: str, *args: Any, **kwargs: Any) -> Any:
        if name in self._their_modules:
            return self._mirror.library(name)
        if name.partition(".")[0] == "otter":
            return _Otter()
        module = __import__(name, *args, **kwargs)
        if shared := self._helper_state.get(name):
            return sharing_state(module, shared, functools.partial(self._their_module, name))
        return module

    def __setitem__(self, name: str, value: Any) -> None:
        value = self._on_the_proper_side(value)
        was_deleted = name in self._deleted
        self._deleted.discard(name)
        dict.__setitem__(self, name, value)
        if self.is_temporary:
            return
        self._mirror.copies.pop(name, None)
        if was_deleted or name in self._shared:
            # What cannot cross stays the test's own.
            with contextlib.suppress(TypeError):
                self._mirror.notebook("setattr", name, value)
                if can_change(value) and name in self._origins.shared:
                    dict.__delitem__(self, name)
                    self._mirror.keep(name, value)

    def __delitem__(self, name: str) -> None:
        was_own = dict.pop(self, name, ABSENT) is not ABSENT
        if self.is_temporary or (was_own and name not in self._shared):
            return
        self._mirror.copies.pop(name, None)
        try:
            self._mirror.notebook("delattr", name)
        except AttributeError:
            if not was_own:
                raise KeyError(name) from None
        self._deleted.add(name)

    def keys(self) -> Any:
        theirs = (name for name in self._mirror.notebook("dir") if type(name) is str)
        given = self._origins.trusted.keys() - self._origins.asked
        return dict.fromkeys([*theirs, *given, *dict.keys(self)]).keys()

    def __iter__(self) -> Iterator[str]:
        yield from self.keys()

    def __contains__(self, name: object) -> bool:
        return name in self.keys()

    def get(self, name: str, default: Any = None) -> Any:
        try:
            return self[name]
        except KeyError:
            return default


class _Builtins(dict[str, Any]):
    def __init__(self, scope: Scope, usual: dict[str, Any]) -> None:
        super().__init__(__import__=usual["__import__"], __build_class__=usual["__build_class__"])
        self._scope = scope

    def __missing__(self, name: str) -> Any:
        return self._scope[name]


class _Otter:
    """As much of otter as a test file uses. Its cases' points were read when it was built."""

    @property
    def test_files(self) -> "_Otter":
        return self

    def test_case(self, *args: Any, **kwargs: Any) -> Callable[[Any], Any]:
        return lambda function: function


class MainModule(ModuleType):
    """Stands for `__main__`, so that `patch("__main__.helper")` reaches the notebook."""

    def __init__(self, scope: Scope) -> None:
        super().__init__("__main__")
        vars(self)["__scope__"] = scope

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or (value := self.__scope__.get(name, ABSENT)) is ABSENT:
            raise AttributeError(name)
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        self.__scope__[name] = value

    def __delattr__(self, name: str) -> None:
        del self.__scope__[name]
