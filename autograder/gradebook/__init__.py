"""The record of attempts, results and marks."""
