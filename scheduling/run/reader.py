"""Reading a page for a job. It may load the model, so it runs only in a child."""

import json
import logging
from dataclasses import replace
from typing import Any

from extraction import Evidence, ModelSettings, Page, Result, extract
from extraction.llm.base import Model
from extraction.result import Alternative
from scheduling.config.paths import resolve
from scheduling.config.spec import JobSpec
from scheduling.rules import checks
from scheduling.rules.values import flatten
from scheduling.run.subprocesses import Known
from versus.core.config import config

log = logging.getLogger(__name__)


def read_page(job: JobSpec, page: Page, known: Known, model: ModelSettings | Model) -> Result:
    first = None if known.recipe else _first_recipe(job)
    result = extract(
        page,
        job.extract_prompt,
        schema=job.output_schema,
        recipe=known.recipe,
        sibling=[*known.siblings, *([first] if first else [])],
        same_subject=True,
        model=model,
        locale=job.locale,
        visited=known.visited,
        hold_sentinels=job.history_checks,
    )
    if result.relearned:
        log.info("The recipe no longer fits: %s", result.relearned)
    if result.method == "recipe" and any(checks.failed_checks(job, result.data, known.past)):
        return _with_candidates(result, page)
    return result


def _first_recipe(job: JobSpec) -> dict[str, Any] | None:
    try:
        return json.loads(resolve(job.recipe, config().home).read_bytes()) if job.recipe else None
    except (OSError, ValueError) as error:
        log.warning("The recipe %s cannot be read, so the model reads the page: %s", job.recipe, error)
        return None


def _with_candidates(result: Result, page: Page) -> Result:
    """A recipe goes straight to its values, but whoever reviews them needs to see the others."""
    ranked = extract(
        page, result.prompt, schema=result.schema, model=ModelSettings("none"), locale=result.locale
    )
    values = flatten(ranked.data)

    def others(name: str, own: Evidence) -> tuple[Alternative, ...]:
        if (best := ranked.evidence.get(name)) is None:
            return ()
        first = Alternative(values[name], best.quote, best.label, best.place, best.context, best.confidence)
        return tuple(other for other in (first, *best.alternatives) if other.place not in ("", own.place))

    evidence = {name: replace(own, alternatives=others(name, own)) for name, own in result.evidence.items()}
    return replace(result, evidence=evidence)
