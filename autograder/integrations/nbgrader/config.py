"""Put the engine in the place of some of nbgrader's steps. `nbgrader_config.py` calls this."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import nbformat
from nbgrader import preprocessors as steps
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde, GenerateAssignment

from autograder.authoring.handout import METADATA, without_solutions
from autograder.course.layout import load_course
from autograder.errors import UserError
from autograder.intake.submission import File
from autograder.integrations.grade_one import grade_one, with_scripts
from autograder.integrations.nbgrader import guard
from autograder.integrations.nbgrader.course import is_exported
from autograder.integrations.nbgrader.graded_notebook import (
    blank_notebook,
    graded_notebook,
    settle_parts,
)

# Takes the course's folder, the notebook, and nbgrader's facts about it. Gives the notebook.
Ours = Callable[[Path, Any, dict[str, str]], Any]


def configure(config: Any, config_file: str) -> None:
    root = Path(config_file).resolve().parent

    def replace(converter: Any, setting: str, stock: Any, ours: Ours, after: bool = False) -> None:
        class Step(stock):  # type: ignore[misc]
            def preprocess(self, notebook: Any, resources: Any) -> Any:
                name = resources["nbgrader"]["assignment"]
                in_kernel = converter is Autograde and guard.unconfined_mark(root, name).exists()
                is_ours = is_exported(root, name) and not in_kernel
                if after or not is_ours:
                    notebook, resources = super().preprocess(notebook, resources)
                if is_ours:
                    folder = resources.get("metadata", {}).get("path", "")
                    notebook = ours(root, notebook, resources["nbgrader"] | {"folder": folder})
                return notebook, resources

        section = config[converter.__name__]
        before = section.get(setting, getattr(converter, setting).default())
        section[setting] = [Step if step is stock else step for step in before]

    replace(GenerateAssignment, "preprocessors", steps.ClearSolutions, _clear_solutions)
    replace(GenerateAssignment, "preprocessors", steps.SaveCells, _save_kernel, after=True)
    replace(Autograde, "sanitize_preprocessors", steps.ClearOutput, _grade)
    replace(Autograde, "sanitize_preprocessors", steps.OverwriteKernelspec, _bar_kernel)
    replace(Autograde, "autograde_preprocessors", steps.Execute, _run_nothing)


def _clear_solutions(root: Path, notebook: Any, about: dict[str, str]) -> Any:
    notebook.metadata.kernelspec = METADATA["kernelspec"]
    return without_solutions(notebook)


def _save_kernel(root: Path, notebook: Any, about: dict[str, str]) -> Any:
    in_kernel = guard.unconfined_mark(root, about["assignment"]).exists()
    kernelspec = json.dumps(METADATA["kernelspec"] if in_kernel else guard.KERNELSPEC)
    with Gradebook(about["db_url"]) as book:
        book.update_or_create_notebook(
            about["notebook"], about["assignment"], kernelspec=kernelspec
        )
    return notebook


def _grade(root: Path, notebook: Any, about: dict[str, str]) -> Any:
    course, name = load_course(root), about["assignment"]
    file = File(f"{name}.ipynb", nbformat.writes(notebook).encode())
    private = [root / part for part in ("source", "submitted", "autograded", "gradebook.db")]
    result = grade_one(course, name, with_scripts(file, Path(about["folder"])), private)
    if not result.is_complete:
        raise UserError(" ".join(["No score.", *result.attention]))
    assignment = course.assignment(name)
    return graded_notebook(assignment, blank_notebook(assignment), file, result)


def _bar_kernel(root: Path, notebook: Any, about: dict[str, str]) -> Any:
    notebook.metadata.kernelspec.name = guard.KERNEL
    return notebook


def _run_nothing(root: Path, notebook: Any, about: dict[str, str]) -> Any:
    notebook.metadata.kernelspec = METADATA["kernelspec"]
    settle_parts(notebook)
    return notebook
