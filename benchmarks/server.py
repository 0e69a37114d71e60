"""Time `autograder serve` as its users meet it. Run: python benchmarks/server.py

The gradebook starts with a class that has already handed in once. Notebooks are generated, all
differ, and most have wrong answers. The load is made on the same machine, and shares its cores.
"""

import argparse
import asyncio
import random
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

import httpx
from common import AUTOGRADER, COURSE, ENVIRONMENT, WORKERS, with_figures
from msgspec.structs import replace

from autograder.actions.links import Visitor
from autograder.demo.notebooks import Writer, as_bytes
from autograder.gradebook.accounts import WEB, open_accounts
from autograder.gradebook.attempts import save_attempts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.openings import set_opening
from autograder.gradebook.results import save_results
from autograder.gradebook.roster import RosterRow, enrol
from autograder.grading.fingerprint import fingerprint
from autograder.grading.pool import GraderPool, cores
from autograder.intake.submission import File, Origin, Submission
from autograder.reports.views import write_views
from autograder.web.sessions import LINK_COOKIE, start_session

LOGISTIC = COURSE.assignment("logistic")
ASSIGNMENT, CLASS = "/assignments/logistic", "/staff/assignments/logistic"
IDLE_UPLOADS, SEED_NOTEBOOKS, VIEWS = 30, 40, 5
RUSH_SECONDS, KILL_AFTER_SECONDS = 60, 15


def notebooks(number: int, seed: int) -> list[bytes]:
    writer = Writer(LOGISTIC)
    return [
        as_bytes(with_figures(writer.notebook(answers, f"View {seed} of {student}."), 150, student))
        for student, answers in writer.class_of(number, seed)
    ]


def fill(out: Path, students: int) -> list[str]:
    """Returns a session for each student, and last one for staff."""
    samples = [
        Submission("", (File("logistic.ipynb", data),)) for data in notebooks(SEED_NOTEBOOKS, 0)
    ]
    with Gradebook(out, create=True) as book:
        with GraderPool(COURSE, private=[out]) as pool:
            graded = list(pool.grade(LOGISTIC.id, samples))
        with book.writing() as db:
            enrol(db, [RosterRow(f"Student {n}", {"id": f"s{n:05}"}) for n in range(students)])
            accounts, now = list(open_accounts(db)), datetime.now(UTC)
            hand_ins, results = [], []
            for number, account in enumerate(accounts, 1):
                work, result = graded[number % len(graded)]
                hand_ins.append((replace(work, student=account, submitted_at=now), Origin(WEB)))
                own = {q: replace(a, key=f"{number:032x}") for q, a in result.by_hand.items()}
                results.append((number, replace(result, by_hand=own)))
            save_attempts(db, LOGISTIC.id, hand_ins)
            save_results(db, fingerprint(COURSE, LOGISTIC), results)
            set_opening(db, LOGISTIC.id, True, "the benchmark")
            visitors = [Visitor("student", account, account) for account in accounts]
            visitors.append(Visitor("staff", "lead", is_instructor=True))
            sessions = [start_session(db, visitor) for visitor in visitors]
        write_views(book, COURSE, LOGISTIC)
    return sessions


@contextmanager
def serving(out: Path) -> Iterator[tuple[subprocess.Popen[str], str]]:
    command = [AUTOGRADER, "serve", "--port=0", f"--out={out}", f"--jobs={WORKERS}"]
    start = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, cwd=COURSE.root, env=ENVIRONMENT
    ) as process:
        try:
            assert process.stdout
            url = re.findall(r"http://[\d.:]+", process.stdout.readline())[0]
            print(f"The server started in {time.perf_counter() - start:.1f} s.")
            yield process, url
        finally:
            process.terminate()


class Load:
    def __init__(self, url: str, sessions: list[str]) -> None:
        limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
        self.http = httpx.AsyncClient(base_url=url, timeout=300, limits=limits, trust_env=False)
        self.sessions = sessions
        # Each receipt's address, with its student and the hash of what was sent.
        self.receipts: dict[str, tuple[int, str]] = {}

    async def ask(self, who: int, path: str, **form: object) -> httpx.Response:
        cookie = {"Cookie": f"{LINK_COOKIE}={self.sessions[who]}"}
        reply = await self.http.request("POST" if form else "GET", path, headers=cookie, **form)
        if reply.is_error:
            raise SystemExit(f"{path} answered {reply.status_code}.")
        return reply

    async def feedback(self, who: int, receipt: str) -> str:
        deadline = time.monotonic() + 300
        page = (await self.ask(who, receipt)).text
        while 'id="grading"' in page:
            # As the page's script does: wait for news, and then reload.
            if 'id="grading"' not in (await self.ask(who, f"{receipt}?wait=1")).text:
                page = (await self.ask(who, receipt)).text
            if time.monotonic() > deadline:
                raise SystemExit(f"{receipt} was never graded.")
        if "Auto-graded" not in page and "Another attempt counts" not in page:
            raise SystemExit(f"{receipt} has no score.")
        return page

    async def hand_in(self, who: int, data: bytes, delay: float = 0) -> float:
        """The seconds from when the upload is due to begin until its feedback has arrived."""
        start = time.perf_counter() + delay
        await asyncio.sleep(delay)
        reply = await self.ask(who, f"{ASSIGNMENT}/attempts", files={"file": ("a.ipynb", data)})
        self.receipts[reply.headers["location"]] = who, sha256(data).hexdigest()
        await self.feedback(who, reply.headers["location"])
        return time.perf_counter() - start

    def rush(self, size: int, seed: int) -> list[asyncio.Task[float]]:
        chance = random.Random(seed)
        return [
            asyncio.create_task(self.hand_in(who, data, chance.uniform(0, RUSH_SECONDS)))
            for who, data in enumerate(notebooks(size, seed))
        ]


def report(what: str, seconds: list[float]) -> None:
    p95 = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    print(
        f"{what}: median {statistics.median(seconds):.2f} s, 95th percentile {p95:.2f} s, "
        f"slowest {max(seconds):.2f} s"
    )


async def time_pages(load: Load) -> None:
    async def timed(who: int, path: str, **form: object) -> float:
        start = time.perf_counter()
        reply = await load.ask(who, path, **form)
        if reply.is_redirect:
            await load.ask(who, reply.headers["location"])
        return (time.perf_counter() - start) * 1000

    print(f"\n{'page':28}{'first, ms':>12}{'then, ms':>12}")
    for name, who, path in [
        ("student's assignments", 0, "/"),
        ("one assignment", 0, ASSIGNMENT),
        ("receipt and feedback", 0, f"{ASSIGNMENT}/attempts/1"),
        ("the term", -1, "/staff"),
        ("class table", -1, CLASS),
        ("sorted and filtered", -1, f"{CLASS}?sort=-total&show=to+mark"),
        ("searched", -1, f"{CLASS}?find=student+12"),
        ("one student", -1, f"{CLASS}/student?student=s00001"),
        ("an answer to mark", -1, f"{CLASS}/marking"),
        ("marks given", -1, f"{CLASS}/marks"),
        ("moves to approve", -1, f"{CLASS}/approve"),
        ("LMS files", -1, f"{CLASS}/files"),
        ("regrade", -1, f"{CLASS}/grade"),
        ("requests", -1, "/staff/requests"),
        ("undelivered", -1, "/staff/undelivered"),
        ("roster", -1, "/staff/roster"),
        ("access", -1, "/staff/links"),
        ("class report", -1, f"{CLASS}/report"),
    ]:
        first, *rest = [await timed(who, path) for _ in range(VIEWS + 1)]
        print(f"{name:28}{first:12.0f}{statistics.median(rest):12.0f}")
    marks, tables = [], []
    for _ in range(VIEWS):
        answer = (await load.ask(-1, f"{CLASS}/marking")).headers["location"]
        marks.append(await timed(-1, answer, data={"item1": "on"}))
        tables.append(await timed(-1, CLASS))
    for name, (first, *rest) in (
        ("save a mark, see the next", marks),
        ("class table after a change", tables),
    ):
        print(f"{name:28}{first:12.0f}{statistics.median(rest):12.0f}")
    print()


async def measure(out: Path, sessions: list[str], rush: int) -> None:
    with serving(out) as (process, url):
        load = Load(url, sessions)
        await time_pages(load)
        if not rush:
            return
        idle = [await load.hand_in(*each) for each in enumerate(notebooks(IDLE_UPLOADS, 1))]
        report("Upload to feedback, one at a time", idle)
        report(f"{rush} in {RUSH_SECONDS} s, all graded", await asyncio.gather(*load.rush(rush, 2)))

        load.receipts.clear()
        uploads = load.rush(rush, 3)
        await asyncio.sleep(KILL_AFTER_SECONDS)
        # Just after a receipt, so that there is surely work in hand.
        given = len(load.receipts)
        while len(load.receipts) == given:
            await asyncio.sleep(0.002)
        process.kill()
        await asyncio.sleep(0.5)
        for upload in uploads:
            upload.cancel()
        ended = await asyncio.gather(*uploads, return_exceptions=True)
        unanswered = len(load.receipts) - sum(isinstance(each, float) for each in ended)
    with serving(out) as (_, url):
        after = Load(url, sessions)
        lost = [
            r
            for r, (who, sent) in load.receipts.items()
            if sent not in await after.feedback(who, r)
        ]
    print(
        f"SIGKILL in a rush: {len(load.receipts)} receipts, "
        f"{unanswered} without feedback yet, {len(lost)} lost."
    )
    if lost:
        raise SystemExit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=5000)
    parser.add_argument("--rush", type=int, default=500, help="0: time only the pages")
    options = parser.parse_args()
    if options.students < max(options.rush, IDLE_UPLOADS):
        parser.error(f"--students must be at least --rush, and at least {IDLE_UPLOADS}")
    print(f"{options.students:,} students, {cores()} cores.")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "gradebook"
        asyncio.run(measure(out, fill(out, options.students), options.rush))


if __name__ == "__main__":
    main()
