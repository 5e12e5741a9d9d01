"""The editor: from an address to a job, by pointing at a picture of its page. For administrators."""

import json
import uuid
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods

from extraction.result import Evidence, Result
from extraction.schema import Kind, SchemaError
from scheduling.admin import pages
from scheduling.admin.base import SchedulerAdmin
from scheduling.config import edit
from scheduling.config.spec import JobSpec
from scheduling.display.tables import table_of
from scheduling.models import Draft, Job
from scheduling.operations import Refused
from scheduling.rules import windows
from scheduling.rules.values import flatten, is_number
from scheduling.studio import drafts, forms
from versus.core.config import config
from versus.core.models import RunStatus
from versus.core.reasons import translate
from versus.core.redaction import printable, redact

if TYPE_CHECKING:
    from scheduling.studio.page import SavedPage

_TYPES = {
    Kind.NUMBER: gettext_lazy("number"),
    Kind.INTEGER: gettext_lazy("whole number"),
    Kind.DATE: gettext_lazy("date"),
    Kind.TEXT: gettext_lazy("text"),
    Kind.BOOLEAN: gettext_lazy("yes or no"),
}
_GOES_ON = gettext_lazy(
    "This list goes on (%(sign)s). For all its rows, read more pages under “How to visit it”."
)


class Editor:
    def __init__(self, admin: SchedulerAdmin) -> None:
        self._admin = admin

    def urls(self) -> list[URLPattern]:
        return [
            self._route("new/", "new", self._new, "GET", "POST"),
            self._route("new/<str:key>/", "draft", self._draft, "GET", "POST"),
            self._route("new/<str:key>/save/", "draft_save", self._save, "POST"),
            self._route("new/<str:key>/values/", "draft_values", self._values, "GET", "POST"),
            self._route("new/<str:key>/page/", "draft_page", self._layout, "GET"),
            self._route(
                "new/<str:key>/picture/", "draft_picture", lambda _, d: pages.picture(d.snapshot), "GET"
            ),
            self._admin.route("edit", self._open, "POST"),
        ]

    def _route(self, route: str, name: str, view: Callable[..., HttpResponse], *methods: str) -> URLPattern:
        @require_http_methods(list(methods))
        def guarded(request: HttpRequest, key: str | None = None) -> HttpResponse:
            if not self._admin.has_operate_permission(request):
                raise PermissionDenied
            return view(request, None if key is None else _draft_of(key))

        return path(route, self._admin.admin_site.admin_view(guarded), name=f"scheduling_job_{name}")

    def _new(self, request: HttpRequest, _none: None) -> HttpResponse:
        if request.method == "POST":
            return self._visit(request, None)
        try:
            edit.require_writable()
        except Refused as refusal:
            messages.warning(request, translate(refusal))
        form = forms.PageForm(initial=request.GET.dict())
        form.fields["url"].widget.attrs["autofocus"] = True
        return self._page(request, None, form)

    def _open(self, request: HttpRequest, job: Job) -> HttpResponse:
        try:
            edit.require_writable()
            entry = edit.checked(edit.entry_of(job.name), over_http=False)[0]
            version = "" if "copy" in request.POST else edit.version_of(entry)
            if not version:
                entry, left_out = forms.copied(entry)
                if left_out:
                    message = _("The copy lacks %(keys)s, which only the schedule file can give a job.")
                    messages.warning(request, message % {"keys": ", ".join(left_out)})
            draft = drafts.start(
                entry, entry["extract_prompt"], job.name, version, request.POST.get("url", "")
            )
        except Refused as refusal:
            messages.error(request, translate(redact(str(refusal))))
            return redirect("admin:scheduling_job_change", job.pk)
        return redirect("admin:scheduling_job_draft", draft.pk)

    def _draft(self, request: HttpRequest, draft: Draft) -> HttpResponse:
        return self._visit(request, draft) if request.method == "POST" else self._page(request, draft)

    def _visit(self, request: HttpRequest, old: Draft | None) -> HttpResponse:
        old_or_blank = old or Draft(entry_json="{}")
        entry, name = old_or_blank.entry, old_or_blank.job_name
        # A job that is not saved yet starts again from all that the form says, and takes its name from it.
        form = (
            forms.PageForm.of(entry, old_or_blank.prompt, request.POST)
            if name
            else forms.PageForm(request.POST)
        )
        if form.is_valid():
            entry = form.applied_to(entry if name else {})
            try:
                draft = drafts.start(
                    entry, form.cleaned_data["prompt"], name, old_or_blank.version, old_or_blank.url_name
                )
            except Refused as refusal:
                form.add_error(None, translate(redact(str(refusal))))
            else:
                if old:
                    old.abort(RunStatus.CANCELLED, "Another visit took its place.")
                return redirect("admin:scheduling_job_draft", draft.pk)
        return self._page(request, old, form)

    def _save(self, request: HttpRequest, draft: Draft) -> HttpResponse:
        form = forms.JobForm.of(draft.entry, not draft.version, request.POST)
        if form.is_valid():
            try:
                job = drafts.save(
                    draft, form.applied_to(draft.entry), request.user.get_username(), timezone.now()
                )
            except Refused as refusal:
                form.add_error(None, translate(redact(str(refusal))))
            else:
                messages.success(request, _("The job is saved."))
                return redirect("admin:scheduling_job_change", job.pk)
        return self._page(request, draft, job_form=form)

    def _page(
        self,
        request: HttpRequest,
        draft: Draft | None,
        page_form: forms.PageForm | None = None,
        job_form: forms.JobForm | None = None,
    ) -> HttpResponse:
        job = Job.objects.filter(name=draft.job_name).first() if draft and draft.version else None
        if draft:
            page_form = page_form or forms.PageForm.of(draft.entry, draft.prompt, hide=bool(draft.job_name))
            job_form = job_form or forms.JobForm.of(draft.entry, not draft.version)
        context = {
            "title": str(job) if job else _("New job"),
            "draft": draft,
            "job": job,
            "page_form": page_form,
            "job_form": job_form,
            "types": _TYPES,
            "has_address": bool(config().alert_urls),
        }
        return self._admin.page(request, "scheduling/editor.html", job, context)

    def _layout(self, request: HttpRequest, draft: Draft) -> HttpResponse:
        page, address = _saved_page(draft), reverse("admin:scheduling_job_draft_picture", args=[draft.pk])
        pictured = None if "text" in request.GET else draft.snapshot
        return JsonResponse(pages.layout(page, pictured, address) | {"lists": list(page.lists())})

    def _values(self, request: HttpRequest, draft: Draft) -> HttpResponse:
        """How far the visit has come, and the fields. A POST changes one first."""
        if draft.is_active and Draft.objects.expire():
            draft.refresh_from_db()
        state: dict[str, Any] = {
            "status": draft.status,
            "hasPage": bool(draft.snapshot_id),
            "problem": translate(draft.reason),
        }
        if (result := draft.result) is None or draft.snapshot_id is None:
            return JsonResponse(state)
        page = _saved_page(draft)
        if request.method == "POST":
            result, said = _changed(request, draft, page, result)
            state |= {"problem": ""} | said
        return JsonResponse(state | {"fields": _fields(page, result)})


def _draft_of(key: str) -> Draft:
    try:
        return Draft.objects.get(pk=uuid.UUID(key))
    except (ValueError, Draft.DoesNotExist):
        raise Http404 from None


def _saved_page(draft: Draft) -> "SavedPage":
    from scheduling.studio.page import SavedPage

    if draft.snapshot is None:
        raise Http404
    spec = JobSpec.model_validate(draft.entry)
    return SavedPage(draft.snapshot.page(), spec.locale, windows.local_day(spec, draft.snapshot.taken_at))


def _changed(
    request: HttpRequest, draft: Draft, page: "SavedPage", result: Result
) -> tuple[Result, dict[str, Any]]:
    from extraction.correction import CorrectionError
    from scheduling.studio import fields

    given = {key: printable(str(value)) for key, value in request.POST.items()}
    action, name = given.get("action"), given.get("field", "")
    try:
        result = _acted(given, pages.node_in(request, page), page, result)
    except fields.Ambiguous as doubt:
        return result, {"offers": pages.offered(doubt.offers, page)}
    except (CorrectionError, SchemaError) as error:
        return result, {"problem": translate(error)}
    entry = draft.entry
    if action in ("rename", "remove"):
        new = name.removesuffix(name.rpartition(".")[2]) + given.get("name", "").strip()
        entry = forms.with_field_renamed(entry, name, new if action == "rename" else None)
    # The schema is written anew on saving; until then the old one would refuse rules for new fields.
    if action != "point":
        entry.pop("schema", None)
    Draft.objects.filter(pk=draft.pk).update(
        result_json=result.to_json(), entry_json=json.dumps(entry), taught=True
    )
    return result, {}


def _acted(given: dict[str, str], node: int | None, page: "SavedPage", result: Result) -> Result:
    from scheduling.studio import fields, lists

    action, place, name = given.get("action"), given.get("place", ""), given.get("field", "")
    kind, new_name = (
        Kind(given["type"] if given.get("type") in _TYPES else Kind.TEXT),
        given.get("name", "").strip(),
    )
    if action == "value" and node is not None:
        return fields.add_value(page, result, node, place)
    if action == "list" and node is not None:
        return lists.add_list(page, result, node)
    if action in ("rename", "type", "remove") and (pair := lists.column_named(result, name)):
        column = pair[1]
        changes = {
            "rename": replace(column, path=(*column.path[:-1], new_name)),
            "type": replace(column, kind=kind, limits=()),
        }
        return lists.change_column(page, result, *pair, changes.get(action))
    field = fields.named(result, name)
    if action == "rename":
        return fields.rename(result, field, new_name)
    if action == "remove":
        return fields.remove(result, field)
    if action == "type" and not field.columns:
        return fields.retype(page, result, field, kind, place)
    if action == "column" and field.columns and node is not None:
        return lists.add_column(page, result, field, node)
    return fields.point(page, result, field, node, place)


def _type_of(kind: Kind, value: Any) -> Kind:
    """A prompt may leave the type open, and it is then that of the value."""
    if kind is not Kind.ANY:
        return kind
    return Kind.BOOLEAN if isinstance(value, bool) else Kind.NUMBER if is_number(value) else Kind.TEXT


def _fields(page: "SavedPage", result: Result) -> list[dict[str, Any]]:
    from scheduling.studio.fields import Offer, fields

    shown, described = [], {field.name: field for field in fields(result)}
    for name, value in flatten(result.data).items():
        found, is_list = result.evidence.get(name) or Evidence("", "", "", 0), isinstance(value, list)
        others = (
            Offer(other.value, other.label, other.place) for other in found.alternatives[:4] if other.place
        )
        sign = page.goes_on(page.node_of(found.place, is_list=True)) if is_list and value else ""
        shown.append(
            pages.offered([Offer(value, found.label, found.place)], page)[0]
            | {
                "name": name,
                "kind": "list" if is_list else "number" if is_number(value) else "other",
                "type": _type_of(described[name].kind, value),
                "columns": [{"name": one.name, "type": one.kind} for one in described[name].columns],
                "doubt": _GOES_ON % {"sign": translate(sign)} if sign else translate(found.doubt),
                "others": pages.offered(others, page),
                "table": render_to_string("scheduling/table.html", {"table": table_of(value)})
                if is_list
                else "",
            }
        )
    return shown
