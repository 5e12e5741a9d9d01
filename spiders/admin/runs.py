"""The list of runs, and each one's record."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.formats import date_format
from django.utils.text import Truncator
from django.utils.timezone import localtime
from django.utils.translation import gettext_lazy as _
from unfold.decorators import display
from unfold.paginator import InfinitePaginator

from spiders import runs
from spiders.admin.base import CrawlAdmin
from spiders.models import SpiderRun
from spiders.templatetags.spider_panels import run_badge


@admin.register(SpiderRun)
class SpiderRunAdmin(CrawlAdmin):
    list_display = (
        *("started", "spider", "state", "found", "questions_inserted", "changed", "errors"),
        "short_reason",
    )
    list_filter = ("spider", "status")
    list_select_related = ("spider",)
    list_per_page = 50
    # Counting every run would make this page slower each day.
    paginator = InfinitePaginator
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[SpiderRun]:
        return super().get_queryset(request).defer("log", "faults")

    def get_urls(self) -> list[URLPattern]:
        return [self.button("cancel", self.cancel), self.button("accept", self.accept), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        runs.expire()
        return super().changelist_view(request, extra_context)

    def change_view(
        self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        run = self.row(request, object_id)
        faults = [
            (reason, count, [sample for sample in run.samples if sample["reason"] == reason])
            for reason, count in sorted(run.reasons.items(), key=lambda entry: -entry[1])
        ]
        return self.page(request, "spiders/run.html", run, {"run": run, "faults": faults})

    def cancel(self, request: HttpRequest, run: SpiderRun) -> None:
        if not runs.cancel(run, by=request.user.get_username()):
            messages.warning(request, _("The run had already ended."))

    def accept(self, request: HttpRequest, run: SpiderRun) -> None:
        runs.accept_drop(run)

    @display(description=_("Started"), ordering="started_at")
    def started(self, run: SpiderRun) -> str:
        return date_format(localtime(run.started_at), "SHORT_DATETIME_FORMAT").replace(" ", "\xa0")

    @display(description=_("status"))
    def state(self, run: SpiderRun) -> str:
        return run_badge(run)

    @display(description=_("reason"))
    def short_reason(self, run: SpiderRun) -> str:
        return Truncator(run.reason).chars(45)
