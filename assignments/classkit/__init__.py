"""Checks, figures and data for the assignments."""
