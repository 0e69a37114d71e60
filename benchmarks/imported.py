"""Other instructors' assignments, imported and graded beside the real nbgrader and otter.

    python benchmarks/imported.py FOLDER... [--compare N | --time] [--only ID...] [--skip ID...]

By default it reports the share of the tests that pass in their own tool which are graded from
outside. --compare also grades N damaged solutions of each with both, and lists each difference.

--time sets our whole command, on 60 differing submissions, against the faster tool's steady rate
with as many workers. All favours the tools: they get right answers only, their start-up is left
out, their quickest submission counts, and the one that an assignment was not written for only runs
its notebooks, with no hidden test.
"""

import argparse
import contextlib
import hashlib
import json
import math
import resource
import statistics
import subprocess
import tempfile
from collections import Counter
from importlib import metadata
from pathlib import Path

from common import AUTOGRADER, ENVIRONMENT, WORKERS, timed
from damage import submissions
from peer_pool import Files, Peer, PeerFailed, Scores, write
from peers import HOME, PACKAGES, programs

from autograder.course.layout import Assignment, load_course

CLASS_SIZE, MAX_BYTES = 60, 6 * 2**30
# The tools get this long for a cell of a damaged solution, and for a whole submission.
CELL_SECONDS, SUBMISSION_SECONDS = 10, 60
# A first round may hold a worker's warm-up, so a quick tool this near the faster is timed again.
WARM_UP_SECONDS = 1


def grade(assignment: Assignment, work: list[Files]) -> tuple[list[Scores], float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = Path(scratch, "class"), Path(scratch, "out")
        for number, files in enumerate(work):
            write(folder / f"s{number}", files)
        options = "--out", out, "--jobs", WORKERS, "--course", assignment.root
        seconds = timed(AUTOGRADER, "grade", assignment.id, folder, *options)
        paths = (out / assignment.id / "results" / f"s{n}.json" for n in range(len(work)))
        results = [json.loads(path.read_text())["questions"] for path in paths]
    # A test that is worth nothing counts as one point on both sides, so that a pass shows.
    return [
        {q["id"]: q["score"] if q["max_score"] else float(q["status"] == "correct") for q in result}
        for result in results
    ], seconds


def import_all(folders: list[Path], root: Path) -> None:
    if not root.exists():
        timed(AUTOGRADER, "init", root, "--blank")
    for folder in folders:
        command = [AUTOGRADER, "import", folder, "--course", root]
        done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True)
        print(done.stderr, end="", flush=True)


def install_peers(assignments: list[Assignment]) -> None:
    """With our versions of every library that a notebook imports."""
    builts = [assignment.built() for assignment in assignments]
    modules = {name for built in builts for name in built.libraries + built.test_libraries}
    known = metadata.packages_distributions()
    roots = {name.partition(".")[0] for name in modules} & known.keys()
    needed = sorted({known[root][0] for root in roots} | {"matplotlib", "ipywidgets"})
    for tool in PACKAGES:
        programs(tool, [f"{name}=={metadata.version(name)}" for name in needed])


def their_scores(peer: Peer, assignment: Assignment, work: list[Files]) -> list[Scores]:
    """They are slow to come by, so they are kept."""
    digests = (hashlib.sha256(repr([assignment.built().built_from, w]).encode()) for w in work)
    kept = [HOME / "scores" / digest.hexdigest() for digest in digests]
    if new := {path: files for path, files in zip(kept, work, strict=True) if not path.exists()}:
        with peer.holding(assignment, work[0]):
            graded = peer.grade(list(new.values()), CELL_SECONDS, SUBMISSION_SECONDS)
        for path, each in zip(new, graded, strict=True):
            if path == kept[0] and each.problem:
                raise PeerFailed(each.problem)
            write(path.parent, {path.name: json.dumps(each.scores).encode()})
    return [json.loads(path.read_text()) for path in kept]


def compare_scores(peer: Peer, assignment: Assignment, size: int) -> Counter[str]:
    built = assignment.built()
    work = submissions(assignment, built, 2 * size + 1)
    work = [work[0], *(files for number, files in enumerate(work) if number % 5)][: 1 + size]
    theirs = their_scores(peer, assignment, work)
    ours, _ = grade(assignment, work)
    counts = Counter({"submissions": len(work), "damaged": len(work) - 1})
    refused = [each for sheet in built.sheets for each in sheet.manual if each.reason]
    for each in [*built.tests, *refused]:
        name = getattr(each, "checked_as", "") or each.id
        passes = abs((theirs[0].get(name) or 0) - (each.points or 1)) < 1e-3
        counts["tests that pass in their tool"] += passes
        counts["of those, graded"] += passes and each.id in assignment.points
        if passes and each.id not in assignment.points:
            print(f"{assignment.id}, {each.id}: {each.reason}")
    for number, (mine, other) in enumerate(zip(ours, theirs, strict=True)):
        pairs = {t.id: (mine.get(t.id), other.get(t.checked_as or t.id)) for t in built.tests}
        apart = {k: (a, b) for k, (a, b) in pairs.items() if None in (a, b) or abs(a - b) > 1e-3}
        counts["that agree"] += not apart
        counts["that lose points"] += mine != ours[0]
        if apart:
            print(f"{assignment.id}, submission {number}: (ours, theirs) {apart}")
    print(f"{assignment.id}: {dict(counts)}", flush=True)
    return counts


def compare_speed(peers: list[Peer], assignment: Assignment) -> float:
    work = submissions(assignment, assignment.built(), CLASS_SIZE)
    _, ours = grade(assignment, work)
    quickest, problems = dict.fromkeys(peers, math.inf), {}

    def time_round(peer: Peer) -> None:
        """Every worker grades one submission at the same time."""
        patience = min(SUBMISSION_SECONDS, min(quickest.values()) + CELL_SECONDS)
        graded = peer.grade(work[::5][:WORKERS], SUBMISSION_SECONDS, patience)
        quickest[peer] = min(quickest[peer], *(each.seconds for each in graded))
        problems[peer] = graded[0].problem

    with contextlib.ExitStack() as held:
        for peer in sorted(peers, key=lambda peer: peer.tool != assignment.settings.imported):
            try:
                held.enter_context(peer.holding(assignment, work[0]))
                time_round(peer)
            except PeerFailed as failure:
                problems[peer] = str(failure)
        best = min(quickest.values())
        for peer in peers:
            if quickest[peer] < min(best + WARM_UP_SECONDS, 5 * WARM_UP_SECONDS):
                time_round(peer)
    theirs = "; ".join(
        f"{peer.tool} {f'{WORKERS / seconds:.2f}/s' if seconds < math.inf else problems[peer]}"
        for peer, seconds in quickest.items()
    )
    if best == math.inf:
        raise PeerFailed(theirs)
    ratio = CLASS_SIZE / ours / (WORKERS / min(quickest.values()))
    print(f"{assignment.id}: {ratio:.1f}x; ours {CLASS_SIZE / ours:.1f}/s; {theirs}", flush=True)
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folders", nargs="*", type=Path, help="Courses, or folders of courses.")
    parser.add_argument("--course", type=Path, help="Import into this, and keep it for next time.")
    parser.add_argument("--only", nargs="+", metavar="ID")
    parser.add_argument("--skip", nargs="+", metavar="ID", default=[])
    parser.add_argument("--compare", type=int, default=0, metavar="N")
    parser.add_argument("--time", action="store_true")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    ratios = []
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as running:
        import_all(options.folders, root := options.course or Path(scratch, "course"))
        chosen = load_course(root).assignments(options.only)
        assignments = [a for a in chosen if a.built().has_solution and a.id not in options.skip]
        install_peers(assignments)
        # Neither tool limits an answer's memory.
        resource.setrlimit(resource.RLIMIT_AS, (MAX_BYTES, MAX_BYTES))
        peers = {tool: running.enter_context(contextlib.closing(Peer(tool))) for tool in PACKAGES}
        for assignment in assignments:
            try:
                if options.time:
                    ratios.append(compare_speed(list(peers.values()), assignment))
                else:
                    own = peers[str(assignment.settings.imported)]
                    total += compare_scores(own, assignment, options.compare)
            except PeerFailed as failure:
                print(f"{assignment.id} is left out: {failure}", flush=True)
    print(f"Median of {len(ratios)}: {statistics.median(ratios):.1f}x" if ratios else dict(total))


if __name__ == "__main__":
    main()
