"""Load a quiz's templates, and draw papers from them."""

import contextlib
import functools
import hashlib
import inspect
import secrets
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from autograder.course.layout import Assignment, Course
from autograder.course.quiz.draw import Draw, PoorNumbers
from autograder.course.quiz.paper import Paper
from autograder.course.quiz.questions import Choice, Numeric, Question
from autograder.course.quiz.sources import Answers, Sources
from autograder.course.samples import Sample
from autograder.errors import CourseError, UserError

MOST_TRIES = 300
# Some causes give the same answer for all numbers, so only this many draws try to tell them apart.
MOST_CLASHES = 10
# A question with few variants may repeat the practice sheet's, after this many draws.
TRIES_TO_AVOID = 9
# The released zip's practice sheet, whose keys everybody has.
SHEET = "sheet"
# Running a solution touches what all threads share, and the server draws in several.
_running = threading.RLock()


class Quiz:
    def __init__(self, assignment: Assignment, builds_on: list[Assignment]) -> None:
        assert assignment.settings.quiz
        self.id, self.points = assignment.id, assignment.points
        self.settings, self.path = assignment.settings.quiz, assignment.quiz_templates
        for other in (each for each in builds_on if not each.solution.is_file()):
            raise CourseError(
                f"The quiz {self.id} builds on {other.id!r}, but {other.solution} is missing. "
                "Correct `builds_on` in course.yml, or remove the quiz."
            )
        self.sources = Sources(builds_on, self.settings.reveals_solutions)
        self._templates = self._read()
        self.mistaken = functools.lru_cache(4096)(self._mistaken)

    def _read(self) -> dict[str, Callable[[Draw, Answers], Any]]:
        if not self.path.is_file():
            raise CourseError(
                f"{self.path} is missing, and the quiz {self.id!r} needs it. "
                "Write it, or take the quiz out of course.yml."
            )
        scope: dict[str, Any] = {"__name__": __name__}
        with self._naming_the_line("it cannot be loaded"):
            exec(compile(self.path.read_bytes(), self.path, "exec"), scope)
        for name in self.points:
            if not inspect.isfunction(scope.get(name)):
                raise CourseError(
                    f"course.yml gives points to {name!r}, but {self.path} has no "
                    f"`def {name}(draw, reference)`. Add it, or remove the question."
                )
        return {name: scope[name] for name in self.points}

    @contextlib.contextmanager
    def _naming_the_line(self, what: str) -> Iterator[None]:
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {each.lineno}" for each in frames if each.filename == str(self.path)]
            raise CourseError(
                f"{self.path}{''.join(lines[-1:])}: {what}: {type(error).__name__}: {error}"
            ) from None

    def _made(self, name: str, seed: str, reference: Answers, is_replay: bool = False) -> Question:
        draw = Draw(seed, is_replay)
        question = self._templates[name](draw, reference)
        if not isinstance(question, Question):
            raise TypeError("return a Number, a Vector, a Formula or a Choice")
        question.seed = seed
        question.prompt, question.worked = map(inspect.cleandoc, (question.prompt, question.worked))
        question.options = draw.sample(question.options, len(question.options))
        for used in () if question.safe_to_show else reference._used:
            if not callable(value := (source := self.sources.of(used)).value(used)):
                question.gives_away = source.assignment.id
                question.hides_key |= not isinstance(value, str)
        question.hides_key |= bool(question.gives_away) and not isinstance(question, Numeric)
        return question

    def question(self, name: str, seed: str, avoid: Question | None = None) -> Question:
        """The first draw that makes a sound question, and if possible not the one to `avoid`."""
        why, repeated, clashes = "", None, 0
        with _running, self._naming_the_line(f"{name} fails"):
            for number in range(MOST_TRIES):
                try:
                    found = self._made(name, f"{seed}/{number}", Answers(self.sources))
                    if why := next(found.flaws(), "") or self._harmless_mistake(name, found):
                        continue
                except PoorNumbers as poor:
                    why = str(poor)
                    continue
                if clashes < MOST_CLASHES and self._causes_clash(name, found):
                    clashes += 1
                    continue
                if not (avoid and avoid.asks_the_same(found)):
                    return found
                if repeated:
                    return repeated
                repeated = found if number >= TRIES_TO_AVOID else None
        raise CourseError(
            f"{self.path}: {name} gave no sound question in {MOST_TRIES} draws. In the last, {why}."
        )

    def _harmless_mistake(self, name: str, question: Question) -> str:
        """The mistakes that an author names must each cost the points."""
        if not question.mistakes:
            return ""
        for mistake, wrong in self.mistaken(name, question.seed):
            if question.is_same(wrong.answer, question.answer):
                return f"the mistake {mistake.id} gives the right answer"
        return ""

    def _causes_clash(self, name: str, question: Question) -> bool:
        """Whether two causes that the author names fit one answer, which would hide one of them."""
        if not isinstance(question, Numeric):
            return False
        listed = self.mistaken(name, question.seed) if question.mistakes else []
        causes = question.wrong + [(wrong.answer, mistake.hint) for mistake, wrong in listed]
        rounded = [(np.round(value, question.places).tolist(), cause) for value, cause in causes]
        return any(
            cause != other and question.is_same(given, value)
            for given, cause in rounded
            for value, other in causes
        )

    def replayed(
        self, name: str, seed: str, changed: Mapping[str, Any] | None = None
    ) -> tuple[Question | None, list[str]]:
        """What today's template makes of a stored seed, and the answers that it uses."""
        reference = Answers(self.sources, changed)
        with _running, contextlib.suppress(Exception):
            return self._made(name, seed, reference, is_replay=True), reference._used
        return None, []

    def still_asked(self, name: str, stored: Question) -> Any:
        """The same question with today's key and solution. None if the template has moved on."""
        today, _ = self.replayed(name, stored.seed)
        return today if today and today.asks_the_same(stored) else None

    def _mistaken(self, name: str, seed: str) -> list[tuple[Sample, Question]]:
        """Each listed mistake that gives an answer here, and the question with that as its key."""
        right, used = self.replayed(name, seed)
        # Among a few options, some mistake would match by chance.
        if right is None or isinstance(right, Choice):
            return []
        found = []
        with _running:
            listed = [mistake for answer in used for mistake in self.sources.mistakes(answer)]
            for unknown in sorted(set(right.mistakes or ()) - {each.id for each in listed}):
                raise ValueError(f"no answer that it uses has a listed mistake {unknown!r}")
            for mistake in listed:
                if right.mistakes is None or mistake.id in right.mistakes:
                    with contextlib.suppress(Exception):
                        value = self.sources.of(mistake.question).wrong_value(mistake)
                        wrong, _ = self.replayed(name, seed, {mistake.question: value})
                        # A mistake in what the prompt states is not the student's to make.
                        if wrong and wrong.asks_the_same(right):
                            right.readings(right.as_typed(wrong.answer))
                            found.append((mistake, wrong))
        return found

    def _paper(self, seed: str, avoid: Mapping[str, Question]) -> Paper:
        drawn: dict[str, Any] = {
            name: self.question(name, f"{seed}/{name}", avoid.get(name)) for name in self.points
        }
        return Paper(drawn)

    def practice_paper(self, label: str = SHEET) -> Paper:
        """No label leads to a graded paper, and nothing secret goes into one."""
        return self._paper(f"practice/{self.id}/{label}", {})

    @functools.cached_property
    def _on_the_sheet(self) -> dict[str, Question]:
        return {
            name: q for name, q in self.practice_paper().questions.items() if isinstance(q, Numeric)
        }

    def graded_paper(self, seed: str = "") -> Paper:
        """By default, from a seed that nobody can know."""
        return self._paper(f"graded/{seed or secrets.token_hex(12)}", self._on_the_sheet)

    def printed_paper(self, course_seed: int, student: str) -> Paper:
        text = f"{self.id}/{student}".encode()
        digest = hashlib.blake2b(text, key=_slow_hash(course_seed), digest_size=12)
        return self.graded_paper(digest.hexdigest())


@functools.cache
def _slow_hash(seed: int) -> bytes:
    """Slow on purpose: else a student could try every course seed against their own paper."""
    return hashlib.pbkdf2_hmac("sha256", str(seed).encode(), b"printed papers", 100_000)


_loaded: dict[str, tuple[object, Quiz]] = {}


def load_quiz(course: Course, assignment: Assignment) -> Quiz:
    """The last reading is kept until a file or a setting changes."""
    if not assignment.settings.quiz:
        raise UserError(f"{assignment.id} is not a quiz. See docs/quizzes.md for how to write one.")
    builds_on = course.built_on(assignment)
    paths = [assignment.quiz_templates]
    paths += [each.sources / name for each in builds_on for name in ("solution.py", "mistakes.py")]
    stats = [path.stat() for path in paths if path.exists()]
    version = assignment, builds_on, [(each.st_mtime_ns, each.st_size) for each in stats]
    with _running:
        if _loaded.get(assignment.id, (None,))[0] != version:
            _loaded[assignment.id] = version, Quiz(assignment, builds_on)
        return _loaded[assignment.id][1]
