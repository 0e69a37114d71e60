"""What a person can do about a cell of an LMS that differs from today's grade."""

import shlex

from autograder.gradebook.lms_log import LmsEntry, is_changed_by_hand, is_clearable, lms_of
from autograder.gradebook.sending import SendVerdict


def lms_name(route: str) -> str:
    return {"lti": "the LMS", "nbgrader": "nbgrader"}.get(route, lms_of(route).title())


def next_step(history: list[LmsEntry], today: SendVerdict) -> str:
    """The same words for all the students of an assignment who are in the same case."""
    told = history[-1]
    lms, accept = lms_name(told.route), f"`autograder lms accept {told.assignment} STUDENT`"
    by_hand = told.lms != "nbgrader" and is_changed_by_hand(told.cell, history)
    if today.state == "ready" or (today.state == "excused" and told.lms == "canvas"):
        send = _send(told, *["--automatic-only"] * today.partial, *["--replace"] * by_hand)
        if by_hand:
            return f"Record the change with `autograder override`, or {send}, or run {accept}."
        if told.id is None and not told.place and told.route not in ("lti", "nbgrader"):
            check = f"`autograder lms check {told.assignment} FILE`"
            return f"If the grades are there already, run {check}. Otherwise {send}."
        return f"{send[0].upper()}{send[1:]}. If {lms} is right as it is, run {accept}."
    if today.state == "excused":
        return f"Excuse them in {lms}, then run {accept}."
    if told.lms == "canvas" and today.state != "dropped" and is_clearable(history):
        undo = f"To take that score back, {_send(told, '--clear')}. To leave it, run {accept}."
    else:
        undo = f"If that score should go, remove it in {lms}. Either way, run {accept}."
    # A hold's own words differ from student to student.
    why = "Deal with the hold, then send it again." if today.state == "held" else today.why
    return undo if today.state in ("missing", "dropped") else f"{why} {undo}"


def _send(told: LmsEntry, *options: str) -> str:
    name, place = told.assignment, told.place
    if told.route == "lti":
        return "keep `autograder serve` running, and see its Undelivered page"
    if told.route == "nbgrader":
        return _run("export", "nbgrader-grades", name, "--to", place or "DIR")
    if told.route == "canvas_api":
        return _run("canvas", "push", name, place or "URL", *options)
    column = ["--column", place] if place and told.route != "moodle" else []
    export = _run("export", told.route, name, "FILE", *column, *options)
    return f"{export} on a new download, and upload the result"


def _run(*words: str) -> str:
    return f"run `autograder {shlex.join(words)}`"
