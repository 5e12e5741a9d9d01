"""Telling people and programs of a reading. A message is stored with the change, and sent by the outbox."""

from datetime import datetime
from typing import Any

from django.urls import reverse

from extraction.result import dumps
from scheduling import conf, history
from scheduling.config.spec import JobSpec
from scheduling.models import Job, Reading
from scheduling.rules import changes
from scheduling.rules.values import Data
from versus.core import alerts, webhooks
from versus.core.models import Alert
from versus.core.redaction import redact_url

PUBLISHED, CORRECTED, RETRACTED = "published", "corrected", "retracted"


def published(job: Job, reading: Reading, now: datetime) -> None:
    spec = job.spec
    if not (spec.notify or spec.webhook):
        return
    visits = history.visits(reading.target)
    before = visits.filter(pk__lt=reading.pk).first()
    previous = before.data if before else None
    _post(job, spec, PUBLISHED, reading, reading.data, previous, now)
    # One that is confirmed into history is no news.
    lines = changes.notices(spec.notify, reading.data, previous)
    if lines and not visits.filter(pk__gt=reading.pk).exists():
        _notify(job, "changed", reading, lines)


def corrected(job: Job, reading: Reading, wrong: Data, by: str, now: datetime) -> None:
    _post(job, job.spec, CORRECTED, reading, reading.data, wrong, now)
    if job.spec.notify:
        lines = [f"{by} corrected reading {reading.pk}.", *changes.differences(reading.data, wrong)]
        _notify(job, CORRECTED, reading, lines)


def retracted(job: Job, reading: Reading, by: str, now: datetime) -> None:
    standing = history.visits(reading.target).first()
    _post(job, job.spec, RETRACTED, reading, standing.data if standing else None, reading.data, now)
    if job.spec.notify:
        lines = changes.differences(standing.data, reading.data) if standing else ["No reading is left."]
        is_old = standing and standing.pk > reading.pk
        _notify(
            job, RETRACTED, reading, [f"{by} retracted reading {reading.pk}.", *([] if is_old else lines)]
        )


def test_notice(job: Job, by: str) -> Alert:
    link = admin_link("job", job.pk)
    return alerts.notify(job.subject, Alert.TEST, f"{by} sent this test. Notices will come here.\n{link}")


def test_webhook(job: Job, now: datetime) -> Alert | None:
    return _post(job, job.spec, Alert.TEST, job.latest, job.latest.data if job.latest else None, None, now)


def _notify(job: Job, event: str, reading: Reading, lines: list[str]) -> None:
    name = reading.target.name
    dated = [f"In force from {reading.in_force_on}."] if reading.dated and event != RETRACTED else []
    page = [redact_url(job.spec.for_visit(name, reading.day).url)] if name in job.spec.addresses else []
    links = "\n".join([*page, admin_link("reading", reading.pk)])
    text = "\n".join([*([f"{name}:"] if name else []), *dated, *lines])
    room = max(200, alerts.MESSAGE_CHARACTERS - len(links) - 10)
    alerts.notify(job.subject, event, f"{text if len(text) <= room else text[:room] + '…'}\n{links}")


def _post(
    job: Job,
    spec: JobSpec,
    event: str,
    reading: Reading | None,
    data: Data | None,
    previous: Data | None,
    now: datetime,
) -> Alert | None:
    if not spec.webhook:
        return None
    body: dict[str, Any] = {
        "type": f"reading.{event}",
        "timestamp": history.timestamp(now),
        "job": job.name,
        "id": reading and reading.pk,
        "urlName": (reading and reading.target.name) or None,
        "readAt": history.timestamp(reading.read_at) if reading else None,
        "inForceOn": reading and reading.in_force_on.isoformat(),
        "data": data,
        "previous": previous,
    }
    about = f"Reading {reading.pk}" if reading else "No reading"
    return webhooks.post(job.subject, event, about, spec.webhook, dumps(body))


def admin_link(model: str, pk: int) -> str:
    return conf.settings().base_url + reverse(f"admin:scheduling_{model}_change", args=[pk])
