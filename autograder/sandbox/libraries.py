"""Libraries that a fork server loads ahead, so that no student pays for importing them."""

import contextlib
import importlib.util
import re
import sys
from collections.abc import Iterable

# Everything that is loaded makes each fork slower, so the heavy ones wait until they are named.
ALWAYS = (
    *("numpy.random", "numpy.linalg", "numpy.polynomial", "numpy.ma"),
    *("copy", "decimal", "fractions", "itertools", "math", "random", "statistics"),
)
# The list is fixed, because these are imported before confinement: a student must not choose.
ON_DEMAND = {
    "scipy": ["scipy.special", "scipy.linalg"],
    "stats": ["scipy.stats"],
    "optimize": ["scipy.optimize"],
    "sklearn": ["sklearn.linear_model", "sklearn.metrics", "sklearn.naive_bayes"],
    "matplotlib": ["matplotlib.pyplot", "matplotlib.backends.backend_agg"],
    "seaborn": ["seaborn"],
    "pandas": ["classkit.codecs.tables", "pandas.core.reshape.reshape"],
    "sympy": ["sympy"],
    "tqdm": ["autograder.sandbox.progress_bars"],
    "IPython": ["IPython.display"],
    "testing": ["numpy.testing"],
}
IMPORT_LINE = re.compile(r"(?:import|from) .*|scipy\.\w+|\.stats|\.testing")


def modules_named_in(code: str, trusted: Iterable[str]) -> list[str]:
    """What to load ahead for this code. The `trusted` modules are those of the solution."""
    imports = " ".join(IMPORT_LINE.findall(code))
    listed = [module for name in ON_DEMAND if name in imports for module in ON_DEMAND[name]]
    return listed + [module for module in trusted if module.partition(".")[0] in imports]


def load(modules: Iterable[str]) -> None:
    for module in modules:
        # One that is missing or broken fails again for the student, who is told.
        with contextlib.suppress(Exception):
            # A look at its names loads one that was postponed.
            vars(sys.modules.get(module) or importlib.import_module(module))


def postpone(name: str) -> None:
    """Load a module only when it is used. SciPy imports all of NumPy, its tools included."""
    spec = importlib.util.find_spec(name)
    assert spec and spec.loader
    spec.loader = importlib.util.LazyLoader(spec.loader)
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    package, _, attribute = name.rpartition(".")
    setattr(sys.modules[package], attribute, module)
