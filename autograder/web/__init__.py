"""The server: pages for students and staff, and the LMS's way in."""
