"""Rank the page's values for each field, with no model."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from extraction import features, shapes
from extraction.candidate import Candidate
from extraction.fitting import fit, identity, pool
from extraction.plan import CLAUSE, NAME, SHARED, UNIT, Want
from extraction.records import Record
from extraction.scene import CARD, HINT, OUTER, SECTION, Scene, closeness
from extraction.schema import Kind
from extraction.words import keys, terms

NOTHING = 2.5
"""The score of "it is not on the page", which a value must beat."""
_SHORTLIST = 150


@dataclass(eq=False, slots=True)
class Rated:
    candidate: Candidate
    value: Any
    strengths: list[float]
    """How strongly each of the field's cues is present."""
    signs: features.Signs
    score: float


@dataclass(frozen=True, eq=False)
class Option:
    """One value, at the best of the places where it stands."""

    value: Any
    best: Rated
    places: tuple[Rated, ...]
    score: float
    chance: float


def rate(want: Want, candidates: Sequence[Candidate], scene: Scene) -> list[Rated]:
    rated = []
    for candidate in candidates:
        if (value := fit(candidate, want.field, want.unit)) is not None:
            namesakes, excluded = (
                features.namesakes(want, candidate),
                features.excluded(want, candidate, scene),
            )
            strengths = [
                0.0 if cue.term.keys & (namesakes | excluded) else scene.strength(cue.term, candidate)
                for cue in want.cues
            ]
            signs = features.signs_of(want, candidate, strengths, scene)
            signs["another name"] = float(bool(namesakes))
            signs["another sort"] = max(signs["another sort"], float(bool(excluded)))
            rated.append(Rated(candidate, value, strengths, signs, features.score(signs)))
    return rated


def rank(wants: Sequence[Want], scene: Scene) -> dict[Want, list[Option]]:
    """Each field alone, then again knowing where the others are: fields asked together stand together."""
    rated = {}
    # In "the largest state, its area and its population" the first figure says which is largest.
    measured = next((want for want in wants if want.field.kind is not Kind.TEXT), None)
    for want in wants:
        entries = rate(want, pool(scene.document, want.field, want.unit), scene)
        _weigh_missed(want, entries, scene)
        _weigh_siblings(want, entries, scene)
        if want is measured or want.asks("extreme:min", "extreme:max"):
            _weigh_extremes(want, entries, scene)
        for entry in entries:
            entry.score = features.score(entry.signs)
        rated[want] = heapq.nlargest(_SHORTLIST, entries, key=_score)
    alone = {want: _options(rated[want]) for want in wants}
    for want in wants:
        anchors = [o for other in wants if other is not want for o in alone[other][:3] if o.chance > 0.1]
        for entry in rated[want]:
            _weigh_company(want, entry, anchors, len(wants) - 1, scene)
    return {want: _options(rated[want]) for want in wants}


def _score(entry: Rated) -> float:
    return entry.score


def _weigh_missed(want: Want, rated: list[Rated], scene: Scene) -> None:
    """A word of the prompt that labels some likely value counts against the values that lack it."""
    likely = [entry for entry in rated if not (entry.signs.get("unlikely shape") or entry.signs.get("prose"))]
    for index, cue in enumerate(want.cues):
        if cue.weight < SHARED or cue.is_generic or cue.term.keys & (scene.subject | want.excluded):
            continue
        if cue.term.means("date", *shapes.THINGS):
            continue
        if any(entry.strengths[index] >= CARD for entry in likely):
            sign = "missed name" if cue.is_name or cue.is_entity else "missed word"
            for entry in rated:
                if entry.strengths[index] < (SECTION if cue.is_name or cue.weight == NAME else OUTER):
                    entry.signs[sign] = max(entry.signs.get(sign, 0.0), cue.weight)


def _weigh_siblings(want: Want, rated: list[Rated], scene: Scene) -> None:
    """Within one table all else is equal, so the row and the column that fit best win clearly."""
    rows: dict[object, list[Rated]] = defaultdict(list)
    twins: dict[object, list[Rated]] = defaultdict(list)
    for entry in rated:
        candidate = entry.candidate
        if record := scene.listed_in(candidate):
            if entry.signs.get("unlikely shape", 0) < 1 and not entry.signs.get("a label itself"):
                rows[record].append(entry)
        if (
            candidate.line
            and not candidate.loose
            and (candidate.label or (candidate.row and candidate.column))
        ):
            twins[candidate.label, candidate.row, candidate.column].append(entry)
    for siblings in _columns(rated, scene):
        _pass_over(siblings, [_row_fit(want, entry.candidate, scene) for entry in siblings])
    for siblings in rows.values():
        _pass_over(siblings, [_column_fit(want, entry.candidate, scene) for entry in siblings])
    for siblings in twins.values():
        _weigh_twins(want, siblings, scene)


def _columns(rated: list[Rated], scene: Scene) -> list[list[Rated]]:
    columns: dict[object, list[Rated]] = defaultdict(list)
    for entry in rated:
        candidate = entry.candidate
        if record := scene.listed_in(candidate):
            role = candidate.column or (candidate.kind, bool(candidate.number and candidate.number.currency))
            columns[record.group, role].append(entry)
    return list(columns.values())


def _weigh_extremes(want: Want, rated: list[Rated], scene: Scene) -> None:
    for siblings in _columns(rated, scene):
        _mark_extreme(want, siblings, scene)
    own_prices = [
        entry
        for entry in rated
        if entry.signs.get("beside the title", 0) > 0.7
        and entry.signs.get("money")
        and not (
            entry.signs["another sort"] or entry.signs["unlikely shape"] or scene.listed_in(entry.candidate)
        )
    ]
    if len(own_prices) > 1 and want.asks("extreme:min") and not want.asks("extreme:min", weight=NAME):
        lowest = min(own_prices, key=lambda entry: entry.value)
        lowest.signs |= {"the extreme": 1.0, "contradiction": 0.0}


def _weigh_twins(want: Want, twins: list[Rated], scene: Scene) -> None:
    """The same label under several headings: the heading that the prompt names, or failing that the first."""
    if len({entry.candidate.section for entry in twins}) < 2:
        # Of the figures that follow one label, the first is its value, and the next a change or a share.
        for before, entry in pairwise(twins):
            follows = entry.candidate.start - before.candidate.end < 4 and entry.candidate.number
            if follows and not (
                before.candidate.struck or want.asks("change", "percent") or entry.signs.get("its unit")
            ):
                entry.signs["a later twin"] = 2.0 * (
                    not re.search("lowest|highest|price", entry.candidate.hints)
                )
        return
    # Here a unit tells too: "in dollars" beside "in pesos".
    telling = [c for c in want.cues if c.weight == UNIT or (c.weight >= SHARED and not c.is_generic)]
    sections = [scene.zones(entry.candidate).section for entry in twins]
    fits = [sum(max(c.weight, SHARED) for c in telling if c.term.keys & section) for section in sections]
    _pass_over(twins, fits)
    first = twins[fits.index(max(fits))].candidate.section
    for entry in twins:
        entry.signs["a later twin"] = float(entry.candidate.section != first)


def _row_fit(want: Want, candidate: Candidate, scene: Scene) -> float:
    """Of two rows with the name, the one that adds nothing to it is meant: Bitcoin, not Bitcoin Cash."""
    named = [text for text in candidate.row.split(" · ") if not keys(text).isdisjoint(want.keys)]
    added = min((len(features.strays(terms(text), want)) for text in named), default=0)
    default = features.is_default_row(want, scene.zones(candidate)) or scene.is_subject(candidate)
    return features.row_match(want, candidate, scene) - 0.12 * min(added, 3) + 0.42 * default


def _column_fit(want: Want, candidate: Candidate, scene: Scene) -> float:
    zones = scene.zones(candidate)
    own = zones.column | zones.label | zones.suffix
    latest = features.is_default_row(want, zones)
    return sum(cue.weight for cue in want.cues if cue.term.keys & own) + 0.42 * latest


def _pass_over(siblings: list[Rated], fits: list[float]) -> None:
    best = max(fits)
    for entry, match in zip(siblings, fits, strict=True):
        behind = 1.0 if match < best - 0.4 else 0.5 if match < best - 0.1 else 0.0
        entry.signs["passed over"] = max(behind, entry.signs.get("passed over", 0.0))


def _mark_extreme(want: Want, siblings: list[Rated], scene: Scene) -> None:
    """The cheapest or the highest of a column, when no label on the page has that word."""
    lowest, highest = (want.asks(f"extreme:{end}", weight=SHARED) for end in ("min", "max"))
    if lowest == highest or len({features.row_match(want, e.candidate, scene) for e in siblings}) > 1:
        return
    index = next(i for i, cue in enumerate(want.cues) if cue.term.of_family("extreme"))
    if any(entry.strengths[index] >= HINT or scene.is_suggestion(entry.candidate) for entry in siblings):
        return
    rivals = [entry for entry in siblings if _competes(want, entry, scene)]
    if len(rivals) > 1:
        for entry in siblings:
            entry.signs["passed over"] = 0.0
        winner = (min if lowest else max)(rivals, key=lambda entry: entry.value)
        winner.signs |= {"the extreme": 1.0, "unchosen row": 0.0}


def _competes(want: Want, entry: Rated, scene: Scene) -> bool:
    candidate = entry.candidate
    if not candidate.number or candidate.struck or "total" in scene.marks(candidate):
        return False
    if "@total" in scene.zones(candidate).row:
        return False
    return bool(
        candidate.column
        or candidate.number.currency
        or (not shapes.wants_a_price(want) and entry.signs.get("alone"))
    )


def _weigh_company(want: Want, entry: Rated, anchors: list[Option], others: int, scene: Scene) -> None:
    company = taken = 0.0
    for option in anchors:
        places = [place for place in option.places if place.score > option.best.score - 1][:4]
        if any(place.candidate is entry.candidate for place in places):
            taken = max(taken, option.chance * (option.best.score > entry.score + 0.5))
        else:
            company += option.chance * max(
                togetherness(entry.candidate, place.candidate, scene) for place in places
            )
    # Company chooses among values that fit; it does not make one fit.
    own = max(
        (s for cue, s in zip(want.cues, entry.strengths, strict=True) if cue.weight >= CLAUSE), default=0.0
    )
    by_shape = any(entry.signs.get(sign) for sign in ("a date", "money", "names its row"))
    fits = 1.0 if by_shape else min(1.0, 0.15 + (own / HINT) ** 2)
    if (record := scene.listed_in(entry.candidate)) and any(_chose(record, o, scene) for o in anchors):
        entry.signs["unchosen row"] = 0.0
    entry.signs |= {"with the others": fits * min(1.2, company / max(others, 1) ** 0.5), "taken": taken}
    entry.score = features.score(entry.signs)


def _chose(record: Record, option: Option, scene: Scene) -> bool:
    """Whether another field's words picked this record, and so picked it for all."""
    place = option.places[0]
    return (
        option.chance > 0.5
        and not place.signs.get("unchosen row")
        and scene.listed_in(place.candidate) is record
    )


def togetherness(one: Candidate, other: Candidate, scene: Scene) -> float:
    if one.line is None or other.line is None:
        return 0.4
    for mine in one.records:
        for theirs in other.records:
            if mine.group is theirs.group and scene.is_listing(mine.group):
                return 1.0 if mine is theirs else 0.8 if one.column == other.column else 0.4
    return max(
        closeness(scene.outline.apart(one.start, other.start) // 2),
        0.7 * closeness(abs(one.start - other.start)),
    )


def _options(rated: Sequence[Rated]) -> list[Option]:
    by_value: dict[Any, list[Rated]] = defaultdict(list)
    for entry in sorted(rated, key=_score, reverse=True):
        by_value[entry.candidate.kind, identity(entry.value)].append(entry)
    scored = [(_joint_score(places), places) for places in by_value.values()]
    top = max([NOTHING, *(score for score, _ in scored)])
    # The long tail of unrelated values says only that the page is long.
    weights = sorted((math.exp(score - top) for score, _ in scored), reverse=True)
    total = math.exp(NOTHING - top) + sum(weights[:12])
    options = [
        Option(_shown(places).value, _shown(places), tuple(places), score, math.exp(score - top) / total)
        for score, places in scored
    ]
    return sorted(options, key=lambda option: -option.score)


def _joint_score(places: list[Rated]) -> float:
    """A value that the page both shows and declares has two witnesses."""
    best = places[0]
    other = next((p for p in places if (p.candidate.line is None) != (best.candidate.line is None)), None)
    seconded = other is not None and best.candidate.kind is not Kind.BOOLEAN
    return best.score + (min(2.5, max(0.0, other.score - NOTHING + 1)) if other and seconded else 0.0)


def _shown(places: list[Rated]) -> Rated:
    """Evidence that a visitor can see is better than embedded data, if it is labelled about as well."""
    return next((p for p in places if p.candidate.line and p.score > places[0].score - 3), places[0])
