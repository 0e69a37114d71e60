"""A course's files: its settings, sources and handouts."""
