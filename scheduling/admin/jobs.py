"""The list of jobs, and a job's page: its week, its charts and its attempts."""

from datetime import date, timedelta
from typing import Any

from django.contrib import admin, messages
from django.contrib.humanize.templatetags.humanize import naturaltime
from django.db.models import Case, Q, QuerySet, When
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import URLPattern
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from rest_framework.exceptions import ValidationError
from unfold.views import ChangeList

from scheduling import history, operations
from scheduling.admin.base import SchedulerAdmin, badge
from scheduling.admin.editor import Editor
from scheduling.api import readings
from scheduling.config import edit, remote
from scheduling.display import charts, overview
from scheduling.display.tables import table_of
from scheduling.models import Job, JobState, Reading, ScheduleState
from scheduling.rules import windows
from scheduling.rules.values import flatten
from scheduling.run import messages as job_messages
from scheduling.run import status
from versus.core import webhooks
from versus.core.config import config
from versus.core.models import Alert
from versus.core.processes.dispatch import wake
from versus.core.reasons import translate
from versus.core.redaction import redact, redact_url

#: The most readings in a chart, and the most characters of their data together.
_CHARTED_READINGS, _CHARTED_CHARACTERS = 400, 2_000_000
_PERIODS = {1: _("Day"), 7: _("Week"), 30: _("Month"), 365: _("Year")}
_RUNS_SHOWN = 10
_URLS_SHOWN = 200


class _Summarised(ChangeList):
    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        for summary in overview.summaries(list(self.result_list), timezone.now()):
            summary.job.summary = summary  # type: ignore[attr-defined]


@admin.register(Job)
class JobAdmin(SchedulerAdmin):
    list_display = ["name", "state_badge", "values", "trend", "last_read", "last_days", "next_window"]
    list_filter = ["state", "active"]
    search_fields = ["name"]
    list_per_page = 50
    list_before_template = "scheduling/before_jobs.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return super().get_queryset(request).select_related("latest").defer("latest__result_json")

    def get_ordering(self, request: HttpRequest) -> list[Any]:
        """Trouble first, as `health.state_at` sees it."""
        stale = Q(state=JobState.OK, stale_after__lte=ScheduleState.present())
        ranks = [When(state=state, then=rank) for rank, state in enumerate(JobState.values)]
        return [
            "-active",
            Case(When(stale, then=JobState.values.index(JobState.STALE)), *ranks).asc(),
            "name",
        ]

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> type[ChangeList]:
        return _Summarised

    def get_urls(self) -> list[URLPattern]:
        extra = [self.route("run", self._run_now, "POST"), self.route("csv", self._csv, "GET")]
        extra += [self.route("act", self._act, "POST"), *Editor(self).urls()]
        return [*extra, *super().get_urls()]

    @admin.display(description=_("state"))
    def state_badge(self, job: Any) -> str:
        return (
            badge(job.summary.state, job.summary.state_label)
            if job.active
            else badge("removed", _("Removed"))
        )

    @admin.display(description=_("values"))
    def values(self, job: Job) -> str:
        shown = overview.values_of(job.latest, bool(job.spec.urls)) if job.latest else []
        return render_to_string("scheduling/values.html", {"values": shown})

    @admin.display(description=_("trend"))
    def trend(self, job: Job) -> str | None:
        chart = overview.sparkline(job)
        return render_to_string("scheduling/sparkline.html", {"chart": chart}) if chart else None

    @admin.display(description=_("read"), ordering="latest__read_at")
    def last_read(self, job: Job) -> str | None:
        return naturaltime(job.latest.read_at) if job.latest else None

    @admin.display(description=_("last windows"))
    def last_days(self, job: Any) -> str:
        return render_to_string("scheduling/strip.html", {"cells": job.summary.recent})

    @admin.display(description=_("next window"))
    def next_window(self, job: Any) -> str | None:
        return naturaltime(slot.opens_at) if (slot := job.summary.next_window) else None

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        job, now = self.row(request, object_id), timezone.now()
        today = windows.local_day(job.spec, now)
        monday = _monday(request.GET.get("week", ""), today)
        days = [monday + timedelta(days=offset) for offset in range(7)]
        targets = sorted(status.targets_of(job), key=lambda target: JobState.values.index(target.state))
        # The chart and the dates are of one URL: the only one, or the one asked for.
        target = next((t for t in targets if t.name == request.GET.get("url", "")), None)
        period = next((days for days in _PERIODS if str(days) == request.GET.get("days")), 30)
        published, count, latest = list[Reading](), 0, target.latest if target else None
        if target and latest:
            most = max(2, min(_CHARTED_READINGS, _CHARTED_CHARACTERS // len(latest.data_json)))
            published, count = history.sample(target, latest.read_at - timedelta(days=period), most)
        grid, webhook = overview.week_grid(job, days, now), job.spec.webhook
        by_day = [
            (day, [cells[at] for _name, _hours, cells in grid if cells[at]]) for at, day in enumerate(days)
        ]
        context = {
            "job": job,
            "summary": overview.summaries([job], now)[0],
            "target": target,
            "targets": targets[:_URLS_SHOWN] if job.spec.urls else [],
            "url": redact_url(job.spec.addresses.get(target.name, "")) if target else "",
            "zone": str(windows.zone_of(job.spec)),
            "today": today,
            "days": days,
            "grid": grid,
            "by_day": by_day if len(grid) > overview.MOST_GRID_ROWS else [],
            "periods": _PERIODS,
            "period": period,
            "sampled": (len(published), count) if len(published) < count else None,
            "lists": [
                (name, table_of(value))
                for name, value in (flatten(latest.data) if latest else {}).items()
                if isinstance(value, list)
            ],
            "outbox": Alert.objects.filter(subject=job.subject).defer("body")[:_RUNS_SHOWN],
            "webhook": webhook and remote.receiver(webhook),
            "secret": webhook and webhooks.secret_for(webhook),
            "earlier": monday - timedelta(days=7),
            "later": monday + timedelta(days=7),
            "charts": charts.charts((r.read_at, r.data) for r in published),
            "runs": job.runs.select_related("occurrence").defer("log")[:_RUNS_SHOWN],
            "running": job.runs.active().exists(),
        }
        return self.page(request, "scheduling/job.html", job, context)

    def _run_now(self, request: HttpRequest, job: Job) -> HttpResponse:
        try:
            operations.run_now(job, request.user.get_username(), timezone.now())
        except operations.Refused as refusal:
            messages.error(request, translate(refusal))
        else:
            wake("scheduling.run")
            messages.success(request, _("The run is queued."))
        return redirect("admin:scheduling_job_change", job.pk)

    def _csv(self, request: HttpRequest, job: Job) -> HttpResponse:
        try:
            return readings.csv_download(job, None, {"rows": request.GET.get("rows", "")})
        except ValidationError:
            raise Http404 from None

    def _act(self, request: HttpRequest, job: Job) -> HttpResponse:
        asked = request.POST.keys()
        try:
            if "remove" in asked:
                edit.remove(job.name)
                messages.success(request, _("The job is removed from the schedule."))
            elif asked & {"pause", "resume"}:
                edit.pause(job.name, "pause" in asked)
            elif "test_notice" in asked and not config().alert_urls:
                messages.error(
                    request, _("Until VERSUS_ALERT_URLS is set, notices are only shown here in the admin.")
                )
            elif asked & {"test_notice", "test_webhook"}:
                if "test_notice" in asked:
                    job_messages.test_notice(job, request.user.get_username())
                else:
                    job_messages.test_webhook(job, timezone.now())
                wake("core.deliver")
                messages.success(request, _("The test is on its way. See how it went under Messages."))
        except operations.Refused as refusal:
            messages.error(request, translate(redact(str(refusal))))
        return redirect("admin:scheduling_job_change", job.pk)


def _monday(asked: str, today: date) -> date:
    try:
        day = date.fromisoformat(asked)
    except ValueError:
        day = today
    day = day if 1970 < day.year < 9000 else today
    return day - timedelta(days=day.weekday())
