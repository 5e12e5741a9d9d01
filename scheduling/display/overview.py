"""What the admin shows of a job at a glance."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from django.utils.translation import pgettext_lazy

from scheduling import health
from scheduling.display import calendar, charts
from scheduling.display.tables import short
from scheduling.models import Job, JobState, Occurrence, Reading, ScheduleState
from scheduling.rules import windows
from scheduling.rules.values import flatten, is_number

WINDOW_STATES = {
    **dict(Occurrence.State.choices),
    calendar.COMING: pgettext_lazy("window", "Coming"),
    calendar.UNWATCHED: pgettext_lazy("window", "Not watched"),
}
_VALUES_SHOWN, _CELLS_SHOWN, _SPARKED = 4, 14, 30
#: With more windows in a day, the week is shown as a strip for each day.
MOST_GRID_ROWS = 8


@dataclass(frozen=True)
class Summary:
    job: Job
    state: str
    #: Its windows in the last seven days.
    recent: list[calendar.Cell]
    next_window: windows.Slot | None
    #: The id of its latest held reading.
    held: int | None

    @property
    def state_label(self) -> str:
        return str(JobState(self.state).label)


def summaries(jobs: list[Job], now: datetime) -> list[Summary]:
    """For one page of jobs, which should come with their latest readings."""
    present = ScheduleState.present()
    # A day more, since the jobs' own days may be ahead of UTC.
    sparse = [job for job in jobs if not (job.spec.every or job.spec.cron)]
    recent = calendar.cells(sparse, [now.date() - timedelta(days=back) for back in range(6, -2, -1)], now)
    recent |= {job.pk: calendar.last_recorded(job, _CELLS_SHOWN) for job in jobs if job.pk not in recent}
    waiting = Reading.objects.filter(job__in=jobs, state=Reading.State.HELD).order_by("id")
    held = dict(waiting.values_list("job_id", "id"))
    return [
        Summary(
            job,
            health.state_at(job.state, job.stale_after, present),
            [cell for cell in recent[job.pk] if cell.day <= windows.local_day(job.spec, now)][-_CELLS_SHOWN:],
            windows.next_to_open(job.spec, now) if job.watched else None,
            held.get(job.pk),
        )
        for job in jobs
    ]


def values_of(reading: Reading, with_url: bool = False) -> list[tuple[str, str]]:
    """The first few fields, as text. `with_url` says which of a job's several URLs they are of."""
    fields = list(flatten(reading.data).items())[:_VALUES_SHOWN]
    prefix = f"{reading.target.name}." if with_url and reading.target.name else ""
    return [(prefix + name, short(value)) for name, value in fields]


def sparkline(job: Job) -> charts.Chart | None:
    """Its first number over its last readings."""
    if job.latest is None or not any(map(is_number, flatten(job.latest.data).values())):
        return None
    published = Reading.objects.filter(target=job.latest.target_id, state=Reading.State.PUBLISHED)
    name = next(name for name, value in flatten(job.latest.data).items() if is_number(value))
    last = published.only("read_at", "data_json")[:_SPARKED]
    found = charts.charts((reading.read_at, {name: flatten(reading.data).get(name)}) for reading in last)
    return found[0] if found and len(found[0].points) > 1 else None


def week_grid(job: Job, days: list[date], now: datetime) -> list[tuple[str, str, list[calendar.Cell | None]]]:
    """A row for each window: its name, its hours, and a cell for each day on which it exists."""
    cells = {(cell.window, cell.day): cell for cell in calendar.cells([job], days, now)[job.pk]}
    hours = {window.name: f"{window.start:%H:%M}\u2013{window.end:%H:%M}" for window in job.spec.windows}
    names = list(dict.fromkeys([*hours, *(name for name, _ in cells)]))
    if job.spec.every or job.spec.cron:  # Its occurrences are named by their times.
        names = sorted({name for name, _ in cells})
    return [(name, hours.get(name, ""), [cells.get((name, day)) for day in days]) for name in names]
