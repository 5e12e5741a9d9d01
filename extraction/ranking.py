"""Rank the page's values for each field, with no model."""

import heapq
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from extraction import features
from extraction.candidate import Candidate
from extraction.fitting import fit, identity, pool
from extraction.plan import Want
from extraction.scene import Scene, closeness
from extraction.schema import Kind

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
    parts, rated = features.shares(want), []
    for candidate in candidates:
        if (value := fit(candidate, want.field, want.unit)) is not None:
            namesakes = features.namesakes(want, candidate)
            strengths = [
                0.0 if cue.term.keys & namesakes else scene.strength(cue.term, candidate) for cue in want.cues
            ]
            signs = features.signs_of(want, candidate, strengths, parts, scene)
            signs["another name"] = float(bool(namesakes))
            rated.append(Rated(candidate, value, strengths, signs, features.score(signs)))
    return rated


def rank(wants: Sequence[Want], scene: Scene) -> dict[Want, list[Option]]:
    """Each field alone, then again knowing where the others are: fields asked together stand together."""
    rated = {
        want: heapq.nlargest(
            _SHORTLIST, rate(want, pool(scene.document, want.field, want.unit), scene), key=_score
        )
        for want in wants
    }
    for want in wants:
        _weigh_siblings(want, rated[want], scene)
    alone = {want: _options(rated[want]) for want in wants}
    for want in wants:
        anchors = [(other, option) for other in wants if other is not want for option in alone[other][:3]]
        anchors = [(other, option) for other, option in anchors if option.chance > 0.1]
        for entry in rated[want]:
            _weigh_company(entry, anchors, len(wants) - 1, scene)
    return {want: _options(rated[want]) for want in wants}


def _score(entry: Rated) -> float:
    return entry.score


def _weigh_siblings(want: Want, rated: list[Rated], scene: Scene) -> None:
    """Within one table all else is equal, so the row and the column that fit best win clearly."""
    fits: dict[object, list[tuple[float, Rated]]] = defaultdict(list)
    twins: dict[object, Rated] = {}
    for entry in sorted(rated, key=lambda entry: entry.candidate.start):
        candidate, zones = entry.candidate, scene.zones(entry.candidate)
        if record := scene.listed_in(candidate):
            fits[record.group, candidate.column].append((features.row_match(want, candidate, scene), entry))
            own = zones.column | zones.label
            fits[record].append((sum(cue.weight for cue in want.cues if cue.term.keys & own), entry))
        if candidate.line and (candidate.label or (candidate.row and candidate.column)):
            first = twins.setdefault((candidate.label, candidate.row, candidate.column), entry)
            entry.signs["a later twin"] = float(first.candidate.line is not candidate.line)
    for siblings in fits.values():
        best = max(match for match, _ in siblings)
        for match, entry in siblings:
            if match < best - 0.4:
                entry.signs["passed over"] = 1.0
    for entry in rated:
        entry.score = features.score(entry.signs)


def _weigh_company(entry: Rated, anchors: list[tuple[Want, Option]], others: int, scene: Scene) -> None:
    company = taken = 0.0
    for _, option in anchors:
        places = [place for place in option.places if place.score > option.best.score - 1][:4]
        if any(place.candidate is entry.candidate for place in places):
            taken = max(taken, option.chance * (option.best.score > entry.score + 0.5))
        else:
            company += option.chance * max(
                togetherness(entry.candidate, place.candidate, scene) for place in places
            )
    entry.signs |= {"with the others": company / max(others, 1) ** 0.5, "taken": taken}
    entry.score = features.score(entry.signs)


def togetherness(one: Candidate, other: Candidate, scene: Scene) -> float:
    if one.line is None or other.line is None:
        return 0.4
    for mine in one.records:
        for theirs in other.records:
            if mine.group is theirs.group and scene.is_listing(mine.group):
                return 1.0 if mine is theirs else 0.8 if one.column == other.column else 0.4
    return max(closeness(scene.apart(one, other) // 2), 0.7 * closeness(abs(one.start - other.start)))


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
