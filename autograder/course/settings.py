"""What `course.yml` may say."""

from datetime import datetime, time
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from msgspec import Meta, Struct, field, structs

Positive = Annotated[float, Meta(gt=0, le=1e6)]
Points = Annotated[float, Meta(ge=0, le=1e6)]
Percent = Annotated[float, Meta(ge=0, le=100)]
# Ids become file names and parts of addresses. Unless they are imported, also Python names.
Id = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_][A-Za-z0-9_.-]*$")]
NOT_A_NAME = "An id is letters, digits and _, with no digit first"
# A notebook's statements, or one check's calls, get this many times `cpu_seconds` in all.
STEPS_IN_ALL = 60


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    """A misspelt key is an error, never a silent default."""


class Limits(Section, frozen=True):
    cpu_seconds: Positive = 2
    wall_seconds: Positive = 10
    memory_mb: Annotated[int, Meta(ge=64)] = 400
    scratch_mb: Annotated[int, Meta(ge=1)] = 16


class OwnLimits(Section, frozen=True):
    """An assignment's. Those that it leaves out are the course's."""

    cpu_seconds: Positive | None = None
    wall_seconds: Positive | None = None
    memory_mb: Annotated[int, Meta(ge=64)] | None = None
    scratch_mb: Annotated[int, Meta(ge=1)] | None = None

    def over(self, limits: Limits) -> Limits:
        return structs.replace(limits, **{k: v for k, v in structs.asdict(self).items() if v})


class LatePolicy(Section, frozen=True):
    # Of the assignment's points, for each day begun.
    percent_per_day: Percent = 0
    max_percent: Percent = 100
    grace_minutes: Annotated[int, Meta(ge=0, le=100_000)] = 0
    # For each student, over the whole course.
    slip_days: Annotated[int, Meta(ge=0)] = 0
    # No default: a wrong guess would charge a student twice, or not at all.
    charged_by: Literal["autograder", "lms"] | None = None

    def __post_init__(self) -> None:
        if self.percent_per_day and not self.charged_by:
            raise ValueError(
                "Say who takes the penalty off. Add `charged_by: autograder`, "
                "or `charged_by: lms` if the LMS has a late policy of its own"
            )

    @property
    def charges(self) -> bool:
        return self.percent_per_day > 0 and self.charged_by == "autograder"


class QuizSettings(Section, frozen=True):
    # The assignments whose solutions and listed mistakes its questions use.
    builds_on: tuple[Id, ...] = ()
    # The time limit.
    minutes: Annotated[float, Meta(gt=0, le=100_000)] | None = None
    # Whether the server offers practice. If true, the first assignment's zip has the sheet too.
    practice: bool | None = None
    # Nobody has those assignments still to do, so their formulas and mistakes' code may be shown.
    reveals_solutions: bool = False


class AssignmentSettings(Section, frozen=True):
    title: str = ""
    questions: dict[Id, Points] = {}
    # The questions that a person marks. `written: 10` is short for `written: {written: 10}`.
    by_hand: dict[Id, Points] = field(default_factory=dict, name="written")
    limits: OwnLimits = OwnLimits()
    # In the place of the course's list.
    banned: tuple[str, ...] | None = None
    # What is banned in one question only, on top of that.
    banned_in: dict[Id, tuple[str, ...]] = {}
    # In the course's time zone, unless it names an offset.
    due: datetime | None = None
    # When the server opens it to students.
    opens: datetime | None = None
    # What one member of a roster's group hands in counts for them all.
    groups: bool = False
    # The least time between two uploads to the server.
    cool_down_minutes: Annotated[float, Meta(ge=0, le=100_000)] = 0
    # Where students hand in work themselves: how many times, and when they see the results.
    attempts: Annotated[int, Meta(ge=1)] | None = None
    show_results: Literal["immediately", "after_deadline", "after_release"] = "immediately"
    # The tool that its notebooks were written for. They then supply the questions and the limits.
    imported: Literal["nbgrader", "otter"] | None = None
    quiz: QuizSettings | None = None

    def __post_init__(self) -> None:
        if not (self.questions or self.by_hand or self.imported):
            raise ValueError("Give at least one entry under `questions` or `written`")
        for name in self.questions.keys() & self.by_hand.keys():
            raise ValueError(f"{name!r} is under both `questions` and `written`. Rename one")
        if self.quiz and (self.by_hand or self.imported or self.groups):
            raise ValueError("A quiz cannot have `written`, `imported` or `groups`. Remove that")
        if self.quiz and "student" in map(str.lower, self.questions):
            raise ValueError("`student` is the first column of a quiz's key. Rename that question")
        # With no limit, a quiz could be taken until its guesses came right.
        if self.quiz and not self.attempts:
            structs.force_setattr(self, "attempts", 1)
        for name in self.banned_in.keys() - self.questions.keys():
            raise ValueError(f"{name!r} is under `banned_in`, but not under `questions`")

    @property
    def kind(self) -> Literal["notebook", "imported", "quiz"]:
        return "quiz" if self.quiz else "imported" if self.imported else "notebook"

    @property
    def written(self) -> float:
        """The points of all the questions that a person marks."""
        return round(sum(self.by_hand.values()), 6)

    @property
    def total(self) -> float:
        return round(sum(self.questions.values()) + sum(self.by_hand.values()), 6)


class Settings(Section, frozen=True):
    title: str
    seed: Annotated[int, Meta(ge=0)]
    assignments: dict[Id, AssignmentSettings] = {}
    time_zone: str = "UTC"
    limits: Limits = Limits()
    banned: tuple[str, ...] = ()
    late: LatePolicy = LatePolicy()
    attempt_that_counts: Literal["last", "best"] = "last"

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(self.zone) if moment.tzinfo else moment.replace(tzinfo=self.zone)


def parse_moment(text: str, *, is_start: bool = False) -> datetime:
    """A time as staff type it. A day alone means the end of that day, unless it is a start."""
    try:
        moment = datetime.fromisoformat(text.strip().replace("/", "-"))
    except ValueError:
        moment = datetime.min
    if not 1970 < moment.year < 3000:
        raise ValueError(f"Write {text!r} as year-month-day and 24-hour time: 2027-03-02 23:59")
    has_clock = len(text.strip()) > len("2027-03-02")
    return moment if has_clock or is_start else datetime.combine(moment, time(23, 59, 59))
