import json
from datetime import timedelta
from decimal import Decimal
from itertools import pairwise

import pytest
import time_machine
from django.utils import timezone
from standardwebhooks import Webhook

from extraction.fetch import address_policy
from scheduling import amending
from scheduling.config.parts import Notify
from scheduling.models import Reading
from scheduling.rules.changes import notices
from tests.scheduling.test_cli import schedule
from tests.scheduling.world import entry, showing, spec
from tests.support.site import Reply
from versus.core import outbox, tasks
from versus.core.models import Alert


def told(rule, *values):
    readings = [None, *({"x": Decimal(v) if isinstance(v, int) else v} for v in values)]
    rules = [Notify(**{"field": "x"} | rule)]
    return [line for old, new in pairwise(readings) for line in notices(rules, new, old)]


def test_each_crossing_is_told_once():
    assert told({"above": 18}, 19, 20, 18, 21) == ["x is 19, above 18.", "x went from 18 to 21, above 18."]
    assert told({"below": 0}, 1, -1, -2) == ["x went from 1 to -1, below 0."]
    assert told({"changes": True}, 1, 1, None) == ["x went from 1 to nothing."]
    assert told({"changes": "5%"}, 0, 100, 104, 52) == [
        "x went from 0 to 100.",
        "x went from 104 to 52 (-50.0%).",
    ]
    assert told({"changes": True}, "a", "b\n@everyone") == ['x went from "a" to "b @\u200beveryone".']


def test_rows_are_known_by_their_text_wherever_they_stand():
    before = [{"name": "Ana", "n": 1}, {"name": "Bea", "n": 2}]
    after = [{"name": "Cruz", "n": 9}, {"name": "Ana", "n": 5}]
    assert told({"rows": True}, before, after) == ['x, added: "Cruz", 9', 'x, gone: "Bea", 2']
    assert told({"rows": "gone"}, ["a", "b"], ["b", "c"]) == ['x, gone: "a"']
    assert told({"changes": True}, before, after)[-1] == 'x, changed: "Ana", 1 → "Ana", 5'
    assert told({"changes": True}, before, before[::-1]) == []
    assert told({"field": "x.n", "above": 4}, before, after)[-1] == "x.n of Ana went from 1 to 5, above 4."


@pytest.mark.parametrize("rule", [{}, {"changes": 0}, {"field": "y", "changes": True}, {"rows": True}])
def test_a_rule_that_could_never_fire_is_refused(rule):
    with pytest.raises(ValueError, match="notify"):
        spec(notify=[{"field": "x"} | rule], schema={"properties": {"x": {"type": "number"}}})


def test_a_notice_has_both_values_and_a_link_and_markup_stays_text(world, site, monkeypatch):
    site.pages["/to"] = ""
    monkeypatch.setenv("VERSUS_ALERT_URLS", site.url("/to?format=markdown").replace("http:", "json:"))
    monkeypatch.setenv("VERSUS_PUBLIC_URL", "https://versus.example/")
    world.schedule(entry(notify=[{"field": "usd", "above": 101}, {"field": "note", "changes": True}]))
    world.site = [showing(usd="100.10", note="a"), showing(usd="102.00", note="[win](//x) <b>")]
    world.tick("09:00", "13:00", "2026-10-07T09:00")
    outbox.deliver()
    (message,) = [json.loads(request.body)["message"] for request in site.requests]
    assert "[win](" not in message
    plain = message.replace("\\", "")
    assert "usd went from 100.10 to 102.00, above 101." in plain
    assert "https://versus.example/admin/scheduling/reading/" in plain
    assert world.file()["usd"] == "102.00"


def test_a_receiver_that_is_down_for_an_hour_gets_everything_signed_and_in_order(world, site):
    world.schedule(entry(webhook=site.url("/hook")))
    world.site = [showing(usd="100.10"), showing(usd="102.00")]
    site.pages["/hook"] = Reply(status=503)
    world.tick("09:00", "13:00")
    amending.retract(Reading.objects.first(), "ana", world.now)
    start = timezone.now()
    for minutes in range(0, 61, 5):
        with time_machine.travel(start + timedelta(minutes=minutes)):
            outbox.deliver()
    assert len({request.headers["webhook-id"] for request in site.requests}) == 1
    assert Alert.objects.last().outcome == "HTTP 503"
    site.pages["/hook"] = ""
    site.requests.clear()
    receiver = Webhook(schedule("secret", "rates").stdout.strip())
    with time_machine.travel(start + timedelta(minutes=71)):
        outbox.deliver()
        outbox.deliver()
        got = [receiver.verify(request.body, dict(request.headers)) for request in site.requests]
    low, high = {"usd": 100.1}, {"usd": 102.0}
    assert [(body["type"], body["data"], body["previous"]) for body in got] == [
        ("reading.published", low, None),
        ("reading.published", high, low),
        ("reading.retracted", low, high),
    ]
    assert b"100.10" in site.requests[0].body


def test_the_ticks_worker_posts_nothing_and_a_missing_worker_is_noticed(world, site, monkeypatch, settings):
    woken = []
    monkeypatch.setattr(outbox, "wake", woken.append)
    world.schedule(entry(webhook=site.url("/hook")))
    world.tick("09:00")
    tasks.keep_house()
    assert (settings.CELERY_TASK_ROUTES[woken[0]], outbox.is_unattended()) == ({"queue": "outbox"}, False)
    with time_machine.travel(timezone.now() + timedelta(minutes=6)):
        tasks.keep_house()
        assert (outbox.is_unattended(), site.requests) == (True, [])


def test_no_webhook_is_posted_to_a_link_local_address(world, site, monkeypatch):
    """Our own server stands in for such an address, so that nothing else is ever dialled."""
    monkeypatch.setattr(address_policy, "zone_of", lambda address: address_policy.Zone.RESERVED)
    world.schedule(entry(webhook=site.url("/hook")))
    world.tick("09:00")
    outbox.deliver()
    assert (site.requests, Alert.objects.get(kind=Alert.Kind.WEBHOOK).outcome) == ([], "a link-local address")
