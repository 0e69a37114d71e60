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
    "desk": "tests.desk:main_with_stand_in",
}
PRELOADED = [
    *(entry.partition(":")[0] for entry in ENTRY_POINTS.values()),
    *("otter.run", "autograder.actions.take_in", "autograder.reports.views", __name__),
]
# In the fork server, this is without the folders that pytest adds, and that users do not have.
USUAL_PATH = [entry for entry in sys.path if entry]
TIMEOUT_SECONDS = 300


def _main(command, cwd, environment, streams, prepare):
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor, path in enumerate(streams):
        os.dup2(os.open(path, os.O_RDWR), descriptor)
    sys.argv, sys.path, sys.stdin = command, USUAL_PATH, os.fdopen(0)
    prepare()
    try:
        sys.exit(pkgutil.resolve_name(ENTRY_POINTS[command[0]])())
    finally:
        atexit._run_exitfuncs()


class Program:
    """Starts at once, with this environment active. `prepare` runs first, in the new process."""

    def __init__(self, *command, cwd=".", input="", prepare=tuple):
        self._command, self._folder = [*map(str, command)], tempfile.TemporaryDirectory()
        self._streams = [Path(self._folder.name, name) for name in ("stdin", "stdout", "stderr")]
        for path, text in zip(self._streams, (input, "", ""), strict=True):
            path.write_text(text)
        environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(PRELOADED)
        arguments = self._command, os.path.abspath(cwd), environment, self._streams, prepare
        self.process = context.Process(target=_main, args=arguments)
        self.process.start()

    def wait(self):
        """Gives what `subprocess.run` does."""
        with self._folder:
            try:
                self.process.join(TIMEOUT_SECONDS)
                assert not self.process.is_alive(), f"{self._command} did not end"
            finally:
                self.process.kill()
            said = [path.read_text() for path in self._streams[1:]]
        return subprocess.CompletedProcess(self._command, self.process.exitcode, *said)


def run_program(*command, **options):
    return Program(*command, **options).wait()
