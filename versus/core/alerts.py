"""Alerts: stored once for each change of state, and delivered afterwards through Apprise."""

import hashlib
import logging
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from versus.core.config import config
from versus.core.models import Alert, Condition
from versus.core.redaction import printable, redact

log = logging.getLogger(__name__)

OK = "ok"
RECOVERED = "recovered"
MESSAGE_CHARACTERS = 1500
MAX_ATTEMPTS = 30
_FIRST_RETRY = timedelta(seconds=30)
_LONGEST_RETRY = timedelta(hours=1)


def report(subject: str, state: str, message: str = "") -> Alert | None:
    """Note a subject's state ("job tasas_bcv", "failed"), and store an alert if it changed.

    A subject starts as `OK`; a return to `OK` is the alert "recovered". Call this in the
    transaction that records the change, so that both are stored or neither.
    """
    if state == OK and not Condition.objects.filter(subject=subject).exclude(state=OK).exists():
        return None
    with transaction.atomic():
        Condition.objects.bulk_create([Condition(subject=subject, state=OK)], ignore_conflicts=True)
        if not Condition.objects.filter(subject=subject).exclude(state=state).update(state=state):
            return None
        alert = Alert.objects.create(
            subject=subject,
            state=RECOVERED if state == OK else state,
            message=printable(redact(message))[:MESSAGE_CHARACTERS],
            next_attempt_at=timezone.now(),
        )
    log.log(logging.INFO if state == OK else logging.WARNING, "%s. %s", alert, alert.message)
    return alert


def deliver() -> None:
    """Send the alerts that are due, oldest first."""
    due = Alert.objects.filter(next_attempt_at__lte=timezone.now())
    if not due.exists():
        return
    urls = {_digest(url): url for url in config().alert_urls}
    if not urls:
        due.update(next_attempt_at=None)
        return
    down: set[str] = set()  # One dead address must not cost a time-out for every alert.
    for alert in due.order_by("id")[:50]:
        if not _claim(alert):
            continue
        for digest in urls.keys() - set(alert.reached) - down:
            if _send(urls[digest], alert):
                alert.reached.append(digest)
            else:
                down.add(digest)
        outcome: dict[str, object] = {"reached": alert.reached}
        if urls.keys() <= set(alert.reached):
            outcome |= {"delivered_at": timezone.now(), "next_attempt_at": None}
        Alert.objects.filter(pk=alert.pk).update(**outcome)


def _claim(alert: Alert) -> bool:
    """Book the next attempt before making this one: a sender that dies then costs only a delay."""
    wait = min(_FIRST_RETRY * 2 ** min(alert.attempts, 10), _LONGEST_RETRY)
    next_attempt = timezone.now() + wait if alert.attempts + 1 < MAX_ATTEMPTS else None
    untouched = Alert.objects.filter(pk=alert.pk, attempts=alert.attempts)
    return bool(untouched.update(attempts=alert.attempts + 1, next_attempt_at=next_attempt))


def _send(url: str, alert: Alert) -> bool:
    import apprise  # Large, and most days never needed.

    notifier = apprise.Apprise()
    sent = notifier.add(url) and notifier.notify(
        title=f"Versus: {alert}",
        body=alert.message or str(alert),
        # Declared as text, it is escaped for the services that speak HTML or Markdown.
        body_format=apprise.NotifyFormat.TEXT,
        notify_type=apprise.NotifyType.SUCCESS if alert.state == RECOVERED else apprise.NotifyType.FAILURE,
    )
    if not sent:
        log.warning("Could not deliver alert %s to the %s address", alert.pk, url.partition(":")[0])
    return bool(sent)


def _digest(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()[:16]
