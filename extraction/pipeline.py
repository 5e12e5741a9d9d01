"""One reading, from page to result: refuse, replay, or else read afresh; then check, and learn."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from extraction.candidates.document import Document
from extraction.checks import Flaw, flaws_of
from extraction.chosen import FieldDecision, FirstReading
from extraction.fetch import block_pages
from extraction.llm.base import Model, ModelError, ModelSettings
from extraction.markup import parse_html
from extraction.markup.page_text import PageText
from extraction.page import LimitError, Page
from extraction.recipes.dating import date_reading
from extraction.recipes.format import Recipe, RecipeMismatch
from extraction.recipes.learning import Lesson, learn, watched
from extraction.recipes.relearn import reconcile
from extraction.recipes.replay import Replay, places_of, replay, unchanged
from extraction.recipes.storage import answers, load
from extraction.recipes.survey import Survey
from extraction.reporting import result_of
from extraction.result import Result, Status
from extraction.schema import Field, check_prompt, fields_of, same_shape

Plain = Mapping[str, Any]
_ANOTHER_TASK = "it was learned for another prompt or schema"


@dataclass(frozen=True)
class _Task:
    prompt: str
    fields: tuple[Field, ...]
    own: Recipe | None
    siblings: Sequence[Recipe]
    same_subject: bool

    def is_answered_by(self, recipe: Recipe) -> bool:
        return answers(recipe, self.prompt) and same_shape(self.fields, fields_of(recipe.schema))


def extract(
    page: Page,
    prompt: str,
    *,
    schema: Plain | None = None,
    recipe: Plain | None = None,
    model: ModelSettings | Model | None = None,
    locale: str | None = None,
    sibling: Plain | Sequence[Plain] | None = None,
    same_subject: bool = False,
    visited: date | None = None,
    hold_sentinels: bool = True,
) -> Result:
    """Read what `prompt` asks for.

    `sibling` has recipes of other pages on the same template, which lend only their places. `same_subject`
    is for a page that is watched: it must stay about the same thing whatever its URL, and keep its keys.
    Without `hold_sentinels`, `0.00` and `-999` are values like any other.
    A bad schema, prompt or locale raises `ValueError`. Trouble with page or model is told in the result.
    """
    start = time.perf_counter()
    check_prompt(prompt)
    task, misfit = _task(prompt, schema, recipe, sibling, same_subject)
    try:
        page_text = PageText(parse_html(page.html))
        if refusal := block_pages.recognise(page, page_text.layout):
            result = Result(Status(refusal.status), refusal.reason)
        else:
            survey = Survey(page, Document(page, locale, page_text, visited))
            survey.holds_sentinels = hold_sentinels
            result = _read(task, survey, model or ModelSettings())
    except (LimitError, ModelError) as error:
        result = Result(Status.FAILED, str(error), model_failed=isinstance(error, ModelError))
    compressing = result.seconds.get("compress", 0.0)
    seconds = {
        "compress": round(compressing, 3),
        "extract": round(time.perf_counter() - start - compressing, 3),
    }
    return replace(
        result, prompt=prompt, locale=locale, seconds=seconds, relearned=result.relearned or misfit
    )


def compress(
    page: Page,
    prompt: str,
    *,
    schema: Plain | None = None,
    max_chars: int | None = None,
    locale: str | None = None,
) -> str:
    """The text that the model would read."""
    from extraction.reading import compressed_text

    check_prompt(prompt)
    return compressed_text(Document(page, locale), prompt, _fields(prompt, schema), max_chars)


def open_model(settings: ModelSettings) -> Model | None:
    if settings.name == "none":
        return None
    if settings.url:
        from extraction.endpoint import Endpoint

        return Endpoint(settings)
    from extraction.llm import local

    return local.load(settings.name)


def _fields(prompt: str, schema: Plain | None) -> tuple[Field, ...]:
    if schema is not None:
        return fields_of(schema)
    from extraction.query.infer_schema import infer_fields

    return infer_fields(prompt)


def _task(
    prompt: str,
    schema: Plain | None,
    own: Plain | None,
    lent: Plain | Sequence[Plain] | None,
    same_subject: bool,
) -> tuple[_Task, str]:
    """What is to be read, and why the recipe is set aside, if it is."""
    recipe, misfit = _loaded(own)
    siblings = [
        one for plain in ([lent] if isinstance(lent, Mapping) else lent or ()) if (one := _loaded(plain)[0])
    ]
    asked = None if schema is None else fields_of(schema)
    # A recipe has the fields of its prompt, and the types that its first reading settled.
    known = (fields_of(one.schema) for one in (recipe, *siblings) if one and answers(one, prompt))
    fields = next((own for own in known if asked is None or same_shape(asked, own)), None)
    task = _Task(prompt, fields or asked or _fields(prompt, None), recipe, [], same_subject)
    if recipe and not task.is_answered_by(recipe):
        misfit = _ANOTHER_TASK
    # A job's first sibling may be its own recipe from before an edit, whose teaching still counts.
    fitting = [one for one in siblings if task.is_answered_by(one)]
    return replace(task, siblings=fitting or (siblings[:1] if recipe is None else [])), misfit


def _loaded(plain: Plain | None) -> tuple[Recipe | None, str]:
    try:
        return (load(plain) if plain else None), ""
    except RecipeMismatch as error:
        return None, str(error)


def _read(task: _Task, survey: Survey, model: ModelSettings | Model) -> Result:
    replayed = _replay(task, survey)
    if replayed and not replayed.misfit and task.is_answered_by(replayed.recipe):
        decisions = {field: replayed.decision(field) for field in task.fields}
        result = _conclude(task, decisions, replayed, survey, is_replay=True)
        if result.status is Status.OK:
            return replace(result, method="recipe")
        misfit = result.reason
    else:
        misfit = replayed.misfit if replayed and task.is_answered_by(replayed.recipe) else ""
    fresh = _read_afresh(task, survey, model)
    if fresh.blocked:
        return Result(Status.BLOCKED, fresh.blocked, seconds=dict(fresh.seconds), relearned=misfit)
    decisions = dict(fresh.decisions)
    if replayed:
        decisions = reconcile(decisions, replayed, survey, edited=not answers(replayed.recipe, task.prompt))
    return replace(
        _conclude(task, decisions, replayed, survey, is_replay=False),
        model=fresh.model,
        fell_back=fresh.fell_back,
        compressed=fresh.compressed,
        seconds=dict(fresh.seconds),
        relearned=misfit,
    )


def _read_afresh(task: _Task, survey: Survey, model: ModelSettings | Model) -> FirstReading:
    # The reader brings in libraries and weights that a replay must not pay for.
    from extraction import reading

    def opened() -> Model | None:
        return open_model(model) if isinstance(model, ModelSettings) else model

    return reading.read(survey.document, task.prompt, task.fields, opened)


def _replay(task: _Task, survey: Survey) -> Replay | None:
    """By the page's own recipe; where there is none, or its places are gone, by a sibling's."""

    def by(recipe: Recipe, same_subject: bool) -> Replay:
        return replay(recipe, unchanged(task.fields, recipe), task.prompt, survey, same_subject=same_subject)

    first = by(task.own, task.same_subject) if task.own else None
    if first is None or first.is_lost:
        for recipe in task.siblings:
            lent = by(recipe, False)
            if not lent.misfit and (task.own is None or (first and lent.keeps_the_units_of(first))):
                return lent
            first = first or lent
    # With no recipe of its own, a page on which none of a sibling's places is found is on another template.
    if first and task.own is None and first.is_foreign:
        first = None
    survey.is_same_page = first.is_same_page if first else True
    return first


def _conclude(
    task: _Task,
    decisions: dict[Field, FieldDecision],
    replayed: Replay | None,
    survey: Survey,
    *,
    is_replay: bool,
) -> Result:
    """Run the checks, and learn from the reading if it passes them."""
    known = replayed.recipe if replayed else None
    is_lent = known is not None and known is not task.own
    flaws = flaws_of(decisions, task.prompt, survey.page, survey.document)
    for field, decision in decisions.items():
        accepted = replayed.accepted(field) if replayed else []
        accepted += [] if survey.holds_sentinels else ["zero", "sentinel"]
        flaw = next((flaw for flaw in flaws[field] if flaw.code not in accepted), None)
        # At a first reading a value's flaw says more than the reader's hesitation does.
        if flaw and (not decision.doubt or (decision.choice and not replayed)):
            doubt = "; ".join(filter(None, [flaw.reason, decision.doubt]))
            decisions[field] = replace(decision, doubt=doubt, confidence=min(decision.confidence, 0.5))
    learns = not is_replay or is_lent or (known is not None and not known.subjects)
    dating = date_reading(decisions, task.prompt, known.in_force if known else None, survey, search=learns)
    reasons = [
        replayed.subject if replayed else "",
        _other_keys(task),
        *(f"{field.name}: {decision.doubt}" for field, decision in decisions.items() if decision.doubt),
        dating.decision.doubt and f"the date in force: {dating.decision.doubt}",
    ]
    reason, recipe = "; ".join(filter(None, reasons)), None
    if not reason:
        if learns or replayed is None:
            recipe = _learned(task, decisions, flaws, replayed, survey)
        else:
            recipe = watched(replayed, survey)
        recipe = replace(recipe, in_force=dating.step) if learns or survey.is_same_page else recipe
    return result_of(decisions, dating.decision, survey.document, task.prompt, recipe, reason, task.own)


def _other_keys(task: _Task) -> str:
    """Programs read the output of a watched page, and would break on it."""
    if task.own is None or not task.same_subject:
        return ""
    then, now = (
        sorted(
            f"{f.name}[].{c.name}".rstrip(".") if c else f.name for f in fields for c in f.columns or [None]
        )
        for fields in (fields_of(task.own.schema), task.fields)
    )
    return "" if then == now else f"the output's keys were `{', '.join(then)}` and are now `{', '.join(now)}`"


def _confirmed(recipe: Recipe | None, field: Field) -> set[str]:
    step = recipe.steps.get(field.name) if recipe else None
    return {code for layout in step.layouts for code in layout.accepted} if step else set()


def _learned(
    task: _Task,
    decisions: Mapping[Field, FieldDecision],
    flaws: Mapping[Field, list[Flaw]],
    replayed: Replay | None,
    survey: Survey,
) -> Recipe:
    source = task.own or (replayed.recipe if replayed else None)
    kept = unchanged(task.fields, source) if source else ()
    lessons = {
        field: Lesson(
            decision,
            source.steps[field.name] if source and field in kept else None,
            # What was only let pass has not been accepted by anyone.
            [flaw.code for flaw in flaws[field] if flaw.code in _confirmed(source, field)],
            refused=places_of(choice for choice, _ in decision.alternatives),
        )
        for field, decision in decisions.items()
    }
    return learn(lessons, task.prompt, survey, source, borrowed=task.own is None)
