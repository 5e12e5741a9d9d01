"""Weigh the ranker's odds with the model's, and say whether the winner may be published."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

from extraction.fitting import within_limits
from extraction.lists import ListOption
from extraction.plan import CLAUSE, NAME, SHARED, Want
from extraction.ranking import Option, Rated
from extraction.scene import OUTER, SECTION, Scene
from extraction.schema import Kind
from extraction.words import mentions

BAR = 0.8
"""The confidence below which a reading is unsure."""

_LEAST_VOTE = 0.05
_VOTE_FOR_NOTHING = 0.2
_CONDITIONS = """
    more_than less_than greater_than over above under below at_least at_most except excluding only whose mas_de menos_de
    mayor_que menor_que superior inferior excepto solo mais_de acima abaixo exceto apenas piu_di meno_di tranne plus_de
    moins_de sauf seulement mehr_als weniger_als unter uber ausser nur sorted ordenad ordinat trie sortiert
"""


@dataclass(frozen=True)
class Verdict:
    option: Option | None
    confidence: float
    doubt: str = ""
    others: tuple[tuple[Option, float], ...] = ()

    @property
    def value(self) -> Any:
        return self.option.value if self.option else None


def say_of(billions: float | None) -> float:
    """The exponent on the model's odds. A small model can tip a close call; a large one can overturn the ranker."""
    if billions is None:
        return 1.0
    return 0.2 if billions < 1 else 0.5 if billions < 3 else 1.0 if billions < 12 else 1.5


def decide(
    ranked: Mapping[Want, Sequence[Option]],
    votes: Mapping[Want, Mapping[Option, float]],
    say: float,
    scene: Scene,
    prompt: str,
) -> dict[Want, Verdict]:
    verdicts = {
        want: _verdict(want, ranked[want], votes.get(want, {}), say, scene, prompt) for want in ranked
    }
    nothing_found = all(verdict.option is None for verdict in verdicts.values())
    for want, verdict in verdicts.items():
        twin = next(
            (other for other in verdicts if other is not want and _same_place(verdict, verdicts[other])), None
        )
        if nothing_found:
            verdicts[want] = replace(verdict, doubt="it is not on the page")
        elif twin and not verdict.doubt:
            verdicts[want] = replace(verdict, doubt=f"the same text was read as {twin.field.name} too")
    return verdicts


def _same_place(one: Verdict, other: Verdict) -> bool:
    if (
        one.option is None
        or other.option is None
        or isinstance(one.option, ListOption)
        or isinstance(other.option, ListOption)
    ):
        return False
    return one.option.best.candidate is other.option.best.candidate


def _verdict(
    want: Want,
    options: Sequence[Option],
    votes: Mapping[Option, float],
    say: float,
    scene: Scene,
    prompt: str,
) -> Verdict:
    weights = [option.chance * (votes.get(option, 0.0) + _LEAST_VOTE) ** say for option in options]
    nothing = max(0.0, 1 - sum(option.chance for option in options[:12])) * _VOTE_FOR_NOTHING**say
    total = sum(weights) + nothing
    weighed = sorted(
        zip(options, (weight / total for weight in weights), strict=True), key=lambda pair: -pair[1]
    )
    if (certainty := absence(want, options, scene)) or not weighed:
        doubt = "the schema requires it, but it" if want.field.required else "it" if certainty < BAR else ""
        return Verdict(None, certainty, doubt and f"{doubt} was not found on the page", tuple(weighed[:5]))
    option, confidence = weighed[0]
    doubt = (
        _list_doubt(want, option, prompt)
        if isinstance(option, ListOption)
        else _doubt(want, option.best, scene)
    )
    if not doubt and confidence < BAR:
        close = len(weighed) > 1 and weighed[1][1] > nothing / total
        doubt = (
            f"it may be {_named(option)} or {_named(weighed[1][0])}"
            if close
            else f"little on the page says that it is {_named(option)}"
        )
    return Verdict(
        option, min(confidence, 0.5 if doubt and confidence >= BAR else 0.99), doubt, tuple(weighed[1:6])
    )


def _named(option: Option) -> str:
    candidate = option.best.candidate
    start = "the list from " if isinstance(option, ListOption) else ""
    return f"{start}{candidate.quote[:60]!r}" + (f" ({candidate.caption[:60]})" if candidate.caption else "")


def absence(want: Want, options: Sequence[Option], scene: Scene) -> float:
    """How sure it is that the page has no such value; 0 if it may have one."""
    if not options:
        return 0.5
    if want.field.kind is Kind.LIST:
        return 0.0
    own = [(index, cue) for index, cue in enumerate(want.cues) if cue.weight == NAME]
    places = [place for option in options[:30] for place in option.places[:3]]
    for index, cue in own:
        # Every spelling of a currency or a country is known, so to find none is to know that it is not there.
        if cue.term.of_family("currency", "country") and not scene.offsets(cue.term):
            if all(place.strengths[index] < OUTER for place in places):
                listed = scene.lists_others(cue.term)
                if listed or cue.term.of_family("currency"):
                    return 0.9 if listed else 0.5
    unnamed = all(place.strengths[index] < SECTION for place in places for index, _ in own)
    return 0.5 if unnamed and options[0].chance < 0.3 else 0.0


def _doubt(want: Want, best: Rated, scene: Scene) -> str:
    """What no margin can make up for."""
    candidate, zones = best.candidate, scene.zones(best.candidate)
    if candidate.ambiguity:
        return candidate.ambiguity
    if best.signs.get("contradiction", 0) >= 0.6:
        return f"{candidate.quote!r} is labelled {candidate.caption!r}, which is not what was asked for"
    for cue, strength in zip(want.cues, best.strengths, strict=True):
        in_a_list = best.signs.get("unchosen row", 0) > 0
        if not strength and (cue.is_name or cue.is_entity) and in_a_list and "@latest" not in zones.standing:
            return f"{cue.term.word!r} is nowhere near {candidate.quote!r}"
        if (
            not strength
            and cue.is_entity
            and not cue.term.of_family("country")
            and candidate.kind is not Kind.DATE
        ):
            if cue.weight >= CLAUSE or candidate.kind is Kind.NUMBER:
                return f"{cue.term.word!r} is nowhere near {candidate.quote!r}"
    if best.signs.get("another name"):
        return f"{candidate.row[:60]!r} is only partly the name that was asked for"
    if candidate.number and candidate.number.approximate:
        return f"{candidate.quote!r} is a bound or an estimate"
    if (
        candidate.value == 0
        and isinstance(candidate.value, Decimal)
        and want.asks("price", "rate", weight=SHARED)
        and not want.asks("change", "shipping", "discount")
    ):
        return f"{candidate.quote!r} looks like a placeholder for a value that had not loaded"
    if (
        want.unit.power
        and not (candidate.number and candidate.number.power)
        and abs(Decimal(str(candidate.value)) if candidate.number else 0) >= 10 ** (want.unit.power + 1)
    ):
        return f"{candidate.quote!r} may not be in the unit that was asked for"
    return ""


def _list_doubt(want: Want, option: ListOption, prompt: str) -> str:
    if ambiguity := next((cell.ambiguity for cell in option.cells if cell.ambiguity), None):
        return ambiguity
    if missing := [
        column.field.name for column, slot in zip(want.columns, option.slots, strict=True) if slot is None
    ]:
        return f"no column was found for {', '.join(missing)}"
    if (
        mentions(prompt, _CONDITIONS)
        and re.search(r"\d|only|solo|apenas|nur|seulement|exce|sort|orden", prompt)
        and not option.limit
    ):
        return "the prompt sets a condition or an order, and the list is given whole, as the page has it"
    if not within_limits(option.value, want.field):
        return f"its {len(option.value)} records are outside the schema's limits"
    for column in want.columns:
        if column.field.required and any(record.get(column.field.path[0]) is None for record in option.value):
            return f"some records have no {column.field.name}, which the schema requires"
    return ""
