title: My course
seed: 0  # Chooses the hidden inputs. Keep it from students.
time_zone: UTC  # Of every deadline. Use a name such as Europe/Berlin.

# An assignment may have its own `limits`, and its own `banned`.
limits:
  cpu_seconds: 2    # for one call of an answer, or one top-level statement
  wall_seconds: 10  # the same, for time spent waiting
  memory_mb: 400
  scratch_mb: 16

# There are no deadlines and no penalty until you set them. See docs/policy.md.

# One line for each, such as:
#   week_1: {title: Lists, questions: {total: 4, largest: 6}}
assignments:
