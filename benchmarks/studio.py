"""From an empty schedule to a right published value, in a real Chromium: how many clicks?

Saved pages of the corpus are served on loopback with other hosts blocked, so most have no styles. The address
and the prompt are typed. The script plays an operator who knows the case's first figure and where it
stands. If it is missing, they take it where a wrong field offers it, or else click it on the page. They
remove each other field that is not one of the case's values.
"""

import gzip
import hashlib
import json
import os
import sys
from decimal import Decimal
from typing import Any

from benchmarks.report import ROOT, Ratio, Unavailable, scratch_database

CASES = ROOT.parent / "shared" / "corpus" / "monitoring" / "cases.jsonl"
MOST_CLICKS, FEWEST_WORDS = 6, 20
_OWN_HOST_ONLY = {"Content-Security-Policy": "default-src 'self' 'unsafe-inline' data:"}


def measure(scale: float) -> list[Ratio]:
    if not CASES.exists():
        raise Unavailable("the corpus is not in ../shared/corpus")
    os.environ |= {"VERSUS_MODEL": "none", "DJANGO_ALLOW_ASYNC_UNSAFE": "1"}
    with scratch_database():
        cases = _with_text(_cases(), max(1, round(10 * scale)))
        ways = {"by pointing alone": _try(cases, prompted=False), "with a prompt": _try(cases, prompted=True)}
    return [
        Ratio(
            f"Pages with only right values published in at most {MOST_CLICKS} clicks, {way}",
            sum(count is not None and count <= MOST_CLICKS for count in clicks),
            "pages",
            "tried",
            len(clicks),
            at_least=1,
            note=f"Clicks: {clicks}",
        )
        for way, clicks in ways.items()
    ]


def _cases() -> list[dict[str, Any]]:
    """One for each site that has a number to read, in an order that nobody chose."""
    by_site: dict[str, dict[str, Any]] = {}
    for line in CASES.read_text().splitlines():
        case = json.loads(line, parse_float=Decimal)
        values = case["expected"].items() if isinstance(case["expected"], dict) else ()
        numbers = [(value, case["seen_as"].get(name)) for name, value in values if isinstance(value, Decimal)]
        digest = hashlib.sha256(case["site"].encode()).hexdigest()
        if numbers and numbers[0][1] and int(digest, 16) % 5:
            by_site.setdefault(digest, case | {"value": numbers[0][0], "spelt": numbers[0][1]})
    return [by_site[digest] for digest in sorted(by_site)]


def _html(case: dict[str, Any]) -> str:
    from extraction.page import decode_saved

    content = (CASES.parent / case["page"]).read_bytes()
    return decode_saved(gzip.decompress(content) if case["page"].endswith(".gz") else content)


def _with_text(cases: list[dict[str, Any]], count: int) -> list[dict[str, Any]]:
    """The first on which a plain Chromium shows some words. A page saved without its scripts may be blank."""
    from playwright.sync_api import sync_playwright

    from extraction.fetch.browser.launch import find_chromium

    chosen: list[dict[str, Any]] = []
    with sync_playwright() as playwright:
        no_network = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=no_network)
        page = browser.new_page(offline=True, java_script_enabled=False)
        for case in cases:
            page.set_content(_html(case), wait_until="domcontentloaded")
            if (words := len(page.inner_text("html").split())) < FEWEST_WORDS:
                print(f"{case['id']}: left out, since it shows {words} words", file=sys.stderr)
                continue
            chosen.append(case)
            if len(chosen) == count:
                break
    return chosen


def _try(cases: list[dict[str, Any]], prompted: bool) -> list[int | None]:
    from django.core.handlers.wsgi import WSGIHandler
    from django.db import connections
    from django.test import Client
    from django.test.testcases import LiveServerThread
    from playwright.sync_api import Error, sync_playwright

    from extraction.fetch.browser.launch import find_chromium
    from tests.support.site import Reply, Site
    from versus.core.models import User

    client, server = Client(), LiveServerThread("127.0.0.1", lambda handler: WSGIHandler())
    client.force_login(
        User.objects.get_or_create(username="ana", role="ADMIN")[0], "versus.core.roles.RoleBackend"
    )
    server.daemon = True
    server.start()
    server.is_ready.wait()
    url, clicks = f"http://127.0.0.1:{server.port}", list[int | None]()
    with sync_playwright() as playwright, Site() as site:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        context = browser.new_context(base_url=url, viewport={"width": 1440, "height": 900})
        context.add_cookies([{"name": "sessionid", "value": client.cookies["sessionid"].value, "url": url}])
        page = context.new_page()
        page.set_default_timeout(120_000)
        for case in cases:
            site.pages[f"/{case['id']}"] = Reply(_html(case), headers=_OWN_HOST_ONLY)
            try:
                clicks.append(_make(page, site.url(f"/{case['id']}"), case, prompted))
            except (Error, ValueError) as error:
                print(f"{case['id']}: {error}", file=sys.stderr)
                clicks.append(None)
            print(f"{case['id']}: {clicks[-1]} clicks", file=sys.stderr, flush=True)
        connections.close_all()  # Django opened another for Playwright's event loop.
    server.terminate()
    return clicks


def _is_among(value: Any, right: list[Any]) -> bool:
    """A click cannot ask for a figure in millions, so "91.3M" is also right as 91,300,000."""
    scaled = [one * 1000**power for one in right if isinstance(one, Decimal) for power in (1, 2, 3)]
    return value in [*right, *scaled]


def _point(page: Any, spelt: str, snapshot: Any) -> int:
    """Click the value, in the page's text if its picture lacks it. Gives the number of clicks."""
    from extraction.markup import parse_html, visible_text
    from extraction.markup.boxes import BOX
    from tests.support.studio import click_on

    holders = parse_html(snapshot.page().html).xpath(
        "//body//*[contains(., $t)][not(*[contains(., $t)])]", t=spelt
    )
    if spelt not in visible_text(parse_html(snapshot.page().html)):
        raise ValueError("the browser does not show the value")
    is_pictured = any(holder.get(BOX) for holder in holders)
    with page.expect_response("**/values/"):
        if is_pictured:
            click_on(page, "#viewer", spelt, snapshot)
        else:
            page.get_by_label("Show it as text").check()
            page.locator(".job-cell", has_text=spelt).first.click()
    return 1 if is_pictured else 2


def _offer(box: Any, wanted: Decimal) -> Any:
    """The button in a box that offers this figure, if one does."""
    for offer in box.locator(".job-offer b").all():
        text = offer.inner_text()
        if text.lstrip("-").replace(".", "", 1).isdecimal() and _is_among(Decimal(text), [wanted]):
            return offer
    return None


def _make(page: Any, url: str, case: dict[str, Any], prompted: bool) -> int | None:
    from scheduling.models import Draft, Job
    from scheduling.rules.values import flatten
    from scheduling.studio import drafts
    from versus.core.config import config

    config().schedule.write_text('{"jobs": []}')
    # The first click, on "New job". The address blocks other hosts.
    page.goto("/admin/scheduling/job/new/?own_host=on")
    page.get_by_label("Address of the page").fill(url)
    page.get_by_label("What to read").fill(case["prompt"] if prompted else "")
    page.get_by_role("button", name="Read the page").click()
    page.wait_for_selector("#editor")
    list(drafts.work_off())
    idle, clicks = page.locator('#editor[aria-busy="false"]'), 2
    idle.wait_for()
    draft = Draft.objects.latest("started_at")
    if draft.snapshot is None or draft.result is None:
        raise ValueError(draft.reason)
    read, right = flatten(draft.result.data), [v for v in case["expected"].values() if v is not None]
    is_read = any(_is_among(value, [case["value"]]) for value in read.values())
    for name in [name for name, value in read.items() if not _is_among(value, right)]:
        offer = None if is_read else _offer(page.get_by_role("group", name=name, exact=True), case["value"])
        is_read |= offer is not None
        with page.expect_response("**/values/"):
            (offer or page.get_by_role("button", name=f"Remove: {name}", exact=True)).click()
        idle.wait_for()
        clicks += 1
    if not is_read:
        clicks += _point(page, case["spelt"], draft.snapshot)
        idle.wait_for()
        if offer := _offer(page.locator("#offers"), case["value"]):
            offer.click()
            clicks += 1
    with page.expect_navigation():
        page.get_by_role("button", name="Save the job").click()
    job = Job.objects.filter(active=True, definition__contains=url).first()
    if job is None or job.latest is None:
        raise ValueError(page.locator("[role=alert]").all_inner_texts() or "nothing was published")
    written = json.loads((config().home / job.spec.output_path).read_text(), parse_float=Decimal)
    values = flatten(written).values()
    if not any(_is_among(v, [case["value"]]) for v in values) or not all(_is_among(v, right) for v in values):
        raise ValueError(f"{written} was published")
    return clicks + 1
