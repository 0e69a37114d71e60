"""Make a course's own figures, data and judges importable as `classkit`'s."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

import classkit

COURSE_PARTS = ("data", "figures", "judges")


def use_kit(kit: Path) -> None:
    """Comparison and diagnosis stay the installed ones, which the engine was released with."""
    for part in COURSE_PARTS:
        name, source = f"classkit.{part}", kit / part / "__init__.py"
        if not source.is_file() or getattr(sys.modules.get(name), "__file__", "") == str(source):
            continue
        for stale in [module for module in sys.modules if f"{module}.".startswith(f"{name}.")]:
            del sys.modules[stale]
        spec = spec_from_file_location(name, source)
        assert spec and spec.loader
        sys.modules[name] = module_from_spec(spec)
        setattr(classkit, part, sys.modules[name])
        spec.loader.exec_module(sys.modules[name])
