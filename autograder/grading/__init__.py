"""A submission and the checks become a result."""
