"""Correcting and retracting what was published. All that was made from a reading follows it."""

import copy
import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal, InvalidOperation
from typing import TYPE_CHECKING, Any

import simplejson
from django.utils.translation import gettext as _

from extraction.result import Evidence, Result, dumps
from scheduling import history, operations
from scheduling.models import Amendment, Job, Reading
from scheduling.operations import Refused
from scheduling.rules.values import flatten, is_number
from scheduling.run import messages, questions, readings, status

if TYPE_CHECKING:
    from extraction.correction import Choice


def correct(
    reading: Reading,
    choices: Mapping[str, "Choice"],
    by: str,
    now: datetime,
    in_force: "Choice | None" = None,
) -> Reading:
    """Put `choices` in place of a published reading's values, and `in_force` in place of its date.

    The job learns from it, unless its page is no longer kept or the job has since been asked something else.
    """
    _require_published(reading)
    if reading.snapshot_id:
        result = operations.corrected(reading, choices, in_force)
    else:
        result = _retyped(reading.result, choices, in_force)
    if not in_force and all(_is_same(result, reading.result, name) for name in choices):
        raise Refused(_("That is what the reading says already."))
    seen = reading.result_json
    with operations.deciding(reading, now) as (job, reading):
        _require_published(reading)
        if reading.result_json != seen:
            raise Refused(_("Someone has corrected this reading meanwhile."))
        wrong = copy.copy(reading)
        if result.data != wrong.data:
            reading.corrected_from_json = reading.corrected_from_json or reading.data_json
        reading.decided_by = by
        readings.fill(reading, job.spec, result)
        reading.save()
        if reading.snapshot_id and reading.edition == reading.target.edition:
            readings.teach(reading.target, result, now)
        _follow(job, wrong, reading, by, now)
        if in_force:
            _undate_others(job, wrong, result, by, now)
    return reading


def retract(reading: Reading, by: str, now: datetime) -> Reading:
    """Withdraw a published reading. The file goes back to the one before, or is removed if none is left."""
    with operations.deciding(reading, now) as (job, reading):
        _require_published(reading)
        _unlearn(reading)
        reading.state, reading.decided_by = Reading.State.RETRACTED, by
        reading.save()
        _follow(job, reading, None, by, now)
    return reading


def _follow(job: Job, wrong: Reading, right: Reading | None, by: str, now: datetime) -> None:
    Amendment.objects.create(
        reading_id=wrong.pk,
        by=by,
        at=now,
        before_json=wrong.data_json,
        after_json=right.data_json if right else "",
        was_in_force_on=wrong.in_force_on,
    )
    status.changed(job.targets.filter(pk=wrong.target_id))
    questions.take_back(job.spec, wrong, right, by)
    if right:
        messages.corrected(job, right, wrong.data, by, now)
    else:
        messages.retracted(job, wrong, by, now)


def _unlearn(reading: Reading) -> None:
    """If the recipe was last taught by this reading, go back to that of the reading before."""
    target, moments = reading.target, [reading.read_at, *reading.amendments.values_list("at", flat=True)]
    last_word = max(*moments, reading.published_at or reading.read_at)
    if reading.result.method == "recipe" or (target.taught_at and target.taught_at > last_word):
        return
    before = history.visits(target).filter(pk__lt=reading.pk, edition=reading.edition).first()
    recipe = before.result.recipe if before else None
    target.recipe_json = dumps(recipe) if recipe else ""
    target.taught_at = before.read_at if before and recipe else None
    target.save(update_fields=["recipe_json", "taught_at"])


def _undate_others(job: Job, wrong: Reading, result: Result, by: str, now: datetime) -> None:
    """Other readings took their date from the same wrong place. All that is known is when they were read."""
    was, found = wrong.result.in_force_evidence, result.in_force_evidence
    if was is None or (found and found.place == was.place):
        return
    for other in wrong.target.readings.filter(dated=True).exclude(pk=wrong.pk).iterator():
        if (own := other.result.in_force_evidence) and own.label == was.label:
            before = copy.copy(other)
            readings.fill(other, job.spec, replace(other.result, in_force_on=None, in_force_evidence=None))
            other.save()
            if other.state == Reading.State.PUBLISHED and other.in_force_on != before.in_force_on:
                _follow(job, before, other, by, now)


def _is_same(new: Result, old: Result, name: str) -> bool:
    """Two rates may be equal today, so the same value from another place is a correction too."""
    values = flatten(new.data), flatten(old.data)
    places = [{name: found.place for name, found in result.evidence.items()} for result in (new, old)]
    return all(one.get(name) == other.get(name) for one, other in (values, places))


def _retyped(result: Result, choices: Mapping[str, "Choice"], in_force: "Choice | None") -> Result:
    """With no page to look it up on, a value is one that the reading offered, or is typed as JSON has it."""
    values, evidence = flatten(result.data), dict(result.evidence)
    for name, choice in choices.items():
        if name not in values:
            raise Refused(f"There is no field {name!r}; there are {', '.join(values)}.")
        offered = {other.place: other for other in evidence[name].alternatives} if name in evidence else {}
        if other := offered.get(choice.place or ""):
            values[name] = other.value
            evidence[name] = Evidence(other.quote, other.label, other.place, 1.0, other.context)
        elif choice.place:
            raise Refused(_("The page of this reading is no longer kept."))
        else:
            values[name] = _parsed(name, choice.typed, _kind_of(values[name]))
            evidence[name] = Evidence("", "", "", 1.0)
    if in_force:
        day = _parsed("date", in_force.typed or in_force.place, "date")
        result = replace(result, in_force_on=day, in_force_evidence=None)
    data = _filled(result.data, values)
    return replace(result, data=data, evidence=evidence, method="operator")


def _filled(data: Mapping[str, Any], values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    return {
        key: _filled(old, values, f"{prefix}{key}.") if isinstance(old, Mapping) else values[prefix + key]
        for key, old in data.items()
    }


def _kind_of(value: Any) -> str:
    if isinstance(value, str):
        return "date" if re.fullmatch(r"\d{4}-\d\d-\d\d", value) else "string"
    return "number" if is_number(value) else type(value).__name__


def _parsed(name: str, typed: str | None, kind: str) -> Any:
    if not typed or kind == "string":
        return typed or None
    try:
        if kind == "date":
            return date.fromisoformat(typed).isoformat()
        value = simplejson.loads(typed, use_decimal=True)
    except (ValueError, InvalidOperation, RecursionError):
        value = None
    fits = {
        "number": is_number(value) and abs(Decimal(value).adjusted()) < 100,
        "bool": isinstance(value, bool),
        "list": isinstance(value, list),
    }
    if not fits.get(kind, value is not None):
        message = _("The page is no longer kept, so write %(field)s as the output does: 1234.5, 2026-10-06.")
        raise Refused(message % {"field": name})
    return value


def _require_published(reading: Reading) -> None:
    if reading.state != Reading.State.PUBLISHED:
        raise Refused(_("This reading is not published."))
