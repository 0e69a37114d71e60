"""Public rules for questions that have more than one right result."""
