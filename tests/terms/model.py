"""A term's grades, as docs/policy.md, grading.md and lms.md describe them, with no product code.

Times are the course's local ones, with no zone. `clock` counts events, to say which came first.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import count
from typing import NamedTuple

ASSIGNMENTS = "hw", "later"


@dataclass
class Rules:
    """One assignment's part of course.yml, and the most that its checks give for `first`."""

    due: datetime
    questions: dict
    written: int = 0
    groups: bool = False
    after_release: bool = False
    cap: int | None = None

    @property
    def out_of(self):
        return sum(self.questions.values()) + self.written

    @property
    def checks(self):
        return dict(self.questions), self.cap


class Result(NamedTuple):
    checks: tuple
    scores: dict


@dataclass(eq=False)
class Work:
    author: str
    # What each question deserves. None if the file cannot be read.
    deserves: dict | None
    answer: str
    # Its place in the order of handing in. None for a corrected file.
    rank: object
    time: datetime | None = None
    late: bool = False
    arrived: int = 0
    given_time: datetime | None = None
    discarded: bool = False
    result: Result | None = None
    regraded: Result | None = None


@dataclass(eq=False)
class Override:
    share: float
    work: Work | None
    # The stand-in engine tells one answer's code from another's by its score.
    code: float | None

    def is_for(self, work, question, result):
        return work is self.work or bool(question and result.scores[question] == self.code)


class Total(NamedTuple):
    """While a mark is missing, the automatic points are watched."""

    points: float | None = None
    complete: bool = False
    out_of: float | None = None


@dataclass
class Grade:
    total: Total = field(default_factory=Total)
    work: Work | None = None
    scores: dict = field(default_factory=dict)
    slip_days: int = 0
    excused: bool = False
    override: Override | None = None
    held: bool = False
    waits_for_regrade: bool = False


class Model:
    def __init__(self, people):
        self.rules = {
            "hw": Rules(datetime(2026, 3, 6, 23, 59), {"first": 40, "second": 50}, written=10),
            "later": Rules(datetime(2026, 3, 9, 23, 59), {"first": 40, "second": 60}),
        }
        self.percent, self.most_percent, self.grace, self.slip_days = 10, 30, 0, 2
        self.best, self.released, self.clock = False, set(), count(1)
        # Each id that ever was on the roster, and whose it is now.
        self.owner = {person: person for person in people}
        self.dropped, self.usual_group, self.own_group = {}, {}, {}
        self.works = {id: [] for id in ASSIGNMENTS}
        # Decisions are (assignment, person, kind, value), oldest first. None withdraws one.
        self.decisions, self.marks = [], {}
        # The grade last approved, for each (person, assignment) that an edit or a roster moved.
        self.approved = {}
        # The rules to which course.yml may return, to lift each of those holds.
        self.approved_under = {}

    @property
    def people(self):
        return [p for p, owner in self.owner.items() if p == owner and p not in self.dropped]

    def group(self, person, id):
        return self.own_group.get((person, id), self.usual_group.get(person, ""))

    def team(self, person, id):
        group = self.rules[id].groups and self.group(person, id)
        return {each for each, owner in self.owner.items() if owner == person} | {
            each for each, owner in self.owner.items() if group and self.group(owner, id) == group
        }

    def regroup(self, groups, id=None):
        if id:
            self.own_group |= {(person, id): group for person, group in groups.items()}
            return
        for begun in (id for id in ASSIGNMENTS if self.works[id]):
            in_use = {self.group(person, begun) for person in self.owner}
            for person, group in groups.items():
                if person in self.usual_group or group in in_use:
                    self.own_group[person, begun] = self.group(person, begun)
        self.usual_group |= groups

    def attempts(self, person, id):
        """In the order of `history`."""

        def was_in_class(work):
            left = self.dropped.get(self.owner[work.author])
            return not left or work.time or work.arrived < left

        team = self.team(person, id)
        return [work for work in self.works[id] if work.author in team and was_in_class(work)]

    def decided(self, people, id, kind):
        made = [v for a, p, k, v in self.decisions if (a, k) == (id, kind) and p in people]
        return made[-1] if made else None

    def own(self, person, id, kind):
        return self.decided([p for p in self.owner if self.owner[p] == person], id, kind)

    def in_order(self, person, id):
        """(work, time, whether Canvas calls it late), in the order of handing in."""
        hand_ins = []
        for work in self.attempts(person, id):
            if work.rank is not None:
                hand_ins.append([(work, work.time or work.given_time, work.late)])
                hand_ins.sort(key=lambda versions: versions[0][0].rank)
            else:
                _, time, late = hand_ins[-1][-1]
                hand_ins[-1].append((work, work.given_time or time, late))
        return [each for versions in hand_ins for each in versions if not each[0].discarded]

    def days_late(self, person, id, time):
        due = max(self.rules[id].due, self.own(person, id, "extension") or datetime.min)
        over = time.replace(second=0) - timedelta(minutes=self.grace) - due if time else timedelta()
        return max(0, -(-over // timedelta(days=1)))

    def grade(self, person, id, slip_days, regraded=False):
        rules, kept = self.rules[id], self.in_order(person, id)
        whole, first = self.own(person, id, "total"), self.own(person, id, "first")
        scored = [each for each in kept if each[0].deserves]

        def result(work):
            return (regraded and work.regraded) or work.result

        def worth(each, override):
            work, time, _ = each
            scores = {q: s for q, s in result(work).scores.items() if q in rules.questions}
            scores |= {"first": override.share * rules.questions["first"]} if override else {}
            days = self.days_late(person, id, time)
            cost = rules.out_of * min(max(0, days - slip_days) * self.percent, self.most_percent)
            mark = self.marks.get(work.answer) if work.answer else 0
            return scores, sum(scores.values()) - cost / 100, mark, days

        def alone(each):
            fits = first and first.is_for(each[0], "first", result(each[0]))
            return worth(each, first if fits else None)

        def promise(each):
            _, points, mark, days = alone(each)
            best = points + rules.written * (1 if mark is None else mark)
            return round(best, 6), mark is not None, -days, scored.index(each)

        grade = Grade(work=kept[-1][0] if kept else None, override=whole)
        if scored:
            chosen, when = self.decided(self.team(person, id), id, "choice") or (None, 0)
            choice = next((each for each in scored if each[0] is chosen), None)
            competing = scored if self.best and not choice else []
            counted = choice or max(competing, key=promise, default=scored[-1])
            grade.work, time, late = counted
            grade.scores, points, mark, days = worth(counted, first)
            if mark is None:
                points = max([points, *(alone(each)[1] for each in competing if each != counted)])
                points = min(points, rules.out_of - rules.written)
            points = min(rules.out_of, max(0, points + rules.written * (mark or 0)))
            grade.total = Total(round(points, 4), mark is not None, rules.out_of)
            grade.slip_days = min(days, slip_days)
            grade.waits_for_regrade = not whole and any(each[0].regraded for each in kept)
            grade.held = not whole and (
                (late and not time)
                or not result(grade.work).checks[0].items() >= rules.questions.items()
                or bool(choice and any(each[0].arrived > when for each in kept))
                or grade.waits_for_regrade
            )
        if first and not (scored and first.is_for(grade.work, "first", result(grade.work))):
            grade.held |= first.work is not grade.work
        if whole:
            grade.total = Total(round(whole.share * rules.out_of, 4), True, rules.out_of)
            grade.held |= whole.work is not grade.work
        if self.own(person, id, "excuse"):
            return Grade(work=grade.work, scores=grade.scores, excused=True)
        grade.held |= (person, id) in self.approved
        return grade

    def grades(self, regraded=None):
        found = {}
        for person in self.people:
            left = self.slip_days
            for id in sorted(ASSIGNMENTS, key=lambda id: self.rules[id].due):
                found[person, id] = self.grade(person, id, left, regraded == id)
                left -= found[person, id].slip_days
        return found

    def run_checks(self, id):
        """What `grade` and `regrade` do."""
        rules = self.rules[id]
        for work in self.works[id]:
            if work.deserves and not (work.result and work.result.checks == rules.checks):
                most = rules.questions | ({"first": rules.cap} if rules.cap else {})
                result = Result(rules.checks, {q: min(work.deserves[q], most[q]) for q in most})
                work.result, work.regraded = (
                    (work.result, result) if work.result else (result, None)
                )
        now, then = self.grades(), self.grades(regraded=id)
        touched = [
            work
            for person in self.people
            if any(
                getattr(now[person, id], part) != getattr(then[person, id], part)
                for part in ("total", "scores", "slip_days")
            )
            for work in self.attempts(person, id)
        ]
        self.apply(work for work in self.works[id] if work not in touched)

    def apply(self, works):
        for work in works:
            work.result, work.regraded = work.regraded or work.result, None

    def approve(self):
        if self.approved or any(grade.waits_for_regrade for grade in self.grades().values()):
            self.approved.clear()
            self.apply(work for works in self.works.values() for work in works)

    def policy(self):
        each = [
            (r.due, dict(r.questions), r.written, r.groups, r.after_release)
            for r in self.rules.values()
        ]
        return self.percent, self.most_percent, self.grace, self.slip_days, self.best, each

    def settle(self, before, policy_before, unasked=""):
        """Hold what an edit or a roster moved, and lift the holds whose cause is gone."""
        for id, works in self.works.items():
            for work in works:
                if work.result and work.result.checks == self.rules[id].checks:
                    work.regraded = None
        now = self.grades()
        for key, old in before.items():
            is_held = unasked == "edit" or (unasked == "roster" and old.total.points is not None)
            if is_held and key not in self.approved:
                self.approved[key], self.approved_under[key] = old, policy_before
            if unasked == "roster" and key in now and now[key].total != old.total:
                self.approved_under[key] = None
        for key, old in list(self.approved.items()):
            new = now.get(key)
            is_overridden = new and new.override not in (None, old.override)
            is_undone = self.approved_under[key] == self.policy()
            if not new or new.total == old.total or new.excused or is_overridden or is_undone:
                del self.approved[key]

    def for_lms(self, person, id, out_of, waits_for_marks=True):
        """What the LMS should hold: points, "EX", or None if nothing may be sent."""
        grade = self.grades().get((person, id))
        if grade is None or grade.excused:
            return grade and "EX"
        is_hidden = self.rules[id].after_release and id not in self.released
        points, complete, most = grade.total
        if points is None or grade.held or is_hidden or (waits_for_marks and not complete):
            return None
        return points * out_of / most
