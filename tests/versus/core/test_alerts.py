import json
from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from tests.support.site import Reply
from versus.core import alerts
from versus.core.housekeeping import keep_house
from versus.core.models import Alert, Pulse

pytestmark = pytest.mark.django_db


def received(site, path):
    return [json.loads(request.body) for request in site.requests if request.path == path]


def test_one_alert_for_each_change_of_state():
    for state in ["ok", "failed", "failed", "held", "ok", "ok", "failed"]:
        alerts.report("job rates", state)
    assert [alert.state for alert in Alert.objects.order_by("id")] == [
        "failed",
        "held",
        "recovered",
        "failed",
    ]


def test_delivery_is_retried_for_the_address_that_failed_and_no_other(site, monkeypatch):
    site.pages |= {"/good": "", "/flaky": Reply(status=500)}
    urls = [site.url(path).replace("http:", "json:") for path in ("/good", "/flaky")]
    monkeypatch.setenv("VERSUS_ALERT_URLS", " ".join(urls))
    alerts.report("job rates", "failed", "No way through http://ana:hunter2@127.0.0.1:3128")
    alerts.deliver()
    alerts.deliver()
    assert (len(received(site, "/flaky")), Alert.objects.get().delivered_at) == (1, None)

    site.pages["/flaky"] = ""
    with time_machine.travel(timezone.now() + timedelta(minutes=1)):
        alerts.deliver()
    (message,) = received(site, "/good")
    assert message["title"] == "Versus: job rates: failed"
    assert message["message"] == "No way through http://***@127.0.0.1:3128"
    assert len(received(site, "/flaky")) == 2
    assert Alert.objects.get().delivered_at


def test_a_notice_is_sent_in_the_chosen_language_and_stored_in_english(site, monkeypatch):
    site.pages["/es"] = ""
    monkeypatch.setenv("VERSUS_ALERT_URLS", site.url("/es").replace("http:", "json:"))
    monkeypatch.setenv("VERSUS_ALERT_LANGUAGE", "es")
    notice = alerts.notify("job rates", "changed", "usd went from 17 to 19, above 18.")
    alerts.deliver()
    (message,) = received(site, "/es")
    assert message["title"] == "Versus: tarea rates: cambió"
    assert message["message"] == "usd pasó de 17 a 19, por encima de 18."
    assert Alert.objects.get().message == notice.message


def test_a_pages_markup_stays_text_for_a_service_that_shows_html(site, monkeypatch):
    site.pages["/html"] = ""
    monkeypatch.setenv("VERSUS_ALERT_URLS", site.url("/html?format=html").replace("http:", "json:"))
    alerts.report("job rates", "held", "<b>USD</b>")
    alerts.deliver()
    assert received(site, "/html")[0]["message"] == "&lt;b&gt;USD&lt;/b&gt;"


def test_the_monitor_is_pinged_once_for_each_tick_and_never_without_one(site, monkeypatch):
    site.pages["/ping"] = ""
    monkeypatch.setenv("VERSUS_PING_URL", site.url("/ping"))
    pings = []
    for ticked in (False, True, False, True):
        if ticked:
            Pulse.beat("tick")
        keep_house()
        pings.append(site.visits("/ping"))
    assert pings == [0, 1, 1, 2]


def test_a_process_with_no_address_leaves_alerts_to_one_that_has(site, monkeypatch):
    alerts.report("job old", "failed")
    Alert.objects.update(created_at=timezone.now() - timedelta(days=8))
    with time_machine.travel(timezone.now() + timedelta(days=30)):  # And the clock is then set back.
        alerts.report("job rates", "failed")
    keep_house()
    site.pages["/to"] = ""
    monkeypatch.setenv("VERSUS_ALERT_URLS", site.url("/to").replace("http:", "json:"))
    keep_house()
    assert [message["title"] for message in received(site, "/to")] == ["Versus: job rates: failed"]


def test_only_the_latest_alerts_are_kept(monkeypatch):
    monkeypatch.setattr("versus.core.outbox._KEPT", 2)
    for name in "abc":
        alerts.report(name, "failed")
    keep_house()
    assert [alert.subject for alert in Alert.objects.all()] == ["c", "b"]
