"""An answer that draws too many random numbers does not cost the next one its points."""

import pytest

CHECKS = """
def test_first(student, reference): assert_matches(student.first, reference.first)
def test_second(student, reference): assert_matches(student.second, reference.second)
"""


@pytest.mark.parametrize(
    ("given", "draw"),
    [
        ("import numpy as np\nnp.random.seed(3)", "np.random.normal(size={})"),
        ("import random\nrandom.seed(3)", "[random.random() for _ in range({})]"),
        (
            "import numpy as np\nnp.random.seed(3)\ndef roll(n): return np.random.rand(n)",
            "roll({})",
        ),
    ],
)
def test_a_shared_seed_charges_a_fault_once(small, given, draw):
    def answers(**sizes):
        return {name: f"{name} = {draw.format(size)}" for name, size in sizes.items()}

    assignment = small(answers(first=3, second=2), CHECKS, given)
    assert assignment.lost(**answers(first=4)) == {"first"}
    assert assignment.lost(first="") == {"first"}
    assert assignment.lost(**answers(first=4, second=3)) == {"first", "second"}
