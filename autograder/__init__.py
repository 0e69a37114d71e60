"""The grading engine. It knows no assignment by name."""
