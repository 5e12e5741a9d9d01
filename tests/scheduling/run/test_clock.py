"""A clock that is set forward or back."""

from datetime import date

import pytest

from scheduling import history, operations
from scheduling.run import inline, ticks
from scheduling.run.subprocesses import Visit
from tests.scheduling.world import BLOCK, DOWN, at, showing


def test_a_leap_forward_and_back_skips_no_real_day(world):
    world.site = [showing(usd=str(rate)) for rate in range(100, 110)]
    world.tick("10:00", "2026-10-08T10:00", "10:05")
    assert (world.states(), world.status()["state"]) == ({"06 AM": "done", "08 AM": "done"}, "ok")
    assert "schedule:rates:2026-10-08:AM" not in world.markers()
    assert "set back" in world.alerts()
    real = ["13:00", "2026-10-07T09:00", "2026-10-07T13:00", "2026-10-08T09:00"]
    world.tick(*real[:3], "2026-10-08T08:00")
    assert world.file() == {"usd": 104}
    assert history.in_force(world.job().targets.get(), date(2026, 10, 8)).data == {"usd": 104}
    world.tick(real[3], "2026-10-08T09:01")
    assert (world.visits[2:], set(world.states().values())) == ([at(time) for time in real], {"done"})


def test_a_back_off_that_was_set_ahead_of_the_clock_comes_back_with_it(world):
    world.site = [BLOCK, showing(usd="1")]
    world.tick("2027-10-06T10:00", "10:00", "10:30")
    assert len(world.visits) == 1
    world.tick("11:30")
    assert world.file() == {"usd": 1}


@pytest.mark.parametrize(
    ("visit", "too_soon", "in_time"),
    [
        (DOWN, "09:05", "09:10"),
        (BLOCK, "09:30", "10:30"),
        (Visit(problem="Too many requests.", retry_after=1200), "09:15", "09:25"),
    ],
    ids=["a retry", "a block page", "Retry-After"],
)
def test_a_wait_keeps_its_length_when_no_tick_saw_the_clock_ahead(world, visit, too_soon, in_time):
    world.site = [visit, showing(usd="1")]
    (run,) = ticks.tick(at("09:00")).queued
    inline.finish(run, lambda: at("11:00"), world)
    world.tick("09:01", too_soon)
    assert len(world.visits) == 1
    world.tick(in_time)
    assert world.file() == {"usd": 1}


def test_a_run_that_was_asked_for_while_the_clock_was_ahead_skips_no_real_day(world):
    world.site = [showing(usd="100"), showing(usd="101")]
    world.tick("08:00")
    ahead = at("2026-10-07T10:00")
    inline.finish(operations.run_now(world.job(), "ana", ahead), lambda: ahead, world)
    assert world.states() == {"07 AM": "done"}
    world.tick("08:01", "2026-10-07T09:00")
    assert world.file() == {"usd": 101}


def test_a_retry_that_was_due_stays_due(world):
    world.site = [DOWN, showing(usd="1")]
    world.tick("12:00")
    ticks.tick(at("12:30"))  # It queues the retry, which no worker has yet taken.
    world.tick("10:00")
    assert world.file() == {"usd": 1}


def test_a_clock_that_is_wrongly_set_back_loses_no_history(world):
    world.tick("10:00", "13:00", "2001-01-06T10:00", "20:00")
    assert [row.state for row in world.job().occurrences.filter(day=date(2026, 10, 6))] == ["done", "done"]
    assert [reading.in_force_on for reading in history.published(world.job())] == [date(2026, 10, 6)] * 2
