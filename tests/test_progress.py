from pathlib import Path

from bakeoff.cli.progress import share_done, time_left
from bakeoff.runner.opening import make_plan
from tests.helpers import small_study, write_study


def test_cheap_steps_before_the_first_fit_are_no_progress(here, frame):
    plan = make_plan([Path(write_study(small_study(frame))).absolute()])
    planned = [(step, 1000 if step.rule == "tune" else 0.1) for step in plan.waiting()]
    fits = [(step, seconds) for step, seconds in planned if step.place.model]
    assert share_done(fits, planned) < 0.001
    assert share_done([], planned) == 1
    assert share_done([], []) == 0


def test_the_time_left_counts_down_and_never_climbs():
    assert [time_left(180, since) for since in (0, 120, 1200)] == [
        ", about 0:03:00 left",
        ", about 0:01:00 left",
        ", the last of which ended 0:20:00 ago",
    ]
