"""The real chain, in real children."""

import base64
import json

import pytest

from scheduling.models import JobRun, Site, Snapshot
from tests.scheduling.bank import bank_page
from tests.scheduling.world import at
from tests.support.site import Reply
from versus.core.models import Alert

pytestmark = pytest.mark.processes


def test_robots_txt_is_obeyed_unless_the_job_says_otherwise(bank):
    bank.server.pages["/robots.txt"] = "User-agent: *\nDisallow: /"
    bank.tick("09:00", "10:00")
    assert [request.path for request in bank.server.requests] == ["/robots.txt"]
    assert (bank.states(), bank.alerts()) == ({"06 AM": "failed"}, ["blocked"])
    bank.schedule(bank.entry(obey_robots=False))
    bank.tick("13:00")
    assert [request.path for request in bank.server.requests] == ["/robots.txt", "/"]


def test_a_refusal_is_stored_with_its_retry_after(bank):
    bank.server.pages["/"] = Reply("<h1>Slow down</h1>", 429, {"Retry-After": "9000"})
    bank.tick("09:00", "11:29")
    run = JobRun.objects.get()
    assert (run.status, run.outcome, run.snapshot.status) == ("FAILED", "blocked", 429)
    assert Site.objects.get().quiet_until == at("11:30")


def test_a_model_that_fails_costs_no_second_visit_and_the_run_names_the_model(bank):
    bank.schedule(bank.entry(recipe=None))
    # The model is asked only where the reader is unsure, as between two rows of one name.
    bank.server.pages["/"] = bank_page(usd="100,10</td></tr><tr><td>USD</td><td>104,75")
    bank.tick("09:00")
    assert "HTTP 404" in JobRun.objects.get().reason

    def copy(request):
        question = json.loads(request.body)["messages"][-1]["content"].rpartition("\n")[2]
        said = next((v for k, v in {"usd": "100,10", "eur": "117,25"}.items() if k in question), "2026-10-06")
        return json.dumps({"choices": [{"message": {"content": said}, "finish_reason": "stop"}]})

    bank.server.pages["/v1/chat/completions"] = copy
    bank.tick("09:10")
    run = JobRun.objects.first()
    assert (run.outcome, run.model, run.fell_back, bank.server.visits()) == (
        "held",  # A small model does not settle two rows that are alike.
        "scripted-2b",
        False,
        1,
    )
    result = run.readings.get().result
    usd, *others = map(str, result.data.values())
    assert usd in ("100.10", "104.75") and others == ["117.25", "2026-10-06"]
    assert result.seconds.keys() == {"render", "compress", "extract"}


def test_secrets_of_proxy_and_address_reach_no_run_alert_page_or_route(bank, api, staff):
    # The site is the proxy too, and refuses.
    secret = "s3cret-of-ana"
    proxy = bank.server.url("").replace("//", f"//ana:{secret}@")
    url = bank.server.url(f"/?token={secret}")
    bank.server.pages[bank.server.url()] = Reply("No.", 407)
    bank.schedule(bank.entry(url=url, proxy=proxy, obey_robots=False, retry={"attempts": 1}))
    bank.tick("09:00")
    run = JobRun.objects.get(status="FAILED")
    pages = ["job/", f"job/{run.job_id}/change/", "jobrun/", f"jobrun/{run.pk}/change/"]
    replies = [staff("ADMIN").get(f"/admin/scheduling/{page}") for page in pages]
    replies += [api("ADMIN").get(f"/api/admin/jobs{route}") for route in ("", "/rates", "/rates/runs")]
    assert {reply.status_code for reply in replies} == {200}
    everything = str([run.reason, run.log, Alert.objects.get().message, *(r.content for r in replies)])
    assert secret not in everything
    assert base64.b64encode(f"ana:{secret}".encode()).decode() not in everything


@pytest.mark.browser
def test_a_login_is_made_once_in_the_jobs_locale_and_a_failed_step_keeps_a_picture(bank, staff, monkeypatch):
    secret = "correct-horse"
    monkeypatch.setenv("VERSUS_SECRET_PIN", secret)
    form = '<form method="post" action="/login"><input id="pin" name="p"><button>Entrar</button></form>'
    where = "<script>document.title = [navigator.language, "
    where += "Intl.DateTimeFormat().resolvedOptions().timeZone]</script>"
    bank.server.pages["/"] = lambda request: (
        bank_page(more=where) if "tok-91" in request.headers.get("Cookie", "") else form
    )
    bank.server.pages["/login"] = lambda request: Reply(
        "", 303, {"Location": "/", "Set-Cookie": "s=tok-91"} if secret.encode() in request.body else {}
    )
    steps = [{"fill": "#pin", "value": "${PIN}"}, {"click": "Entrar"}]
    keys = {"browser": True, "obey_robots": False, "locale": "es-VE"}
    bank.schedule(bank.entry(steps=steps, **keys))
    bank.tick("09:00", "13:00")
    assert (bank.states(), bank.server.visits("/login")) == ({"06 AM": "done", "06 PM": "done"}, 1)
    stored = "".join(snapshot.page().html for snapshot in Snapshot.objects.all()) + str(
        list(JobRun.objects.values())
    )
    assert ("es-VE,America/Caracas" in stored, secret in stored, "tok-91" in stored) == (True, False, False)
    [jar] = (bank.home / "cookies").iterdir()
    assert jar.stat().st_mode & 0o077 == 0

    bank.schedule(bank.entry(steps=[{"select": "button", "value": "USD"}], **keys))
    bank.tick("2026-10-07T09:00")
    failed = JobRun.objects.get(status="FAILED")
    assert "Step 1" in failed.reason
    assert (
        b"data:image/png;base64,iVBOR"
        in staff("ADMIN").get(f"/admin/scheduling/jobrun/{failed.pk}/change/").content
    )
