"""Attempts, with their logs and the pages that they saw."""

import base64

from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from scheduling.admin.base import SchedulerAdmin, badge
from scheduling.models import JobRun, Snapshot
from versus.core.reasons import translate

_READINGS_SHOWN = 20


@admin.register(JobRun)
class JobRunAdmin(SchedulerAdmin):
    list_display = ["started_at", "job", "window", "result", "short_reason", "model_used"]
    list_filter = ["status", "outcome"]
    search_fields = ["job__name"]
    show_full_result_count = False
    fields = readonly_fields = [
        *("job", "window", "result", "whole_reason", "requested_by", "started_at", "visited_at"),
        *("finished_at", "worker", "model_used", "reading_link", "page_link", "log_text"),
    ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[JobRun]:
        return super().get_queryset(request).select_related("job", "occurrence").defer("log")

    def get_urls(self) -> list[URLPattern]:
        return [self.route("snapshot", self._snapshot, "GET"), *super().get_urls()]

    @admin.display(description=_("window"))
    def window(self, run: JobRun) -> str:
        return str(run.occurrence or (_("On request") if run.requested_by else "-"))

    @admin.display(description=_("outcome"))
    def result(self, run: JobRun) -> str:
        return badge(run.outcome or run.status, run.get_outcome_display() or run.get_status_display())

    @admin.display(description=_("reason"))
    def short_reason(self, run: JobRun) -> str:
        return Truncator(translate(run.reason)).chars(90)

    @admin.display(description=_("reason"))
    def whole_reason(self, run: JobRun) -> str:
        return translate(run.reason) or "-"

    @admin.display(description=_("model"))
    def model_used(self, run: JobRun) -> str:
        warning = badge("held", _("fallback model")) if run.fell_back else ""
        return format_html("{} {}", run.model or "-", warning)

    @admin.display(description=_("reading"))
    def reading_link(self, run: JobRun) -> str:
        shown = run.readings.select_related("job", "target").defer("result_json")[:_READINGS_SHOWN]
        links = ((reverse("admin:scheduling_reading_change", args=[r.pk]), r, r.target) for r in shown)
        return format_html_join(", ", '<a class="job-link" href="{}">{} {}</a>', links) or "-"

    @admin.display(description=_("saved page"))
    def page_link(self, run: JobRun) -> str:
        if run.snapshot is None:
            return "-"
        if run.snapshot.picture and not run.readings.exists():
            picture = base64.b64encode(run.snapshot.picture).decode()
            label = _("The browser's window when the step failed")
            return format_html(
                '<img class="job-picture" alt="{}" src="data:image/png;base64,{}">', label, picture
            )
        address = reverse("admin:scheduling_jobrun_snapshot", args=[run.pk])
        return format_html('<a class="job-link" href="{}">{}</a>', address, _("Download as text"))

    @admin.display(description=_("log"))
    def log_text(self, run: JobRun) -> str:
        return format_html('<pre class="job-log">{}</pre>', run.log) if run.log else "-"

    def _snapshot(self, request: HttpRequest, run: JobRun) -> HttpResponse:
        return download(run.snapshot)


def download(snapshot: Snapshot | None) -> HttpResponse:
    """A stranger's page must never run under the admin's origin, so it leaves as a text file."""
    if snapshot is None:
        raise Http404
    headers = {
        "Content-Disposition": f'attachment; filename="page-{snapshot.pk}.html.txt"',
        "Content-Security-Policy": "sandbox; default-src 'none'",
        "X-Content-Type-Options": "nosniff",
    }
    return HttpResponse(snapshot.page().html, content_type="text/plain; charset=utf-8", headers=headers)
