"""Choose where grading runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.layout import Course

if TYPE_CHECKING:
    from autograder.grading.pool import Pool


@dataclass(frozen=True)
class Workers:
    jobs: int | None = None
    unconfined: bool = False
    # A Dask scheduler's address. Empty for this machine.
    cluster: str = ""

    def start(self, course: Course, private: Sequence[Path], first: str = "") -> "Pool":
        if self.cluster:
            from autograder.grading.cluster import ClusterPool

            return ClusterPool(course, self.cluster, self.unconfined)
        from autograder.grading.pool import GraderPool

        return GraderPool(
            course, jobs=self.jobs, private=private, unconfined=self.unconfined, first=first
        )
