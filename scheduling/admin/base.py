"""What the scheduler's admin pages share."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.views.decorators.http import require_http_methods

from versus.core.admin_base import RecordAdmin
from versus.core.redaction import printable


def badge(state: str, label: object) -> str:
    return format_html('<span class="job-badge job-is-{}">{}</span>', state.lower(), label)


class SchedulerAdmin(RecordAdmin):
    class Media:
        css = {"all": ["scheduling/jobs.css"]}

    def route(self, name: str, view: Callable[[HttpRequest, Any], HttpResponse], method: str) -> URLPattern:
        """A further view of one row. A POST is for administrators alone."""

        @require_http_methods([method])
        def guarded(request: HttpRequest, object_id: str) -> HttpResponse:
            if method == "POST" and not self.has_operate_permission(request):
                raise PermissionDenied
            return view(request, self.row(request, object_id))

        full_name = f"{self.opts.app_label}_{self.opts.model_name}_{name}"
        return path(f"<str:object_id>/{name}/", self.admin_site.admin_view(guarded), name=full_name)

    def row(self, request: HttpRequest, object_id: str) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if (found := self.get_object(request, printable(object_id))) is None:
            raise Http404
        return found

    def page(self, request: HttpRequest, template: str, row: Any, context: dict[str, Any]) -> HttpResponse:
        shared = {
            "opts": self.opts,
            "original": row,
            "title": str(row),
            "may_operate": self.has_operate_permission(request),
        }
        return TemplateResponse(request, template, self.admin_site.each_context(request) | shared | context)
