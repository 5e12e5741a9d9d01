"""Readings, and the page on which a held one is confirmed or corrected."""

from typing import TYPE_CHECKING, Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, reverse
from django.utils.translation import gettext_lazy as _

from scheduling import amending, history, operations
from scheduling.admin import pages
from scheduling.admin.base import SchedulerAdmin, badge
from scheduling.admin.runs import download
from scheduling.display import overview, review
from scheduling.display.tables import short, table_of
from scheduling.models import Reading, ScheduleState
from scheduling.rules import windows
from scheduling.rules.values import flatten
from versus.core.reasons import translate
from versus.core.redaction import printable

if TYPE_CHECKING:
    from scheduling.studio.page import SavedPage


@admin.register(Reading)
class ReadingAdmin(SchedulerAdmin):
    list_display = ["read_at", "source", "state_badge", "values", "in_force_on", "decided_by"]
    list_filter = ["state"]
    search_fields = ["job__name"]
    actions = ["retract"]
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet[Reading]:
        return (
            super()
            .get_queryset(request)
            .select_related("job", "target")
            .defer("result_json", "target__recipe_json")
        )

    def get_urls(self) -> list[URLPattern]:
        extra = [self.route("decide", self._decide, "POST"), self.route("snapshot", self._snapshot, "GET")]
        extra += [
            self.route("page", self._layout, "GET"),
            self.route("picture", lambda request, reading: pages.picture(reading.pictured), "GET"),
            self.route("point", self._point, "POST"),
        ]
        return [*extra, *super().get_urls()]

    @admin.action(description=_("Retract the published ones"), permissions=["operate"])
    def retract(self, request: HttpRequest, queryset: QuerySet[Reading]) -> None:
        # The oldest first, so that the file never goes back to another of them.
        chosen = list(queryset.filter(state=Reading.State.PUBLISHED).order_by("id"))
        try:
            for reading in chosen:
                amending.retract(reading, request.user.get_username(), ScheduleState.present())
        except operations.Refused as refusal:
            messages.error(request, translate(refusal))
        else:
            messages.success(request, _("Readings retracted: %(count)d.") % {"count": len(chosen)})

    @admin.display(description=_("job"), ordering="job__name")
    def source(self, reading: Reading) -> str:
        return " · ".join(filter(None, (reading.job.name, reading.target.name)))

    @admin.display(description=_("state"), ordering="state")
    def state_badge(self, reading: Reading) -> str:
        return badge(reading.state, reading.get_state_display())

    @admin.display(description=_("values"))
    def values(self, reading: Reading) -> str:
        return render_to_string("scheduling/values.html", {"values": overview.values_of(reading)})

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        reading = self.row(request, object_id)
        undecided, may_act = reading.state in Reading.UNDECIDED, self.has_operate_permission(request)
        earlier = history.visits(reading.target).filter(pk__lt=reading.pk)
        compared = reading.target.latest if undecided else earlier.first()
        before, values = flatten(compared.data) if compared else {}, flatten(reading.data)
        with_page = earlier.exclude(snapshot=None)
        held = Reading.objects.filter(state=Reading.State.HELD)
        context = {
            "reading": reading,
            "zone": str(windows.zone_of(reading.job.spec)),
            "fields": [
                (
                    field,
                    short(before.get(field.name)) if undecided and not field.is_list else "",
                    table_of(values[field.name], before.get(field.name)) if field.is_list else None,
                )
                for field in review.fields_of(reading)
            ],
            "date": review.date_of(reading),
            "undecided": undecided,
            "deciding": undecided and may_act,
            "amending": may_act and reading.state == Reading.State.PUBLISHED,
            "choosing": may_act and (undecided or reading.state == Reading.State.PUBLISHED),
            "then": (with_page.exclude(pictured=None).first() or with_page.first()) if undecided else None,
            "waiting": held.count() if undecided else 0,
            "following": _next_held(reading) if undecided else None,
            "amendments": reading.amendments.all(),
        }
        return self.page(request, "scheduling/reading.html", reading, context)

    def _layout(self, request: HttpRequest, reading: Reading) -> HttpResponse:
        """With the nodes of each field's value and other candidates."""
        page, values = _saved_page(reading), flatten(reading.data)
        nodes = {
            name: [
                page.node_of(place, isinstance(values.get(name), list))
                for place in (found.place, *(other.place for other in found.alternatives))
            ]
            for name, found in reading.result.evidence.items()
        }
        address = reverse("admin:scheduling_reading_picture", args=[reading.pk])
        return JsonResponse(pages.layout(page, reading.pictured, address) | {"nodes": nodes})

    def _point(self, request: HttpRequest, reading: Reading) -> HttpResponse:
        """What a click on the page would give a field. Nothing is changed."""
        from extraction.correction import CorrectionError
        from scheduling.studio import fields

        page, name = _saved_page(reading), request.POST.get("field", "")
        try:
            found = fields.point(
                page, reading.result, fields.named(reading.result, name), pages.node_in(request, page)
            )
        except fields.Ambiguous as doubt:
            return JsonResponse({"offers": pages.offered(doubt.offers, page)})
        except CorrectionError as error:
            return JsonResponse({"problem": translate(error)})
        offer = fields.Offer(
            flatten(found.data)[name], found.evidence[name].label, found.evidence[name].place
        )
        return JsonResponse({"offers": pages.offered([offer], page)})

    def _snapshot(self, request: HttpRequest, reading: Reading) -> HttpResponse:
        return download(reading.snapshot)

    def _decide(self, request: HttpRequest, reading: Reading) -> HttpResponse:
        by, now, form = request.user.get_username(), ScheduleState.present(), request.POST
        try:
            in_force = review.date_choice(reading, *_answer(form, "date", _("the date")))
            if "discard" in form:
                operations.discard(reading, by, now)
                messages.success(request, _("The reading is discarded. The last good file stays."))
            elif "retract" in form:
                amending.retract(reading, by, now)
                messages.success(request, _("The reading is retracted."))
            elif "correct" in form:
                amending.correct(
                    reading, review.choices(reading, *_answers(reading, form)), by, now, in_force
                )
                messages.success(request, _("The reading is corrected."))
            else:
                operations.confirm(
                    reading, review.choices(reading, *_answers(reading, form)), by, now, in_force
                )
                messages.success(request, _("The reading is published, and the job has learned from it."))
                if advice := operations.siblings_waiting(reading):
                    messages.info(request, advice)
        except operations.Refused as refusal:
            if refusal.places:
                return self._ask_where(request, reading, refusal)
            messages.error(request, translate(refusal))
            return redirect("admin:scheduling_reading_change", reading.pk)
        if not form.keys() & {"correct", "retract"} and (following := _next_held(reading)):
            return redirect("admin:scheduling_reading_change", following)
        return redirect("admin:scheduling_job_change", reading.job_id)

    def _ask_where(self, request: HttpRequest, reading: Reading, refusal: operations.Refused) -> HttpResponse:
        """A typed value stands in several places. The other answers are carried over."""
        names = list(flatten(reading.data))
        key = str(names.index(refusal.field)) if refusal.field in names else "date"
        answers = {name: value for name, value in request.POST.items() if name != f"choice-{key}"}
        context = {"reading": reading, "refusal": refusal, "key": key, "answers": answers}
        return self.page(
            request, "scheduling/where.html", reading, context | {"places": review.offered(refusal)}
        )


def _next_held(reading: Reading) -> int | None:
    """From the newest to the oldest and round again, since publishing one supersedes those before it."""
    held = Reading.objects.filter(state=Reading.State.HELD, job__active=True).exclude(pk=reading.pk)
    keys = held.values_list("pk", flat=True)
    return keys.filter(pk__lt=reading.pk).first() or keys.first()


def _saved_page(reading: Reading) -> "SavedPage":
    from scheduling.studio.page import SavedPage

    if reading.snapshot is None:
        raise Http404
    return SavedPage(
        reading.snapshot.page(), reading.result.locale, windows.local_day(reading.job.spec, reading.read_at)
    )


def _answers(reading: Reading, form: QueryDict) -> tuple[dict[str, str], dict[str, str]]:
    """The candidates picked and the values typed. The form numbers the fields, whatever their names."""
    answers = {name: _answer(form, str(number), name) for number, name in enumerate(flatten(reading.data))}
    return (
        {name: picked for name, (picked, _typed) in answers.items() if picked is not None},
        {name: typed for name, (_picked, typed) in answers.items() if typed is not None},
    )


def _answer(form: QueryDict, key: str, name: object) -> tuple[str | None, str | None]:
    """The candidate picked for one field, or the text typed, which is empty for no value."""
    # A candidate's own button sends "field:candidate", which overrides what is ticked for that field.
    pressed_field, _colon, pressed = form.get("use", "").partition(":")
    answer = printable(pressed if pressed_field == key else form.get(f"choice-{key}", "0"))
    text = printable(form.get(f"typed-{key}", "")).strip()
    if answer == "typed" and not text:
        raise operations.Refused(_("Type a value for %(field)s, or choose one.") % {"field": name})
    if answer in ("typed", "null"):
        return None, text if answer == "typed" else ""
    return None if answer == "0" else answer, None
