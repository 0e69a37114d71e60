"""What one Canvas assignment holds for each student, and the gradebook's record of that."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from msgspec.structs import replace
from sqlalchemy import Connection

from autograder.gradebook.grades import Grade
from autograder.gradebook.lms_log import (
    EXCUSED,
    NOTHING,
    LmsCell,
    LmsEntry,
    cell_for,
    cell_of,
    histories,
    is_worth_logging,
    person_id_of,
)
from autograder.gradebook.sending import Parts, SendVerdict
from autograder.gradebook.student_records import StudentRecord
from autograder.integrations.canvas.records import CanvasSubmission
from autograder.integrations.lms_files.columns import column_id
from autograder.integrations.lms_files.comments import SIGNATURE

OUR_COMMENT = re.compile(rf"{SIGNATURE}(\d+(?:\.\d+)?) points.*\[(\w+)\]")


def cell_in(remote: CanvasSubmission) -> LmsCell:
    # Canvas adds its late deduction back on, which leaves rounding noise.
    points = remote.entered_score and round(remote.entered_score, 2)
    return EXCUSED if remote.excused else cell_of(points)


class RemoteGrades:
    def __init__(
        self,
        db: Connection,
        assignment: str,
        address: str,
        remote: Mapping[int, CanvasSubmission],
        out_of: float | None,
        parts: Parts,
    ) -> None:
        self._remote = remote
        self._blank = LmsEntry(
            assignment=assignment,
            route="canvas_api",
            place=address,
            lms_user="",
            person_id=None,
            cell=NOTHING,
            out_of=out_of,
            parts=parts,
        )
        told, here = histories(db, assignment, "canvas"), column_id(address)
        # By user. A file that was exported for the same assignment counts too.
        self.histories = {
            user: [each for each in told[str(user)] if column_id(each.place) == here]
            for user in remote
        }

    def user(self, grade: Grade) -> int | None:
        aliases = grade.record.person.aliases if grade.record.person else set()
        ids = sorted(int(id) for kind, id in aliases if kind == "canvas" and id.isdecimal())
        known = [id for id in ids if id in self._remote]
        # Of a student's two accounts, the one that handed in.
        return max(known, key=lambda id: bool(self._remote[id].submitted_at), default=None)

    def sent(self, user: int, grade: Grade, cell: LmsCell) -> LmsEntry:
        who = {"lms_user": str(user), "person_id": person_id_of(grade), "student": grade.student}
        return replace(self._blank, **who, cell=cell, told_at=datetime.now(UTC))

    def last_comment(self, remote: CanvasSubmission) -> tuple[float | None, str]:
        """Its points and its code. Any TA's push counts, but nothing that a student writes."""
        for comment in sorted(remote.submission_comments, key=lambda comment: -comment.id):
            found = OUR_COMMENT.fullmatch(comment.comment or "")
            if found and comment.author_id not in self._remote:
                return float(found[1]), found[2]
        return None, ""

    def news(
        self, grades: list[Grade], today: Mapping[StudentRecord, SendVerdict]
    ) -> Iterator[LmsEntry]:
        """What Canvas holds that is not on record."""
        by_user = {self.user(grade): grade for grade in grades}
        for user, remote in self._remote.items():
            grade, history, cell = by_user.get(user), self.histories[user], cell_in(remote)
            if grade:
                seen = self.sent(user, grade, cell)
                if history and seen.parts == "all":
                    seen = replace(seen, parts=history[-1].parts)
            elif history:
                seen = replace(history[-1], cell=cell, accepted="", accepted_by="")
            else:
                continue
            is_commented = cell.points is not None and cell.points == self.last_comment(remote)[0]
            seen = replace(seen, how="sent" if is_commented else "seen")
            wanted = cell_for(today[grade.record]) if grade else NOTHING
            if is_worth_logging(seen, history, cell.matches(wanted)):
                history.append(seen)
                yield seen
