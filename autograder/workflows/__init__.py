"""Whole jobs, which the command line and the server both call."""
