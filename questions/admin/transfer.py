"""Import and export from the admin. Both stream, so a large file neither times out nor goes unreported."""

import json
from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponseBase, JsonResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from questions import exporting, importing
from questions.admin.forms import ImportForm
from questions.admin.review import chosen
from questions.admin.wording import explain
from questions.conf import conf
from questions.models import Question

_CONTENT_TYPES = {"csv": "text/csv", "jsonl": "application/jsonl"}


def import_file(request: HttpRequest) -> HttpResponseBase:
    """The form; and for a file, a JSON line of progress after each batch."""
    if request.method != "POST":
        context = {"title": _("Import and export"), "form": ImportForm(), "limit": conf().import_max_mb}
        return render(request, "questions/transfer.html", admin.site.each_context(request) | context)
    form = ImportForm(request.POST, request.FILES)
    if not form.is_valid():
        return JsonResponse({"error": next(iter(form.errors.values()))[0]}, status=400)
    try:
        work = importing.Import(form.cleaned_data["file"], decimal=form.cleaned_data["decimal"])
    except importing.UnreadableFile as fault:
        return JsonResponse({"error": str(fault)}, status=400)
    return StreamingHttpResponse(
        _progress(work, translation.get_language()),
        content_type=_CONTENT_TYPES["jsonl"],
        headers={"X-Accel-Buffering": "no"},
    )


def export_file(request: HttpRequest) -> HttpResponseBase:
    if (format := request.GET.get("format", "csv")) not in _CONTENT_TYPES:
        raise Http404
    return download(chosen(request).questions(), format)


def download(questions: QuerySet[Question], format: str) -> StreamingHttpResponse:
    name = f"questions-{timezone.localdate()}.{format}"
    return StreamingHttpResponse(
        (part for part, _count in exporting.export(questions, format)),
        content_type=f"{_CONTENT_TYPES[format]}; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


def _progress(work: importing.Import, language: str | None) -> Iterator[str]:
    for refusals in work.batches():
        with translation.override(language):
            listed = [[row, explain(reason, message), sample] for row, reason, message, sample in refusals]
        yield _line({**work.summary(), "progress": work.progress, "refusals": listed})
    yield _line({**work.summary(), "progress": 1, "refusals": [], "done": True})


def _line(event: dict[str, Any]) -> str:
    return json.dumps(event) + "\n"
