"""The files that an LMS gives out and takes back."""
