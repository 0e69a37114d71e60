"""Grade 1,000 notebooks through Dask on this machine, and see what the command itself spends."""

import resource
import tempfile
from pathlib import Path

from common import AUTOGRADER, COURSE, WORKERS, timed, write_class
from distributed import LocalCluster

SIZE = 1_000


def children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main() -> None:
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with tempfile.TemporaryDirectory() as name, LocalCluster(n_workers=WORKERS, **local) as cluster:
        work, out = Path(name, "class"), Path(name, "out")
        write_class(COURSE.assignment("logistic"), work, SIZE)
        before, address = children_cpu(), cluster.scheduler_address
        seconds = timed(AUTOGRADER, "grade", "logistic", work, "--out", out, "--cluster", address)
        own = children_cpu() - before
    print(f"{seconds:.1f} s; the command's own CPU is {1000 * own / SIZE:.1f} ms a submission")


if __name__ == "__main__":
    main()
