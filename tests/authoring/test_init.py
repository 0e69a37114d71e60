import pytest

from autograder.authoring.scaffold import start_course
from autograder.course.layout import load_course


@pytest.mark.parametrize(
    ("setting", "zone"),
    [
        ("Asia/Tokyo", "Asia/Tokyo"),
        (":/usr/share/zoneinfo/Asia/Tokyo", "Asia/Tokyo"),
        ("X+3", "UTC"),
    ],
)
def test_a_new_course_keeps_the_instructors_time(tmp_path, monkeypatch, setting, zone):
    monkeypatch.setenv("TZ", setting)
    start_course(tmp_path, blank=True)
    assert load_course(tmp_path).settings.time_zone == zone
