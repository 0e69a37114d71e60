"""Faults that the user can mend. The command line prints them without a traceback."""


class UserError(Exception):
    """Says where, what is wrong and what to do next."""


class CourseError(UserError):
    """A fault in the course's own files."""


class ConfinementError(UserError):
    """Student code cannot be confined on this machine."""
