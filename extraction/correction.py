"""An operator's answer to a reading. It needs the page and no ranker."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import product
from typing import Any

from extraction.candidates.candidate import Form
from extraction.candidates.coerce import same
from extraction.candidates.document import Document
from extraction.candidates.row_selection import Selection
from extraction.checks import Request, flaws_of
from extraction.chosen import Chosen, ChosenList, ChosenValue, FieldDecision
from extraction.page import Page
from extraction.recipes import in_force as dates
from extraction.recipes import pointing, pointing_lists
from extraction.recipes.dating import Dating, date_reading, taught_date
from extraction.recipes.format import Recipe
from extraction.recipes.learning import Lesson, learn
from extraction.recipes.replay import settle_subject, unchanged
from extraction.recipes.storage import load_or_none
from extraction.recipes.survey import Survey
from extraction.reporting import alternative, result_of
from extraction.result import Alternative, Evidence, Result
from extraction.schema import Field, Kind, Unit, fields_of
from extraction.text.recipe_words import has

_MOST_OFFERED, _MOST_ECHOES = 10, 3


class CorrectionError(ValueError):
    """A choice names no field, no value that is on the page, or several. The message says which."""

    def __init__(self, message: str, field: str = "", places: Sequence[Alternative] = ()) -> None:
        super().__init__(message)
        self.field = field
        self.places = tuple(places)
        """Where a choice could mean several places, those to pick from."""


@dataclass(frozen=True)
class Choice:
    """A field's right value. With neither `place` nor `typed`, it is null."""

    place: str | None = None
    """The place of an alternative, or an XPath to an element."""
    typed: str | None = None
    """Text that is on the page. For a list, one record with `|` between its values, or the list as JSON."""


def correct(
    page: Page,
    result: Result,
    choices: Mapping[str, Choice],
    *,
    recipe: Mapping[str, Any] | None = None,
    in_force: Choice | None = None,
    visited: date | None = None,
) -> Result:
    """An `ok` result and its recipe. A field with no choice keeps its value, so no choices confirms all.

    The recipe extends `recipe`, or else the one that the result was read with. `in_force` corrects the date
    in force, and an empty choice says that the page gives none.
    """
    if result.schema is None:
        raise CorrectionError(f"A {result.status} result has no reading to correct.")
    fields = fields_of(result.schema)
    if unknown := sorted(choices.keys() - {field.name for field in fields}):
        raise CorrectionError(
            f"There is no field {unknown[0]!r}; there are {', '.join(f.name for f in fields)}."
        )
    survey = Survey(page, Document(page, result.locale, visited=visited))
    known = load_or_none(recipe or result.recipe or (result.teaching or {}).get("recipe"))
    if known:
        settle_subject(known, survey, same_subject=recipe is not None)
    lessons = {
        field: _lesson(Request(field, result.prompt), choices.get(field.name), result, survey)
        for field in fields
    }
    decisions = {field: lesson.decision for field, lesson in lessons.items()}
    if all(decision.choice is None for decision in decisions.values()):
        raise CorrectionError("Every field is empty, so there is nothing to publish.")
    flaws, kept = (
        flaws_of(decisions, result.prompt, page, survey.document),
        unchanged(fields, known) if known else [],
    )
    for field, lesson in lessons.items():
        step = known.steps[field.name] if known and field in kept else None
        lessons[field] = replace(lesson, known=step, accepted=[flaw.code for flaw in flaws[field]])
    dating = _dating(decisions, in_force, result, known, survey)
    learned = replace(learn(lessons, result.prompt, survey, known), in_force=dating.step)
    return replace(
        result_of(decisions, dating.decision, survey.document, result.prompt, learned),
        method="operator",
        **{name: getattr(result, name) for name in ("model", "fell_back", "seconds", "compressed")},
    )


def _lesson(request: Request, choice: Choice | None, result: Result, survey: Survey) -> Lesson:
    field, read = request.field, _value_at(result.data, request.field.path)
    evidence = result.evidence.get(field.name) or Evidence("", "", "", 0)
    offered = {
        evidence.place: read,
        **{other.place: other.value for other in reversed(evidence.alternatives)},
    }
    offered = {place: value for place, value in (offered | {evidence.place: read}).items() if place}
    choice = choice or Choice(place=evidence.place or None)
    chosen: Chosen | None = None
    echoes: list[ChosenValue] = []
    ways = list(_requests(field, result, offered.get(choice.place or "")))
    units, selection = ways[0]
    if choice.place or (choice.typed or "").strip():
        for units, selection in ways:
            if field.columns:
                chosen = _list(request, choice, offered, units, selection, survey)
            elif found := _value(request, choice, offered, units[0], survey):
                chosen, echoes = found
                if timed := _in_minutes(chosen, field, survey):
                    chosen, echoes, units = timed, [], (replace(units[0], minutes=True),)
            if chosen:
                break
        else:
            what = (
                f"{choice.typed!r} is not a value on the page"
                if choice.typed
                else "that place is not on this page"
            )
            raise CorrectionError(
                f"{field.name}: {what}. Only what the page says can be published.", field.name
            )
    elif field.required:
        raise CorrectionError(f"The schema requires {field.name}, so it cannot be empty.", field.name)
    refused = (
        []
        if chosen or field.columns
        else [p for at in offered for p in pointing.places_at(at, field, units[0], survey)]
    )
    return Lesson(
        FieldDecision(chosen, 1.0, units=units, selection=selection),
        taught="confirmed" if same(chosen.value if chosen else None, read) else "corrected",
        echoes=[echo.candidate for echo in echoes[:_MOST_ECHOES]],
        refused=[place.candidate for place in refused],
    )


def _in_minutes(choice: ChosenValue, field: Field, survey: Survey) -> ChosenValue | None:
    """The figure of "45 minutes" as a time, so that tomorrow's "1 hour" is 60."""
    if choice.candidate.form is not Form.TIMED:
        return None
    timed = pointing.places_with([choice.value], field, Unit(minutes=True), survey)
    return next((place for place in timed if place.candidate.start == choice.candidate.start), None)


def _value_at(data: Any, path: Sequence[str]) -> Any:
    for name in path:
        data = data.get(name) if isinstance(data, dict) else None
    return data


def _requests(field: Field, result: Result, offered: Any) -> Iterator[tuple[tuple[Unit, ...], Selection]]:
    """What the field counts in. A result that does not say is tried in each way that the release had."""
    if asked := (result.teaching or {}).get("requests", {}).get(field.name):
        yield tuple(Unit(**unit) for unit in asked["units"]), Selection(**asked["selection"])
        return
    special = [
        Unit(minutes=True),
        Unit(unsigned=True),
        Unit(signed=True),
        *(Unit(power=n) for n in (3, 6, 9, 12)),
    ]
    ways = [
        [Unit(), Unit(dates=True)] if column.kind is Kind.TEXT else [Unit(), *special]
        for column in field.columns or [field]
    ]
    selection = Selection(len(offered)) if isinstance(offered, list) else Selection()
    if not field.columns and has(Request(field, "").own_words, "duration"):
        ways[0].insert(0, Unit(minutes=True))
    for units in product(*ways[:3]):
        yield (*units, *[Unit()] * len(ways[3:])), selection


def _value(
    request: Request, choice: Choice, offered: Mapping[str, Any], unit: Unit, survey: Survey
) -> tuple[ChosenValue, list[ChosenValue]] | None:
    """The choice, and the other places that it may as well mean."""
    field, typed = request.field, (choice.typed or "").strip()
    if choice.place:
        places = pointing.places_at(choice.place, field, unit, survey)
        wanted = (
            pointing.meanings(typed, survey)
            if typed
            else [offered[choice.place]]
            if choice.place in offered
            else []
        )
        if not wanted:
            distinct = list({p.candidate.start: p for p in reversed(places)}.values())[::-1]
            if len(distinct) > 1 and not all(same(p.value, distinct[0].value) for p in distinct):
                raise _several(field, "that element holds several values", distinct, survey)
            return (distinct[0], []) if distinct else None
        if found := next(
            (p for meaning in wanted for p in places if pointing.is_meant(p.value, meaning)), None
        ):
            return found, []
        # An older version cut the page's lines elsewhere, and a typed part of a sentence is no candidate.
        element = pointing.element_at(choice.place.partition("#")[0], survey)
        anywhere = pointing.places_with(wanted, field, unit, survey) if element is not None else []
        places = [
            p for p in anywhere if element in (p.candidate.element, *p.candidate.element.iterancestors())
        ]
    else:
        places = pointing.places_with(pointing.meanings(typed, survey), field, unit, survey)
    if not places:
        return None
    best, others = pointing.likeliest(places, request, list(offered), survey)
    groups = {record.group for record in best.candidate.records if record.cells}
    fellows = [other for other in others if any(record.group in groups for record in other.candidate.records)]
    if fellows and best.place != next(iter(offered), None):
        raise _several(field, f"{best.candidate.quote!r} stands in several places", [best, *others], survey)
    return best, others


def _list(
    request: Request,
    choice: Choice,
    offered: Mapping[str, Any],
    units: tuple[Unit, ...],
    selection: Selection,
    survey: Survey,
) -> ChosenList | None:
    field, place, count = request.field, choice.place or "", 0
    if choice.typed and choice.typed.strip():
        records = pointing_lists.typed_records(choice.typed.strip(), field, survey)
        found, count = pointing_lists.lists_with(records, request, units, selection, survey), len(records)
    elif place in offered:
        at_place = pointing_lists.lists_at(place, request, units, selection, survey)
        records = pointing_lists.records_of(offered[place], field)
        if exact := next((one for one in at_place if same(one.value, offered[place])), None):
            return (
                exact
                if exact.selection.order or not selection.count
                else replace(exact, selection=replace(exact.selection, count=None))
            )
        anywhere = pointing_lists.lists_with(records, request, units, selection, survey)
        return next((one for one in anywhere if same(one.value, offered[place])), None)
    else:
        found = pointing_lists.lists_at(place, request, units, selection, survey)
    merits = [pointing_lists.merit(one, request, count, survey) for one in found]
    if len(found) > 1 and merits[0] == merits[1] and "#" not in place:
        raise _several(field, "several lists or columns fit", found, survey)
    return found[0] if found else None


def _several(field: Field, what: str, places: Sequence[Chosen], survey: Survey) -> CorrectionError:
    offers = [alternative(place, 0.0, survey.document) for place in places[:_MOST_OFFERED]]
    names = ", ".join(repr(offer.label or offer.quote) for offer in offers[:4])
    return CorrectionError(f"{field.name}: {what}: {names}. Pick one by its place.", field.name, offers)


def _dating(
    decisions: Mapping[Field, FieldDecision],
    choice: Choice | None,
    result: Result,
    known: Recipe | None,
    survey: Survey,
) -> Dating:
    step = known.in_force if known else None
    if choice is None:
        dating = date_reading(decisions, result.prompt, step, survey, search=True)
        day = dating.decision.choice
        assert not isinstance(day, ChosenList)
        return taught_date(day, decisions, step, survey, "confirmed") if dating.decision.doubt else dating
    if not choice.place and not (choice.typed or "").strip():
        return taught_date(None, decisions, step, survey, "corrected")
    request = Request(dates.FIELD, f"value date effective {result.prompt}")
    found = _value(request, choice, {}, dates.UNITS[0], survey)
    if found is None:
        raise CorrectionError("The date in force must be a date that is on the page.", dates.FIELD.name)
    return taught_date(found[0], decisions, step, survey, "corrected")
