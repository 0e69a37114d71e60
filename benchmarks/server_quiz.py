"""Time a class that starts a quiz together on the server. Run: python benchmarks/server_quiz.py

Each student opens the quiz's page, presses Start and loads their paper, at a random moment in one
minute. Then they save an answer every ten seconds or so, until the server is killed. The load is
made on the same machine, and shares its cores.
"""

import argparse
import asyncio
import json
import random
import re
import tempfile
import time
from pathlib import Path

import httpx
from common import COURSE
from server import RUSH_SECONDS, Load, report, serving

from autograder.actions.links import Visitor
from autograder.gradebook.accounts import open_accounts
from autograder.gradebook.database import Gradebook
from autograder.gradebook.openings import set_opening
from autograder.gradebook.roster import RosterRow, enrol
from autograder.grading.pool import cores
from autograder.web.sessions import start_session

QUIZ = "gaussian_quiz"
HERE = f"/assignments/{QUIZ}"
SECONDS_BETWEEN_SAVES, SECONDS_AFTER_RUSH = 10, 10


def fill(out: Path, students: int) -> list[str]:
    with Gradebook(out, create=True) as book, book.writing() as db:
        enrol(db, [RosterRow(f"Student {n}", {"id": f"s{n:05}"}) for n in range(students)])
        set_opening(db, QUIZ, True, "the benchmark")
        return [start_session(db, Visitor("student", id, id)) for id in open_accounts(db)]


class QuizClass:
    def __init__(self, load: Load) -> None:
        self.load = load
        self.starts: list[float] = []
        self.saves: list[float] = []
        # For each student: their paper's address, a question, and the last number called saved.
        self.saved: dict[int, tuple[str, str, int]] = {}

    async def sit(self, who: int) -> None:
        chance = random.Random(who)
        delay = chance.uniform(0, RUSH_SECONDS)
        due = time.perf_counter() + delay
        await asyncio.sleep(delay)
        await self.load.ask(who, HERE)
        started = await self.load.ask(who, f"{HERE}/sittings", data={"after": ""})
        paper = await self.load.ask(who, path := started.headers["location"])
        self.starts.append(time.perf_counter() - due)
        question, number = re.findall(r'<input name="answer (\w+)"', paper.text)[0], 0
        while True:
            self.saved[who] = path, question, number
            await asyncio.sleep(chance.uniform(0, 2 * SECONDS_BETWEEN_SAVES))
            edit = {f"replaces {question}": json.dumps([str(number or "")])}
            edit[f"answer {question}"] = str(number := number + 1)
            due = time.perf_counter()
            await self.load.ask(who, f"{path}/answers", data=edit)
            self.saves.append(time.perf_counter() - due)

    async def count_lost(self, load: Load) -> int:
        lost = 0
        for who, (path, question, number) in self.saved.items():
            news = (await load.ask(who, f"{path}/answers", data={"then": ""})).json()
            lost += int(news["answers"][question]["text"] or 0) < number
        return lost


async def measure(out: Path, sessions: list[str]) -> None:
    with serving(out) as (process, url):
        students = QuizClass(Load(url, sessions))
        tasks = [asyncio.create_task(students.sit(who)) for who in range(len(sessions))]
        while len(students.starts) < len(sessions) and not any(task.done() for task in tasks):
            await asyncio.sleep(1)
        await asyncio.sleep(SECONDS_AFTER_RUSH)
        process.kill()
        for task in tasks:
            task.cancel()
        for ending in await asyncio.gather(*tasks, return_exceptions=True):
            if not isinstance(ending, (asyncio.CancelledError, httpx.TransportError)):
                raise ending
    if len(students.starts) < len(sessions):
        raise SystemExit(f"Only {len(students.starts)} students got their paper.")
    report(f"{len(sessions)} start in {RUSH_SECONDS} s", students.starts)
    report(f"{len(students.saves):,} saves meanwhile", students.saves)
    with serving(out) as (_, url):
        lost = await students.count_lost(Load(url, sessions))
    print(f"After SIGKILL, {lost} saved answers were lost.")
    if lost:
        raise SystemExit(1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=500)
    students, questions = parser.parse_args().students, len(COURSE.assignment(QUIZ).points)
    print(f"{students:,} students, {questions} questions, {cores()} cores.")
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "gradebook"
        asyncio.run(measure(out, fill(out, students)))


if __name__ == "__main__":
    main()
