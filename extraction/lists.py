"""Rank the ways of reading a list of records: which group, and which of its columns for each field."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from extraction import features, shapes
from extraction.candidate import Candidate
from extraction.fitting import identity
from extraction.groups import is_figure
from extraction.plan import CLAUSE, Want
from extraction.ranking import Option, Rated, rate
from extraction.scene import SECTION, Scene
from extraction.schema import Kind
from extraction.sheets import Column, Sheet, find_sheets, records_of
from extraction.vocabulary import COUNTS
from extraction.words import fold, terms

_SAMPLE = 5
_MISSING = -2.0
_NOTHING = 2.0
_ABOUT_THE_VALUE = frozenset(
    [
        "stray words",
        "stray meaning",
        "contradiction",
        "rival's label",
        "another sort",
        "struck",
        "unlikely shape",
        "money",
        "a date",
        "fragment",
    ]
)
_COUNT = rf"(\d{{1,3}}|{'|'.join(COUNTS)})"
_LEADING = r"(?:top|first|primer[oa]s|primeir[oa]s|prim[ie]|premier(?:e?s)|ersten)"
_FIRST_FEW = re.compile(rf"\b{_LEADING}[ -]{_COUNT}\b|\b{_COUNT} {_LEADING}\b")


@dataclass(frozen=True, eq=False)
class ListOption(Option):
    """`places` holds the first record's values, in the order of the fields."""

    sheet: Sheet
    slots: tuple[str | None, ...]
    cells: tuple[Candidate, ...]
    limit: int | None


@dataclass(frozen=True)
class _Pick:
    slot: str | None
    score: float
    column: Column
    first: Rated | None


def first_few(prompt: str) -> int | None:
    """The 3 of "the top three"."""
    match = _FIRST_FEW.search(fold(prompt))
    count = (match[1] or match[2]) if match else ""
    return int(count) if count.isdigit() else COUNTS.get(count)


def rank_lists(want: Want, scene: Scene, prompt: str) -> list[Option]:
    fields = [(column.field, column.unit) for column in want.columns]
    limit = first_few(prompt) or want.field.limit("maxItems")
    readings = []
    for sheet in find_sheets(scene.document, fields):
        readings += [(score, sheet, picks) for score, picks in _assignments(want, sheet, scene)]
    readings.sort(key=lambda reading: -reading[0])
    distinct: dict[Any, tuple[float, Sheet, tuple[_Pick, ...], list[tuple[Any, list[Candidate]]]]] = {}
    for score, sheet, picks in readings[:24]:
        if records := records_of(fields, [pick.column for pick in picks])[: limit and int(limit)]:
            distinct.setdefault(identity([value for value, _ in records]), (score, sheet, picks, records))
    nothing = _NOTHING * len(fields) ** 0.5
    top = max([nothing, *(reading[0] for reading in distinct.values())])
    total = math.exp(nothing - top) + sum(math.exp(reading[0] - top) for reading in distinct.values())
    options: list[Option] = []
    for score, sheet, picks, records in distinct.values():
        firsts = tuple(pick.first for pick in picks if pick.first)
        cells = tuple(cell for _, row in records for cell in row)
        slots, chance = tuple(pick.slot for pick in picks), math.exp(score - top) / total
        value = [value for value, _ in records]
        options.append(
            ListOption(value, firsts[0], firsts, score, chance, sheet, slots, cells, limit and int(limit))
        )
    return options


def _assignments(want: Want, sheet: Sheet, scene: Scene) -> Iterator[tuple[float, tuple[_Pick, ...]]]:
    if not all(sheet.columns.values()) and sum(map(bool, sheet.columns.values())) <= len(sheet.columns) / 2:
        return
    beams: list[tuple[float, tuple[_Pick, ...]]] = [(0.0, ())]
    for column in want.columns:
        picks = _picks(column, sheet, scene)
        extended = [
            (s + pick.score, (*chosen, pick))
            for (s, chosen), pick in itertools.product(beams, picks)
            if not _clashes(pick, chosen)
        ]
        beams = sorted(extended, key=lambda beam: -beam[0])[:12]
    for score, chosen in beams[:6]:
        if firsts := [pick.first.candidate for pick in chosen if pick.first]:
            yield score + _fitness(want, sheet, firsts, scene), chosen


def _clashes(pick: _Pick, chosen: tuple[_Pick, ...]) -> bool:
    def overlap(one: Candidate | None, other: Candidate | None) -> bool:
        return bool(one and other and one.start < other.end and other.start < one.end)

    return any(
        overlap(a, b) for other in chosen for a, b in zip(pick.column[:3], other.column[:3], strict=True)
    )


def _picks(want: Want, sheet: Sheet, scene: Scene) -> list[_Pick]:
    picks = {(): _Pick(None, _MISSING, [None] * sheet.size, None)}
    for slot, column in sheet.columns[want.field].items():
        filled = list(filter(None, column))
        if len(filled) < sheet.size / 5 or (key := tuple(column)) in picks:
            continue
        sample = filled[:_SAMPLE]
        if not (rated := rate(want, sample, scene)):
            continue
        score = fmean(_as_column(want, entry, sheet, scene) for entry in rated)
        score -= 8 * (1 - len(filled) / sheet.size) * (0.3 if rated[0].candidate.struck else 1) + 6 * (
            1 - len(rated) / len(sample)
        )
        if rated[0].candidate.kind is Kind.TEXT and len(filled) > 1:
            score -= (
                3 * (1 - len({cell.quote for cell in filled}) / len(filled)) * (not rated[0].candidate.column)
            )
        picks[key] = _Pick(slot, score, column, rated[0])  # type: ignore[index]
    return sorted(picks.values(), key=lambda pick: -pick.score)[:5]


def _as_column(want: Want, entry: Rated, sheet: Sheet, scene: Scene) -> float:
    candidate, zones = entry.candidate, scene.zones(entry.candidate)
    across = sheet.layout == "columns"
    places = (
        (zones.row if across else zones.label | zones.column, 1.0),
        (zones.suffix, 0.85),
        (zones.hints, 0.7),
    )
    words = 0.0
    for cue, part in zip(want.cues, want.shares, strict=True):
        own = part * (1.0 if cue.weight >= CLAUSE else 0.5)
        words += own * next((worth for found, worth in places if not found.isdisjoint(cue.term.keys)), 0.0)
    signs = {name: amount for name, amount in entry.signs.items() if name in _ABOUT_THE_VALUE}
    if across or (candidate.label and candidate.label in candidate.row):
        signs["stray words"] = signs["stray meaning"] = 0  # The label is the record's own name.
    if candidate.kind is Kind.TEXT:
        signs["unlikely shape"] = max(
            signs["unlikely shape"], 1.5 * (is_figure(candidate.quote) and not words)
        )
        is_code = want.asks("code", "barcode") and candidate.quote.isupper() and " " not in candidate.quote
        names = scene.names_its_row(candidate) or (across and not candidate.records)
        signs["names its row"] = (
            0.6 * (is_code or (names and not want.asks("code"))) * (1.5 if shapes.wants_a_name(want) else 0.7)
        )
        signs["a label itself"] = float(
            candidate.form == "labelled" or not any(map(str.isalnum, candidate.quote))
        )
    return 1.0 + features.score({**signs, "words": words})


def _fitness(want: Want, sheet: Sheet, firsts: list[Candidate], scene: Scene) -> float:
    """How well the group as a whole answers to the prompt."""
    parts = want.shares
    about = [max(scene.strength(cue.term, first) for first in firsts) for cue in want.cues]
    zones = scene.zones(firsts[0])
    signs = {
        "words": sum(
            part * (0.85 if strength >= SECTION else 0.7 * strength)
            for part, strength in zip(parts, about, strict=True)
        ),
        "marginal": float(scene.is_marginal(firsts[0])),
        "contradiction": features.contradiction(want, zones, sections_only=True),
        "another sort": features.section_sort(want, zones),
        "stale": scene.staleness(firsts[0]),
        "early": 1 - firsts[0].start / len(scene.outline.text),
    }
    # A list of currencies or countries is known by its members, whatever its heading says.
    kinds = [family for family in ("currency", "country") if want.asks(family)]
    members = any(
        term.of_family(*kinds) for first in firsts if first.kind is Kind.TEXT for term in terms(first.quote)
    )
    return (
        features.score(signs)
        + math.log(min(sheet.size, 12))
        + 5.0 * members
        - 1.5 * (sheet.layout == "columns")
    )
