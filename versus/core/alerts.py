"""Alerts: stored once for each change of state, and delivered afterwards through Apprise."""

import hashlib
import logging
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from versus.core.config import config
from versus.core.models import Alert, Condition
from versus.core.reasons import translate
from versus.core.redaction import printable, redact

log = logging.getLogger(__name__)

OK = "ok"
RECOVERED = "recovered"
MESSAGE_CHARACTERS = 1500
MAX_ATTEMPTS = 30
_FIRST_RETRY = timedelta(seconds=30)
_LONGEST_RETRY = timedelta(hours=1)
#: When an address is first set, it is not sent the alerts of all the time before.
_TOO_OLD = timedelta(days=7)


def report(subject: str, state: str, message: str = "", *, sent: bool = False) -> Alert | None:
    """Note a subject's state ("job tasas_bcv", "failed"), and store an alert if it changed.

    A subject starts as `OK`; a return to `OK` is the alert "recovered". Call this in the
    transaction that records the change, so that both are stored or neither. An alert that was
    `sent` already is only recorded.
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
            next_attempt_at=None if sent else timezone.now(),
            delivered_at=timezone.now() if sent else None,
        )
    log.log(logging.INFO if state == OK else logging.WARNING, "%s. %s", alert, alert.message)
    return alert


def notify(subject: str, event: str, message: str) -> Alert:
    """Store news for people. Call this in the transaction that records it."""
    return Alert.objects.create(
        kind=Alert.Kind.NOTICE,
        subject=subject,
        state=event,
        message=printable(redact(message))[:MESSAGE_CHARACTERS],
        next_attempt_at=timezone.now(),
    )


def deliver() -> None:
    """Send the alerts that are due, oldest first. A process with no address leaves them to one that has."""
    urls, now = {_digest(url): url for url in config().alert_urls}, timezone.now()
    # No attempt is booked that far ahead, unless the clock has since been set back.
    due = Alert.objects.filter(Q(next_attempt_at__lte=now) | Q(next_attempt_at__gt=now + 2 * _LONGEST_RETRY))
    due = due.exclude(kind=Alert.Kind.WEBHOOK)
    if not urls or not due.exists():
        return
    due.filter(attempts=0, created_at__lt=now - _TOO_OLD).update(next_attempt_at=None)
    down: set[str] = set()  # One dead address must not cost a time-out for every alert.
    for alert in due.order_by("id")[:50]:
        if not _claim(alert):
            continue
        for digest in urls.keys() - set(alert.reached) - down:
            if _send(urls[digest], alert):
                alert.reached.append(digest)
            else:
                down.add(digest)
        outcome: dict[str, object] = {
            "reached": alert.reached,
            "outcome": f"{len(alert.reached)}/{len(urls)}",
        }
        if urls.keys() <= set(alert.reached):
            outcome |= {"delivered_at": timezone.now(), "next_attempt_at": None}
        Alert.objects.filter(pk=alert.pk).update(**outcome)


def send_unstored(subject: str, state: str, message: str) -> bool:
    """For when the database can take no alert. False if there are addresses and none was reached."""
    alert = Alert(subject=subject, state=state, message=printable(redact(message))[:MESSAGE_CHARACTERS])
    reached = [_send(url, alert) for url in config().alert_urls]
    return any(reached) or not reached


def _claim(alert: Alert) -> bool:
    """Book the next attempt before making this one: a sender that dies then costs only a delay."""
    wait = min(_FIRST_RETRY * 2 ** min(alert.attempts, 10), _LONGEST_RETRY)
    is_last = alert.attempts + 1 >= MAX_ATTEMPTS or alert.state == Alert.TEST
    next_attempt = None if is_last else timezone.now() + wait
    untouched = Alert.objects.filter(pk=alert.pk, attempts=alert.attempts)
    return bool(untouched.update(attempts=alert.attempts + 1, next_attempt_at=next_attempt))


def _send(url: str, alert: Alert) -> bool:
    import apprise  # Large, and most days never needed.

    tone = apprise.NotifyType.SUCCESS if alert.state == RECOVERED else apprise.NotifyType.FAILURE
    notifier, language = apprise.Apprise(), config().alert_language
    sent = notifier.add(url) and notifier.notify(
        title=f"Versus: {translate(alert, language)}",
        body=translate(alert.message or alert, language),
        # Declared as text, it is escaped for the services that speak HTML or Markdown.
        body_format=apprise.NotifyFormat.TEXT,
        notify_type=apprise.NotifyType.INFO if alert.kind == Alert.Kind.NOTICE else tone,
    )
    if not sent:
        log.warning("Could not deliver the alert %r to the %s address", str(alert), url.partition(":")[0])
    return bool(sent)


def _digest(url: str) -> str:
    return hashlib.sha256(url.encode()).hexdigest()[:16]
