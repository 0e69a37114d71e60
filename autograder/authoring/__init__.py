"""Tools for instructors: build handouts, prove the checks, start a course or an assignment."""
