#!/usr/bin/env bash
# Install the engine and the course from this zip. Gradescope runs this once, as root.
set -euo pipefail
umask 022
root=${AUTOGRADER_ROOT:-/autograder}
runtime=$root/runtime
mkdir -p "$runtime"
cd "$runtime"
# The one that the zip was exported with, so that the scores are the same.
version=$(cat "$root/source/python.txt")

# Without Landlock, student code runs as `nobody`, who must be able to read Python's libraries.
# Ubuntu 22.04 has Python 3.10, and its python3.11 package is a release candidate.
suits() {
    setpriv --reuid=65534 --regid=65534 --clear-groups env "$1" -I -c '
import ensurepip, sys
sys.exit(sys.version_info.releaselevel != "final")' 2>/dev/null
}

python=
for candidate in $(type -aP "python$version"); do
    if suits "$candidate"; then python=$candidate && break; fi
done
if [ -z "$python" ]; then
    python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
    python3 -m pip install --target uv "uv>=0.8"
    uv/bin/uv python install --no-cache --no-bin --install-dir "$runtime/python" "$version"
    python=$(echo "$runtime"/python/cpython-"$version".*/bin/python3)
    "$python" -m compileall -q "$runtime/python" || true
fi

"$python" -m venv venv
venv/bin/python -m pip install -r "$root/source/requirements.txt"
packages=$(venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -R "$root/source/engine/." "$packages"
cp -R "$root/source/course" .
# An imported assignment has neither.
mkdir -p course/{assignments,tests}
chmod -R a+rX "$packages"/{autograder,classkit} course/assignments
chmod a+rx course
chmod go= course/{course.yml,solutions,tests}

# What is missing or different here should fail the build, not a student's submission.
venv/bin/python -I -c 'import autograder.integrations.gradescope.run, autograder.grading.grader, pyseccomp'
venv/bin/python -I -m autograder.integrations.gradescope.prove course "$(cat "$root/source/assignment.txt")"
