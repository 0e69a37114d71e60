"""One student's variant of a quiz, as it is stored. It holds the keys."""

import msgspec

from autograder.course.quiz.questions import Choice, Formula, Number, Vector


class Paper(msgspec.Struct, frozen=True):
    questions: dict[str, Number | Vector | Formula | Choice]

    def as_bytes(self) -> bytes:
        return msgspec.json.encode(self)
