"""Run `autograder`, `nbgrader` and `otter`, each time in a new process, but import them only once.

A cold start costs up to two seconds. tests/install starts the command cold.
"""

import atexit
import multiprocessing
import os
import pkgutil
import subprocess
import sys
import tempfile
from pathlib import Path

ENTRY_POINTS = {
    "autograder": "autograder.cli:main",
    "nbgrader": "nbgrader.apps.nbgraderapp:main",
    "otter": "otter.cli:cli",
}
PRELOADED = [
    *(entry.partition(":")[0] for entry in ENTRY_POINTS.values()),
    *("otter.run", "autograder.actions.grade_steps", "autograder.reports.views", __name__),
]
# In the fork server, this is without the folders that pytest adds, and that users do not have.
USUAL_PATH = [entry for entry in sys.path if entry]
TIMEOUT_SECONDS = 300


def _main(command, cwd, environment, streams):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR), descriptor)
    sys.argv, sys.path, sys.stdin = command, USUAL_PATH, os.fdopen(0)
    try:
        sys.exit(pkgutil.resolve_name(ENTRY_POINTS[command[0]])())
    finally:
        atexit._run_exitfuncs()


def run_program(*command, cwd=".", input=""):
    """As `subprocess.run` does, with this environment active."""
    command, context = [*map(str, command)], multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in ("stdin", "stdout", "stderr")]
        for path, text in zip(streams, (input, "", ""), strict=True):
            path.write_text(text)
        arguments = command, os.path.abspath(cwd), environment, streams
        process = context.Process(target=_main, args=arguments)
        process.start()
        try:
            process.join(TIMEOUT_SECONDS)
            assert not process.is_alive(), f"{command} did not end"
        finally:
            process.kill()
        said = [path.read_text() for path in streams[1:]]
    return subprocess.CompletedProcess(command, process.exitcode, *said)
