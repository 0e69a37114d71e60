"""The same course in nbgrader, otter and Gradescope. Each hands the grading to the engine."""
