"""Learn from an accepted reading how to read the same fields again with no model, and replay it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import TypeAdapter, ValidationError

from extraction import doubts, locators
from extraction.candidate import Candidate
from extraction.deciding import BAR, Verdict
from extraction.fitting import Unit, fit, identity, pool, same, within_limits
from extraction.lists import ListOption
from extraction.locators import Locator
from extraction.plan import Want, make_plan
from extraction.ranking import Option, Rated, rank
from extraction.scene import Scene
from extraction.schema import Field, Kind, SchemaError, fields_of
from extraction.sheets import Sheet, find_sheets, records_of

FORMAT_VERSION = 1
CONFIDENCE = 0.99
_VOUCHES = 0.7


class Misfit(Exception):
    """The page is no longer as the recipe knew it. The message says how."""


@dataclass(frozen=True)
class Step:
    """How to read one field."""

    units: list[Unit]
    locators: list[Locator] = field(default_factory=list)
    """Every place where the value stood. Those that are found again must agree."""
    ranked_first: bool = False
    """The ranker chose the same value, so it can vouch for a place that has no label."""
    notation: str = ""
    """How an ambiguous figure was settled."""
    zero: bool = False
    absent: bool = False
    layout: str = ""
    slots: list[str | None] = field(default_factory=list)
    limit: int | None = None


@dataclass(frozen=True)
class Recipe:
    version: int
    task: str
    """A digest of the prompt. A recipe answers only the question that it was learned for."""
    schema: dict[str, Any]
    steps: dict[str, Step]

    def to_plain(self) -> dict[str, Any]:
        plain: dict[str, Any] = json.loads(json.dumps(asdict(self), default=float))
        return plain


def task_of(prompt: str) -> str:
    return hashlib.sha256(" ".join(prompt.split()).encode()).hexdigest()[:16]


def load(plain: Mapping[str, Any]) -> Recipe:
    if plain.get("version") != FORMAT_VERSION:
        raise Misfit(
            f"the recipe has format {plain.get('version')}, and only format {FORMAT_VERSION} can be read"
        )
    try:
        recipe = TypeAdapter(Recipe).validate_python(plain)
        fields_of(recipe.schema)
    except (ValidationError, SchemaError):
        raise Misfit("the recipe is damaged") from None
    return recipe


def learn(
    prompt: str,
    schema: dict[str, Any],
    verdicts: Mapping[Want, Verdict],
    firsts: Mapping[Want, Any],
    scene: Scene,
) -> Recipe:
    """`firsts` holds the ranker's own choice for each field."""
    steps = {}
    for want, verdict in verdicts.items():
        option = verdict.option
        if option is None:
            step = Step([want.unit], absent=True)
        elif isinstance(option, ListOption):
            step = _learn_list(want, option, scene)
        else:
            step = _learn_value(want, option, same(firsts.get(want), option.value), scene)
        steps[want.field.name] = step
    return Recipe(FORMAT_VERSION, task_of(prompt), schema, steps)


def _learn_value(want: Want, option: Option, ranked_first: bool, scene: Scene) -> Step:
    candidates, best = pool(scene.document, want.field, want.unit), option.best.candidate
    declared = [
        place.candidate for place in option.places if place.candidate.line is None and place.score > 2
    ]
    places = dict.fromkeys([best, *declared[: 1 if ranked_first else 0]])
    found = [locators.describe(place, want, candidates, scene, by_place=ranked_first) for place in places]
    notation = _notation(
        best,
        option.value if best.ambiguity and not same(fit(best, want.field, want.unit), option.value) else None,
    )
    return Step([want.unit], list(filter(None, found)), ranked_first, notation, option.value == 0)


def _notation(candidate: Candidate, overruled: Any = None) -> str:
    """`first` or `other`, for the reading of an ambiguous figure that was accepted, with its separators."""
    if not candidate.ambiguity:
        return ""
    marks = "".join(
        dict.fromkeys(
            mark
            for mark in (candidate.number.digits if candidate.number else candidate.quote)
            if mark in ".,/-"
        )
    )
    return f"{'first' if overruled is None else 'other'} {marks}"


def _learn_list(want: Want, option: ListOption, scene: Scene) -> Step:
    units = [column.unit for column in want.columns]
    step = Step(units, layout=option.sheet.layout, slots=list(option.slots), limit=option.limit)
    first = option.cells[0]
    twins = [cells[0] for _, cells in _readings(step, want.field, scene)]
    place = Locator(
        "list",
        label=locators.signature(first.label, dates=False) if option.sheet.layout == "line" else "",
        section=locators.sections(first, scene),
        classes=locators.paths(first)[1],
        needs_section=len(twins) > 1,
    )
    alike = [twin for twin in twins if _is_there(place, twin, scene)]
    if first not in alike:
        return step
    place = replace(place, twins=[alike.index(first), len(alike)] if len(alike) > 1 else [])
    return replace(
        step,
        locators=[place],
        notation=next((_notation(cell) for cell in option.cells if cell.ambiguity), ""),
    )


def _is_there(place: Locator, first: Candidate, scene: Scene) -> bool:
    if place.label and locators.signature(first.label, dates=False) != place.label:
        return False
    titles = locators.sections(first, scene)
    return titles == place.section or (
        not place.needs_section
        and locators.paths(first)[1] == place.classes
        and (not titles or not set(titles).isdisjoint(place.section))
    )


def _readings(step: Step, list_field: Field, scene: Scene) -> list[tuple[list[Any], list[Candidate]]]:
    """The list as each sheet that has the step's slots would give it."""
    fields = list(zip(list_field.columns, step.units, strict=False))

    def columns(sheet: Sheet) -> list[Any]:
        return [
            sheet.columns[f].get(slot) if slot else [None] * sheet.size
            for (f, _), slot in zip(fields, step.slots, strict=False)
        ]

    sheets = [
        sheet
        for sheet in find_sheets(scene.document, fields)
        if sheet.layout == step.layout and all(columns(sheet))
    ]
    found = [records_of(fields, columns(sheet))[: step.limit] for sheet in sheets]
    return [
        ([value for value, _ in rows], [cell for _, cells in rows for cell in cells])
        for rows in found
        if rows
    ]


class Replay:
    def __init__(self, recipe: Recipe, prompt: str, scene: Scene) -> None:
        self._recipe, self._prompt, self._scene = recipe, prompt, scene
        self._fields = fields_of(recipe.schema)

    def run(self) -> dict[Field, Verdict]:
        """Every field, or `Misfit`."""
        verdicts = {}
        for item in self._fields:
            step = self._recipe.steps.get(item.name)
            if (
                step is None
                or not (step.locators or step.absent)
                or len(step.units) != max(len(item.columns), 1)
            ):
                raise Misfit(f"it has no way to find {item.name}")
            read = self._absent if step.absent else self._list if item.kind is Kind.LIST else self._value
            verdicts[item] = read(item, step)
        return verdicts

    @cached_property
    def _ranked(self) -> dict[Field, tuple[Want, Sequence[Option]]]:
        wants = [want for want in make_plan(self._prompt, self._fields) if want.field.kind is not Kind.LIST]
        return {want.field: (want, options) for want, options in rank(wants, self._scene).items()}

    def _absent(self, item: Field, step: Step) -> Verdict:
        if item.kind is Kind.LIST or not doubts.has_no_trace(*self._ranked[item], self._scene):
            raise Misfit(f"{item.name} was absent, and may now be there")
        return Verdict(None, BAR)

    def _value(self, item: Field, step: Step) -> Verdict:
        unit = step.units[0]
        candidates = pool(self._scene.document, item, unit)
        labelled = any(not (place.unlabelled or place.key) for place in step.locators)
        if step.ranked_first and not labelled:
            found = self._vouched_for(item, step, candidates)
        else:
            found = [c for place in step.locators for c in locators.find(place, candidates, self._scene)]
        if labelled and not any(candidate.line for candidate in found):
            found = []  # Embedded data goes stale unnoticed; it confirms a label but does not replace one.
        values = [fit(self._settle(candidate, step, item), item, unit) for candidate in found]
        if len(set(map(identity, values))) > 1:
            raise Misfit(f"{item.name} now has several values")
        if not values or values[0] is None:
            raise Misfit(f"{item.name} is no longer where it was")
        if found[0].number and doubts.is_placeholder(found[0].number) and not step.zero:
            raise Misfit(f"{item.name} is zero, which may be a placeholder")
        return _replayed(found[0], values[0])

    def _vouched_for(self, item: Field, step: Step, candidates: list[Candidate]) -> list[Candidate]:
        """A place with no label proves little, so the ranker must choose the same value again."""
        want, options = self._ranked[item]
        if (
            not options
            or options[0].chance < _VOUCHES
            or doubts.about_subject(want, options[0].best, self._scene)
        ):
            return []
        found = [
            candidate
            for place in step.locators
            for candidate in (
                locators.find(place, candidates, self._scene)
                if place.key
                else locators.find_alike(place, candidates)
            )
        ]
        return [c for c in found if any(place.candidate is c for place in options[0].places)]

    def _settle(self, candidate: Candidate, step: Step, item: Field) -> Candidate:
        if not candidate.ambiguity:
            return candidate
        if step.notation == _notation(candidate):
            return candidate
        if candidate.other_reading is not None and step.notation == _notation(
            candidate, candidate.other_reading
        ):
            return replace(candidate, value=candidate.other_reading)
        raise Misfit(f"{item.name} has become ambiguous")

    def _list(self, item: Field, step: Step) -> Verdict:
        place = step.locators[0]
        found = [
            reading
            for reading in _readings(step, item, self._scene)
            if _is_there(place, reading[1][0], self._scene)
        ]
        index, count = place.twins or (0, 1)
        if len(found) != count or not within_limits(found[index][0], item):
            raise Misfit(f"the list {item.name} is no longer as it was")
        value, cells = found[index]
        if any(self._settle(cell, step, item) is not cell for cell in cells):
            raise Misfit(f"{item.name} has become ambiguous")
        if (numbers := [cell.number for cell in cells if cell.number]) and all(
            map(doubts.is_placeholder, numbers)
        ):
            raise Misfit(f"every figure of {item.name} is zero, which may be a placeholder")
        return _replayed(cells[0], value)


def _replayed(candidate: Candidate, value: Any) -> Verdict:
    rated = Rated(candidate, value, [], {}, 0.0)
    return Verdict(Option(value, rated, (rated,), 0.0, 1.0), CONFIDENCE)
