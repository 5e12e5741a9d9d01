"""Every route."""

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import include, path
from django.views import defaults
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerView

from versus.core.api.conventions import error_response
from versus.core.api.middleware import is_for_programs
from versus.web import monitoring

urlpatterns = [
    path("", include("questions.urls")),  # First, since players make most requests.
    path("", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/", admin.site.urls),
    path("i18n/", include("django.conf.urls.i18n")),
    path("api/schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("api/docs", SpectacularSwaggerView.as_view(url_name="schema")),
    path("", include("versus.core.api.urls")),
    path("", include("spiders.urls")),
    path("", include("scheduling.urls")),
    path("healthz", monitoring.healthz),
    path("readyz", monitoring.readyz),
    path("metrics", monitoring.metrics),
]


def handler400(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_for_programs(request):
        return error_response(400, "The request is malformed, or its host is not in VERSUS_ALLOWED_HOSTS.")
    return defaults.bad_request(request, exception)


def handler404(request: HttpRequest, exception: Exception) -> HttpResponse:
    if is_for_programs(request):
        return error_response(404, "There is no such route.")
    return defaults.page_not_found(request, exception)


def handler500(request: HttpRequest) -> HttpResponse:
    if is_for_programs(request):
        return error_response(500, "The server failed; its log has the cause.")
    return defaults.server_error(request)
