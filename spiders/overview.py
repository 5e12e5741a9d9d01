"""What the pages show of a spider: a word for its health, and bars for its recent runs."""

from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _

from spiders.models import Spider, SpiderRun
from versus.core.models import RunStatus

RECENT_RUNS = 20

STATES = {
    "never": _("Never run"),
    "queued": _("Queued"),
    "running": _("Running"),
    "succeeded": _("Succeeded"),
    "incomplete": _("Pages missing"),
    "dropped": _("Sharp drop"),
    "failed": _("Failed"),
    "cancelled": _("Cancelled"),
}


def state_of(run: SpiderRun | None) -> str:
    """A key of `STATES`."""
    if run is None:
        return "never"
    return run.warning or RunStatus(run.status).value.lower()


@dataclass(frozen=True)
class Bar:
    """One run. Each part is a share of the chart's tallest bar, in percent."""

    run: SpiderRun
    parts: list[tuple[str, str]]


@dataclass(frozen=True)
class Overview:
    spider: Spider
    recent: list[SpiderRun]  # The newest first.

    @classmethod
    def of(cls, spider: Spider) -> "Overview":
        return cls(spider, list(spider.runs.defer("log", "faults")[:RECENT_RUNS]))

    @property
    def last(self) -> SpiderRun | None:
        return self.recent[0] if self.recent else None

    @property
    def tallest(self) -> int:
        return max((run.found for run in self.recent), default=0)

    @property
    def bars(self) -> list[Bar]:
        tallest = self.tallest
        return [Bar(run, _parts(run, tallest)) for run in reversed(self.recent)]


def _parts(run: SpiderRun, tallest: int) -> list[tuple[str, str]]:
    counts = {
        "inserted": run.questions_inserted,
        "changed": run.changed,
        "duplicate": run.duplicate,
        "rejected": run.rejected,
    }
    # As text, or a Spanish page would put a decimal comma in its CSS.
    return [(kind, f"{100 * count / tallest:.1f}") for kind, count in counts.items() if count]
