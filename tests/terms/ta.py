"""A TA and a class who act at random. Each action goes to the real commands and to the model."""

import io
import zipfile
from contextlib import redirect_stdout
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import typer
import yaml
from hypothesis import note

from autograder.cli import app
from autograder.errors import UserError
from tests.desk import hand_answer, work
from tests.integrations.canvas.stand_in import Fault
from tests.integrations.lti.stand_ins import LOST_REPLY
from tests.terms.lms import USERS, Column, LtiColumn
from tests.terms.model import ASSIGNMENTS, Model, Override, Work

COMMAND = typer.main.get_command(app)
ZONE = "America/New_York"
# The same student under another username, until the two are merged.
TWIN = "twin"
# From a deadline, in minutes. The clocks change on 8 March, between the two deadlines.
LATENESS = -3000, -1, 0, 1, 15, 16, 1440, 1441, 3000, 9000


class Output(io.StringIO):
    encoding = "utf-8"


def is_same(one, other):
    both_points = not {one, other} & {None, "EX"}
    return abs(one - other) < 0.011 if both_points else one == other


class Ta:
    def __init__(self, desk, canvas, rng, stack):
        self.desk, self.canvas, self.rng, self.said = desk, canvas, rng, ""
        self.model = model = Model([*USERS, TWIN])
        self.labels = {person: f"00{user}" for person, user in USERS.items()} | {TWIN: TWIN}
        self.sources = {
            "hw": rng.choice(["canvas", "pull", "moodle", "blackboard"]),
            "later": rng.choice(["canvas", "moodle", "blackboard"]),
        }
        # What students have handed in to the LMS, and each download of that.
        self.entries, self.zips = {}, {id: [] for id in ASSIGNMENTS}
        self.in_lms = {id: [] for id in ASSIGNMENTS}
        # Where something has happened in the LMS that only a new look at it can show.
        self.unseen = set()
        model.best = rng.random() < 0.4
        for rules in model.rules.values():
            rules.groups = rng.random() < 0.4
        self.write_course()
        self.columns = {"hw": Column(desk, "hw (345)", 100, canvas.students)}
        self.run("roster", "add", self.columns["hw"].download())
        self.run("roster", "add", desk.file("twin.csv", f"username\n{TWIN}\n"))
        by_lti = rng.random() < 0.4
        self.columns["later"] = (
            LtiColumn(desk, "later", stack) if by_lti else Column(desk, "later (7)", 50, {})
        )
        note(f"{self.sources}, LTI: {by_lti}")

    def run(self, *arguments, may_refuse=""):
        with redirect_stdout(Output()) as output:
            try:
                COMMAND.main([*map(str, arguments)], standalone_mode=False)
            except UserError as error:
                if not (may_refuse and may_refuse in str(error)):
                    raise
        self.said += output.getvalue()
        if arguments[0] not in ("status", "totals"):
            note(f"$ autograder {' '.join(map(str, arguments))}\n{output.getvalue()}")
        return output.getvalue()

    def pick(self, wanted=lambda grade: True):
        """A student, an assignment and the grade. The action is left out if there is none."""
        found = [(*key, grade) for key, grade in self.model.grades().items() if wanted(grade)]
        return [self.rng.choice(found)] if found else []

    def moment(self, id):
        late = timedelta(minutes=self.rng.choice(LATENESS), seconds=self.rng.randrange(60))
        return self.model.rules[id].due + late

    # Work.

    def new_work(self, person, id, rank, **when):
        rng = self.rng
        deserves = {"first": rng.choice([0, 20, 35, 40]), "second": rng.choice([10, 45, 60])}
        answer = rng.choice(["", "", "So.", "Thus.", "Hence."]) if id == "hw" else ""
        made = Work(person, deserves if rng.random() < 0.88 else None, answer, rank, **when)
        serial = next(self.model.clock)
        text = work(**deserves, written=answer, serial=serial)
        self.entries[made] = text if made.deserves else f"cut off {serial}"
        note(f"{id}: {made}")
        return made

    def hand_in(self, id):
        source, rng = self.sources[id], self.rng
        people = [*USERS, TWIN] if source == "blackboard" else [*USERS]
        for person in rng.sample(people, rng.randint(1, 3)):
            time, serial = self.moment(id), next(self.model.clock)
            if source in ("canvas", "moodle"):
                late = source == "canvas" and rng.random() < 0.25
                self.in_lms[id].append(self.new_work(person, id, 100 + serial, late=late))
            elif all(time != other.time for other in self.in_lms[id]) and time.hour != 2:
                self.in_lms[id].append(made := self.new_work(person, id, time, time=time))
                if source == "pull":
                    stamp = time.replace(tzinfo=ZoneInfo(ZONE)).isoformat()
                    files = {"hw.ipynb": self.entries[made].encode()}
                    self.canvas.hand_in([USERS[person]], stamp, files)

    def entry_name(self, id, made):
        if self.sources[id] == "blackboard":
            return f"HW_{made.author}_attempt_{made.time:%F-%H-%M-%S}_hw.ipynb"
        user = USERS[made.author]
        if self.sources[id] == "moodle":
            return f"N°{user} Student_5{user}_assignsubmission_file/hw.ipynb"
        return f"student{'_LATE' * made.late}_{user}_{made.rank}_hw.ipynb"

    def take_in(self, id, works):
        for made in sorted(works, key=lambda made: made.author):
            if made not in self.model.works[id]:
                made.arrived = next(self.model.clock)
                self.model.works[id].append(made)
        self.model.run_checks(id)

    def grade_zip(self, id, packed, works):
        path = self.desk.folder / self.rng.choice(["submissions.zip", "submissions (1).zip"])
        with zipfile.ZipFile(path, "w") as archive:
            for made in works:
                info = zipfile.ZipInfo(self.entry_name(id, made), packed.timetuple()[:6])
                archive.writestr(info, self.entries[made])
        self.run("grade", id, path)
        for made in works:
            # Within one of Moodle's downloads, nothing shows which teammate handed in last.
            if self.sources[id] == "moodle" and not made.arrived:
                made.rank = packed
        self.take_in(id, works)

    def download(self, id):
        """Canvas and Moodle give each student's newest hand-in, and Blackboard all."""
        newest = {made.author: made for made in self.in_lms[id]}
        works = self.in_lms[id] if self.sources[id] == "blackboard" else newest.values()
        packed = datetime(2026, 4, 1) + timedelta(minutes=next(self.model.clock))
        self.zips[id].append((packed, [*works]))

    def grade(self, id=None):
        id = id or self.rng.choice(ASSIGNMENTS)
        # Some downloads are not graded until after a newer one.
        for _ in range(self.rng.randint(1, 2)):
            self.hand_in(id)
            self.download(id)
        if self.sources[id] == "pull":
            self.run("canvas", "pull", id, self.canvas.address)
            self.take_in(id, self.in_lms[id])
        elif self.in_lms[id]:
            self.grade_zip(id, *self.zips[id][-1])

    def grade_old_download(self):
        id = self.rng.choice(ASSIGNMENTS)
        if self.sources[id] != "pull" and (old := [each for each in self.zips[id] if each[1]]):
            self.grade_zip(id, *self.rng.choice(old))

    def correct(self):
        id, model = self.rng.choice(ASSIGNMENTS), self.model
        if authors := [made.author for made in model.works[id] if made.author in model.people]:
            made = self.new_work(self.rng.choice(authors), id, None)
            self.run("grade", id, self.desk.file(f"in/{made.author}.ipynb", self.entries[made]))
            self.take_in(id, [made])

    # Decisions.

    def decide(self, id, person, kind, value, *command):
        self.run(command[0], id, person, *command[1:])
        self.model.decisions.append((id, person, kind, value))

    def mark(self):
        for *_, grade in self.pick(lambda g: g.scores and g.work.answer and not g.excused):
            share, answer = self.rng.choice([0, 0.5, 1]), grade.work.answer
            points = share * self.model.rules["hw"].written
            self.run("marking", "set", "hw", hand_answer(answer).key, f"={points:g}")
            self.model.marks[answer] = share

    def override(self):
        for person, id, grade in self.pick():
            rules, share = self.model.rules[id], self.rng.choice([0, 0.5, 1])
            kind = self.rng.choice(["total", "first"]) if grade.scores else "total"
            points = share * rules.questions.get(kind, rules.out_of)
            made = Override(share, grade.work, grade.scores and grade.work.result.scores["first"])
            why = "--question", kind, "--reason", "Appeal."
            self.decide(id, person, kind, made, "override", points, *why)

    def extend(self):
        for person, id, _ in self.pick():
            until = self.model.rules[id].due + timedelta(days=self.rng.randint(1, 4))
            self.decide(id, person, "extension", until, "extend", f"{until:%F %R}")

    def excuse(self):
        for person, id, _ in self.pick():
            self.decide(id, person, "excuse", True, "excuse")

    def withdraw(self):
        commands = {"extension": ["extend"], "excuse": ["excuse"], "total": ["override"]}
        commands["first"] = ["override", "--question", "first"]
        made = [(*key, kind) for key in self.model.grades() for kind in commands]
        if standing := [each for each in made if self.model.own(*each)]:
            person, id, kind = self.rng.choice(standing)
            self.decide(id, person, kind, None, *commands[kind], "--withdraw")

    def give_time(self):
        for person, id, grade in self.pick(lambda grade: grade.work and not grade.work.time):
            grade.work.given_time = time = self.moment(id).replace(second=0)
            self.run("submitted", id, person, f"{time:%F %R}")

    def choose_or_discard(self):
        model = self.model
        for person, id, _ in self.pick(lambda grade: grade.work):
            made = self.rng.choice(model.attempts(person, id))
            number = model.attempts(person, id).index(made) + 1
            if made.deserves and not made.discarded and self.rng.random() < 0.5:
                self.run("choose", id, person, number)
                model.decisions.append((id, made.author, "choice", (made, next(model.clock))))
            else:
                self.run("discard", id, person, number, *["--withdraw"] * made.discarded)
                made.discarded = not made.discarded

    # People.

    def regroup(self):
        id = self.rng.choice([None, *ASSIGNMENTS])
        groups = {person: self.rng.choice(["A", "A", "B", ""]) for person in USERS}
        rows = "".join(f"{person},{group}\n" for person, group in groups.items())
        file = self.desk.file("groups.csv", f"username,group\n{rows}")
        self.run("roster", "add", file, *["--assignment", id] * bool(id))
        self.model.regroup(groups, id)
        return "roster"

    def drop_or_restore(self):
        dropped = self.model.dropped
        person = self.rng.choice([*dropped] if dropped and self.rng.random() < 0.7 else [*USERS])
        self.run("roster", "drop", person, *["--withdraw"] * (person in dropped))
        if not dropped.pop(person, None):
            dropped[person] = next(self.model.clock)

    def merge(self):
        if TWIN in self.model.people:
            self.model.owner[TWIN] = person = self.rng.choice([*USERS])
            self.run("roster", "merge", TWIN, person)

    def rename(self):
        person = self.rng.choice([*USERS])
        self.labels[person] = f"S{next(self.model.clock)}"
        self.run("roster", "rename", person, "--id", self.labels[person])

    # The course.

    def write_course(self):
        model = self.model
        late = {"percent_per_day": model.percent, "max_percent": model.most_percent}
        late |= {"grace_minutes": model.grace, "slip_days": model.slip_days}
        course = {"title": "ML", "seed": 1, "time_zone": ZONE, "assignments": {}}
        course["late"] = late | {"charged_by": "autograder"}
        course["attempt_that_counts"] = "best" if model.best else "last"
        for id, rules in model.rules.items():
            own = {
                "due": f"{rules.due:%F %R}",
                "questions": rules.questions,
                "groups": rules.groups,
            }
            own |= {"written": rules.written} if rules.written else {}
            own |= {"show_results": "after_release"} if rules.after_release else {}
            course["assignments"][id] = own
            caps = f'{{"first": {rules.cap}}}' if rules.cap else "{}"
            self.desk.file(f"tests/hidden/test_{id}.py", caps)
        self.desk.file("solutions/hw/solution.py", "# ### Written answer\n")
        self.desk.file("course.yml", yaml.safe_dump(course, sort_keys=False))

    def edit(self):
        model, rng = self.model, self.rng
        rules = model.rules[id := rng.choice(ASSIGNMENTS)]
        first = rules.questions["first"]
        owner, name, values = rng.choice(
            [
                (model, "percent", [10, 25]),
                (model, "grace", [0, 15]),
                (model, "slip_days", [0, 2, 3]),
                (model, "best", [False, True]),
                *[(rules, "due", [datetime(2026, 3, day, 23, 59) for day in (5, 6, 9, 11)])] * 2,
                (rules, "groups", [False, True]),
                (rules, "after_release", [False, True]),
                *[(rules, "cap", [None, 25])] * 2,
                (model.rules["hw"], "written", [10, 20]),
                (rules, "questions", [rules.questions | {"first": n} for n in (30, 40)]),
                (rules, "questions", [{"first": first}, {"first": first, "second": 50}]),
            ]
        )
        setattr(owner, name, rng.choice([v for v in values if v != getattr(owner, name)]))
        note(f"Edited {name} ({id}): {getattr(owner, name)}")
        self.write_course()
        self.run("totals")
        return "edit"

    def regrade(self):
        self.run("regrade", id := self.rng.choice(ASSIGNMENTS))
        self.model.run_checks(id)

    def approve(self):
        self.run("approve")
        self.model.approve()

    def release(self):
        for id in (id for id, rules in self.model.rules.items() if rules.after_release):
            self.run("lms", "release", id, *["--withdraw"] * (id in self.model.released))
            self.model.released ^= {id}

    # The LMS.

    def due_in_lms(self, person, id):
        column = self.columns[id]
        return self.model.for_lms(person, id, column.out_of, column.waits_for_marks)

    def check_sent(self, id, cells, may_clear):
        for person, cell in cells.items():
            due = self.due_in_lms(person, id)
            is_cleared = may_clear and cell is None and due in (None, "EX")
            assert is_cleared or (due is not None and is_same(cell, due)), (person, id, cell, due)

    def check_changes(self, id, before, may_clear):
        now = self.columns[id].cells()
        self.check_sent(id, {p: cell for p, cell in now.items() if cell != before[p]}, may_clear)

    def check_all_arrived(self, id):
        for person, cell in self.columns[id].cells().items():
            due = self.due_in_lms(person, id)
            assert due in (None, "EX") or is_same(cell, due), (person, id, cell, due)

    def export(self):
        column, rng = self.columns[id := self.rng.choice(ASSIGNMENTS)], self.rng
        if isinstance(column, LtiColumn):
            return self.serve(column)
        is_new = not column.downloads or rng.random() < 0.7
        file = column.download() if is_new else rng.choice(column.downloads)
        options = [option for option in ("--clear", "--replace") if rng.random() < 0.4]
        self.run(
            "export", "canvas", id, file, "--individually", *options, may_refuse="No grade is ready"
        )
        rows, before = column.exported(id), column.cells()
        numbers = {
            p: text if text == "EX" else float(text) if text else None for p, text in rows.items()
        }
        self.check_sent(id, numbers, "--clear" in options)
        self.unseen -= {id} if is_new else set()
        if rng.random() < 0.2:
            note("It was not uploaded.")
            return self.unseen.add(id)
        for person, text in rows.items():
            column.set(USERS[person], text)
        if is_new and "--replace" in options:
            self.check_all_arrived(id)
        elif is_new:
            assert all(column.cells()[p] == cell for p, cell in before.items() if cell == 33.33)

    def push(self):
        before, rng = self.columns["hw"].cells(), self.rng
        options = [option for option in ("--clear", "--replace") if rng.random() < 0.4]
        if is_down := rng.random() < 0.35:
            reply, pattern = rng.choice([(503, {}), None]), f"PUT .*/{rng.randint(41, 44)}"
            self.canvas.faults.append(Fault(pattern, reply, rng.choice([1, 9]), rng.random() < 0.5))
            note(str(self.canvas.faults))
        command = "canvas", "push", "hw", self.canvas.address, "--apply"
        self.run(*command, *options, may_refuse="Run the command again" * is_down)
        self.canvas.faults.clear()
        self.check_changes("hw", before, "--clear" in options)
        self.unseen.discard("hw")
        if "--replace" in options and not is_down:
            self.check_all_arrived("hw")

    def serve(self, column):
        before, lms = column.cells(), column.lms
        trouble = self.rng.choice(["", "", "down", "lost"])
        note(f"The server sends. {trouble}")
        lms.outage = (503, "Back soon", {}) if trouble == "down" else None
        lms.faults = [LOST_REPLY] * (trouble == "lost")
        column.serve()
        self.check_changes(column.id, before, may_clear=True)
        if not trouble:
            self.check_all_arrived(column.id)

    def type_in_canvas(self):
        person, column = self.rng.choice([*USERS]), self.columns["hw"]
        if "hw" not in self.unseen and column.cells()[person] not in (None, "EX"):
            note(f"Someone types 33.33 for {person}.")
            column.set(USERS[person], "33.33")
            self.unseen.add("hw")

    def look_at_canvas(self):
        for id in sorted(self.unseen):
            self.run("lms", "check", id, self.columns[id].download())
        self.unseen.clear()
