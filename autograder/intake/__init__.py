"""Files, folders and LMS archives become submissions."""
