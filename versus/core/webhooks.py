"""Messages for programs: kept in the alerts' outbox, posted in order, and signed as Standard Webhooks are."""

import base64
import functools
import hmac
import logging
import ssl
import time
import uuid
from datetime import timedelta

from django.db.models import Min
from django.utils import timezone
from django.utils.crypto import salted_hmac

from versus.core.models import Alert

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 15
KEPT_TRYING = timedelta(days=3)
_FIRST_RETRY, _LONGEST_RETRY = timedelta(seconds=30), timedelta(minutes=10)
#: How long one receiver may keep the others waiting.
_TURN_SECONDS = 20


def post(subject: str, event: str, about: str, url: str, body: str) -> Alert:
    """Store the message. Call this in the transaction that records what it tells of."""
    return Alert.objects.create(
        kind=Alert.Kind.WEBHOOK,
        subject=subject,
        state=event,
        message=about,
        url=url,
        body=body,
        webhook_id=f"msg_{uuid.uuid4().hex}",
        next_attempt_at=timezone.now(),
    )


def secret_for(url: str) -> str:
    """Each address has its own, so that one receiver cannot sign for another. None needs storing."""
    return "whsec_" + base64.b64encode(_key(url)).decode()


def deliver() -> None:
    """A message waits for the earlier ones to its address, so that no retraction overtakes its reading."""
    waiting = Alert.objects.filter(kind=Alert.Kind.WEBHOOK, next_attempt_at__isnull=False).order_by("id")
    for test in waiting.filter(state=Alert.TEST):
        _attempt(test)
    queued = waiting.exclude(state=Alert.TEST)
    for url, _first in queued.values_list("url").annotate(first=Min("id")).order_by("first"):
        until = time.monotonic() + _TURN_SECONDS
        while time.monotonic() < until and (message := queued.filter(url=url).first()):
            if not _attempt(message):
                break


def _attempt(message: Alert) -> bool:
    """Whether the next may follow. The retry is booked first: a sender that dies then costs only a delay."""
    now, due = timezone.now(), message.next_attempt_at
    # No attempt is booked further ahead than this, unless the clock has since been set back.
    if due is None or now < due <= now + 2 * _LONGEST_RETRY:
        return False
    row = Alert.objects.filter(pk=message.pk)
    retry = now + min(_FIRST_RETRY * 2 ** min(message.attempts, 10), _LONGEST_RETRY)
    booking = {"attempts": message.attempts + 1, "next_attempt_at": retry}
    if not row.filter(attempts=message.attempts, next_attempt_at=due).update(**booking):
        return False
    sent, outcome = _send(message)
    ended = sent or message.state == Alert.TEST or now - message.created_at > KEPT_TRYING
    row.update(outcome=outcome, **({"next_attempt_at": None} if ended else {}))
    if sent:
        row.update(delivered_at=timezone.now())
    else:
        log.warning("The webhook of %s was not delivered: %s", message.subject, outcome)
    return ended


def _send(message: Alert) -> tuple[bool, str]:
    import httpx

    from extraction.fetch.address_policy import ForbiddenAddressError, ordinary, resolve

    body, stamp = message.body.encode(errors="backslashreplace"), str(int(time.time()))
    signature = hmac.digest(_key(message.url), f"{message.webhook_id}.{stamp}.".encode() + body, "sha256")
    headers = {
        "content-type": "application/json",
        "user-agent": "Versus",
        "webhook-id": message.webhook_id,
        "webhook-timestamp": stamp,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        host = httpx.URL(message.url).host
        ordinary(host, resolve(host))
        # The reply's body is never read, and a redirect never followed.
        with httpx.stream(
            "POST", message.url, content=body, headers=headers, timeout=TIMEOUT_SECONDS, verify=_trusted()
        ) as reply:
            return reply.is_success, f"HTTP {reply.status_code}"
    except ForbiddenAddressError:
        return False, "a link-local address"
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        return False, type(error).__name__  # Its text may quote the address.


@functools.cache
def _trusted() -> ssl.SSLContext:
    """Loading the roots costs more than the rest of a delivery."""
    import httpx

    return httpx.create_ssl_context()


def _key(url: str) -> bytes:
    return salted_hmac("versus.webhooks", url, algorithm="sha256").digest()
