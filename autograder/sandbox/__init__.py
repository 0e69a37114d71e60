"""Runs student code, confined."""
