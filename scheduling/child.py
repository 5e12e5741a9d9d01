"""The child's side of `chain`: the only place where the scheduler loads a browser or a model. No Django."""

import dataclasses
import json
import logging
import time
from typing import Any

from extraction.page import FetchError, FetchOptions, LimitError, Page
from scheduling.jobs import JobSpec
from scheduling.schedule import resolve
from versus.core.children import serve
from versus.core.config import config

log = logging.getLogger("scheduling")


def main(payload: dict[str, Any]) -> Any:
    logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
    for ours in ("extraction", "scheduling"):
        logging.getLogger(ours).setLevel(logging.INFO)
    job = JobSpec.model_validate_json(payload["job"])
    if payload["stage"] == "visit":
        return visit(job, payload["robots"])
    return read(job, Page(**payload["page"]), payload["recipe"])


def visit(job: JobSpec, robots: str | None) -> dict[str, Any]:
    """The fields of a `Visit`."""
    from extraction import fetch, refusals

    settings = config()
    options = FetchOptions(
        wait_for=job.wait_for,
        timeout=job.timeout_seconds,
        ca_file=resolve(job.ca_file, settings.home) if job.ca_file else None,
        proxy=job.proxy,
        chromium=settings.chromium,
        other_hosts=job.other_hosts,
    )
    found: dict[str, Any] = {}
    try:
        if job.obey_robots and robots is None:
            robots = found["robots"] = fetch.load_robots(job.url, options)
        if job.obey_robots and robots and not fetch.robots_permit(robots, job.url):
            problem = 'The site\'s robots.txt forbids this page. With its leave, set "obey_robots": false.'
            return found | {"problem": problem, "disallowed": True, "final": True}
        began = time.monotonic()
        page = fetch.load(job.url, options, browser=job.browser)
        seconds, refusal = round(time.monotonic() - began, 3), refusals.recognise(page)
    except FetchError as error:
        final = isinstance(error, LimitError)
        return found | {"problem": str(error), "retry_after": error.retry_after, "final": final}
    found |= {"page": dataclasses.asdict(page), "seconds": seconds, "retry_after": page.retry_after}
    return found | ({"problem": refusal.reason, "blocked": refusal.status == "blocked"} if refusal else {})


def read(job: JobSpec, page: Page, recipe: dict[str, Any] | None) -> str:
    """A `Result` as JSON."""
    from extraction import ModelSettings, extract

    settings = config()
    if recipe is None and job.recipe:
        try:
            recipe = json.loads(resolve(job.recipe, settings.home).read_bytes())
        except (OSError, ValueError) as error:
            log.warning("The recipe %s cannot be read, so the model reads the page: %s", job.recipe, error)
    model = ModelSettings(settings.model, settings.model_url, settings.model_key)
    result = extract(
        page, job.extract_prompt, schema=job.output_schema, recipe=recipe, model=model, locale=job.locale
    )
    if result.relearned:
        log.info("The recipe no longer fits: %s", result.relearned)
    return result.to_json()


if __name__ == "__main__":
    serve(main)
