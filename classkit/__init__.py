"""Checks, figures and data for the assignments. Start with `check()`."""

import os
import pkgutil
import sys

# A course's own figures, judges, data and public checks lie in its own `classkit` folder.
__path__ = pkgutil.extend_path(__path__, __name__)


def check(question: str | None = None) -> None:
    """Run the public checks on one of your answers, or on all of them, and show what they find."""
    if os.environ.get("CLASSKIT_QUIET"):
        return
    from classkit.display import show_verdicts
    from classkit.portability import warnings_for_notebook
    from classkit.render import as_text
    from classkit.selfcheck import assignment_of, judge, reload_modules

    scope = sys._getframe(1).f_globals
    name = getattr(question, "__name__", question)
    public = assignment_of({*scope, str(name)}, scope.get("ASSIGNMENT"))
    names = list(public.questions) if name is None else [name]
    stopped = reload_modules(public, scope)
    verdicts = [judge(public, each, scope) for each in names]
    show_verdicts(verdicts, stopped + warnings_for_notebook(public, names, scope))
    # `nbgrader validate` sees a failure only in an error.
    if os.environ.get("NBGRADER_VALIDATING"):
        for verdict in verdicts:
            assert verdict.passes, as_text(verdict.report)
