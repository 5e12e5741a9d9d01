"""What the two admins share."""

from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from spiders import runs
from versus.core.admin_base import RecordAdmin
from versus.core.redaction import printable


class CrawlAdmin(RecordAdmin):
    class Media:
        css = {"all": ["spiders/spiders.css"]}

    def button(self, name: str, act: Callable[[HttpRequest, Any], HttpResponse | None]) -> URLPattern:
        """The route of an administrator's button on one row. It leads back to the page that had it."""

        @require_POST
        def view(request: HttpRequest, object_id: str) -> HttpResponse:
            if not self.has_operate_permission(request):
                raise PermissionDenied
            row = self.find(request, object_id)
            back = request.POST.get("next", "")
            if not (back.startswith("/") and url_has_allowed_host_and_scheme(back, None)):
                back = reverse(f"admin:spiders_{self.opts.model_name}_change", args=[row.pk])
            return act(request, row) or HttpResponseRedirect(back)

        url_name = f"spiders_{self.opts.model_name}_{name}"
        return path(f"<str:object_id>/{name}/", self.admin_site.admin_view(view), name=url_name)

    def find(self, request: HttpRequest, object_id: str) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        runs.expire()
        row = self.get_object(request, printable(object_id))
        if row is None:
            raise Http404
        return row

    def render(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        context |= {"opts": self.opts, "may_operate": self.has_operate_permission(request)}
        return TemplateResponse(
            request, f"spiders/{template}", self.admin_site.each_context(request) | context
        )
