"""The child's side of `chain`: the only place where the scheduler loads a browser or a model. No Django."""

import base64
import dataclasses
import logging
import signal
import sys
import time
from datetime import date
from http import HTTPStatus
from typing import Any

import simplejson

from extraction import fetch
from extraction.fetch import block_pages
from extraction.page import FetchError, FetchOptions, LimitError, Page
from scheduling.config.paths import resolve
from scheduling.config.spec import JobSpec
from scheduling.run import cookies
from scheduling.run.subprocesses import Known, portable
from versus.core.config import config, machine_zone
from versus.core.processes.children import serve

#: Replays alone must not keep the models in memory for longer than this.
MODELS_IDLE_SECONDS = 60

_models_used_at = float("-inf")


def main(payload: dict[str, Any]) -> Any:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    for ours in ("extraction", "scheduling"):
        logging.getLogger(ours).setLevel(logging.INFO)
    job = JobSpec.model_validate_json(payload["job"])
    if payload["stage"] == "visit":
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        found = visit(job, payload["robots"], payload["trial"], payload["picture"], payload["etag"])
        # Between visits there is time to close the browser in order, which removes its files.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        return found
    known = payload["known"]
    known["past"] = simplejson.loads(known["past"], use_decimal=True)
    known["visited"] = known["visited"] and date.fromisoformat(known["visited"])
    return read(job, Page(**payload["page"]), Known(**known))


def visit(job: JobSpec, robots: str | None, trial: bool, picture: bool, etag: str) -> dict[str, Any]:
    """The fields of a `Visit`."""
    options = dataclasses.replace(_options(job), picture=picture and job.browser)
    found: dict[str, Any] = {}
    try:
        if job.obey_robots and robots is None:
            robots = found["robots"] = fetch.load_robots(job.url, options, browser=job.browser)
        robots = robots if job.obey_robots else None
        if robots and not fetch.robots_permit(robots, job.url):
            problem = 'The site\'s robots.txt forbids this page. With its leave, set "obey_robots": false.'
            return found | {"problem": problem, "disallowed": True, "final": True}
        began = time.monotonic()
        page = fetch.load(
            job.url, dataclasses.replace(options, robots=robots, etag=etag), browser=job.browser
        )
        seconds, refusal = round(time.monotonic() - began, 3), block_pages.recognise(page)
    except FetchError as error:
        if error.screenshot and not trial:
            cookies.save(job, ())  # A session that has gone bad must not fail every later visit.
        found |= {"problem": str(error), "retry_after": error.retry_after, "blocked": error.blocked}
        screenshot = base64.b64encode(error.screenshot or b"").decode()
        return found | {"final": isinstance(error, LimitError), "screenshot": screenshot}
    if not trial:
        cookies.save(job, page.cookies)
    if etag and page.status == HTTPStatus.NOT_MODIFIED and not page.challenge:
        return found | {"not_modified": True, "etag": etag, "seconds": seconds}
    found |= {"page": portable(page), "etag": page.etag, "seconds": seconds, "retry_after": page.retry_after}
    found["picture"] = base64.b64encode(page.picture or b"").decode()
    return found | ({"problem": refusal.reason, "blocked": refusal.status == "blocked"} if refusal else {})


def _options(job: JobSpec) -> FetchOptions:
    settings = config()
    return FetchOptions(
        link_local=False,
        wait_for=job.wait_for,
        timeout=job.timeout_seconds,
        ca_file=resolve(job.ca_file, settings.home) if job.ca_file else None,
        proxy=job.proxy,
        chromium=settings.chromium,
        other_hosts=job.other_hosts,
        locale=job.locale,
        timezone=job.timezone or machine_zone(),
        steps=job.steps,
        headers=job.headers,
        cookies=cookies.load(job),
        max_pages=job.max_pages,
    )


def read(job: JobSpec, page: Page, known: Known) -> dict[str, Any]:
    """A `Result` as JSON, and whether this process holds models that are no longer in use."""
    global _models_used_at
    from extraction import ModelSettings
    from scheduling.run.reader import read_page

    settings = config()
    model = ModelSettings(settings.model, settings.model_url, settings.model_key)
    result = read_page(job, page, known, model)
    if result.method == "model" or any(found.alternatives for found in result.evidence.values()):
        _models_used_at = time.monotonic()
    idle = "extraction.reading" in sys.modules and time.monotonic() - _models_used_at > MODELS_IDLE_SECONDS
    return {"result": result.to_json(), "models_idle": idle}


if __name__ == "__main__":
    with fetch.keep_browser(spare=True):
        serve(main)
