"""Reasons not to publish a value that no margin over its rivals can make up for, and signs that there is none."""

import re
from collections.abc import Sequence
from decimal import Decimal

from extraction import shapes
from extraction.fitting import within_limits
from extraction.lists import ListOption
from extraction.numerals import Number
from extraction.plan import CLAUSE, NAME, SHARED, Want
from extraction.ranking import Option, Rated
from extraction.scene import HINT, OUTER, Scene
from extraction.schema import Kind
from extraction.words import mentions

SURELY_ABSENT, PERHAPS_ABSENT = 0.9, 0.5
_PRESENT = 0.45
_COMPARISONS = """
    more_than less_than greater_than cheaper_than over above under below at_least at_most mas_de menos_de mayor_que
    menor_que superior inferior mais_de acima abaixo piu_di meno_di plus_de moins_de mehr_als weniger_als unter uber
"""
_FILTERS = """
    except excluding only whose sorted excepto salvo solo cuyo cuya ordenado ordenada exceto apenas somente tranne
    ordinati sauf seulement uniquement trie ausser nur sortiert
"""


def support(want: Want, option: Option) -> float:
    """From 0 to 1, how much of the field's name the page bears out. A clear winner among misfits is still a misfit."""
    if isinstance(option, ListOption):
        return 1.0
    return max(
        _support(want, place) for place in option.places[:3] if place.score > option.places[0].score - 3
    )


def _support(want: Want, place: Rated) -> float:
    signs, kind = place.signs, place.candidate.kind
    by_shape = {
        "price": signs.get("money", 0) > 0,
        "date": kind is Kind.DATE,
        "name": any(signs.get(sign, 0) > 0 for sign in ("main heading", "in the title", "names its row")),
    }
    by_shape |= {thing: by_shape["name"] for thing in ("item", "work", "team", "player", "city", "country")}
    by_shape |= {"deal:offer": by_shape["price"] and not place.candidate.struck, "rate": kind is Kind.NUMBER}
    by_shape |= dict.fromkeys(("extreme:min", "extreme:max"), signs.get("the extreme", 0) > 0)
    pairs = list(zip(want.cues, place.strengths, strict=True))
    found = {cue: s >= _PRESENT or cue.term.means(*(c for c in by_shape if by_shape[c])) for cue, s in pairs}
    named = [cue for cue in found if cue.weight == NAME]
    missing = [cue for cue in named if not found[cue] and not cue.is_generic]
    # The prompt may put in the page's words what the field's name puts in others.
    paraphrased = any(s >= HINT and cue.weight == CLAUSE and not cue.is_generic for cue, s in pairs)
    if not any(found[cue] for cue in named) and not paraphrased:
        return 0.9 if not missing and any(s >= HINT for _, s in pairs) else 0.4
    stranger = any(
        cue.is_name and cue.weight >= CLAUSE and not (s or cue.term.is_known) for cue, s in pairs
    ) and bool(place.candidate.column)
    if stranger and not any(cue.is_name and s >= HINT for cue, s in pairs if not cue.is_entity):
        return 0.75
    if missing and (
        signs.get("stray words") or (not paraphrased and any(cue.term.is_known for cue in missing))
    ):
        return 0.75
    return 1.0


def absence(want: Want, options: Sequence[Option], scene: Scene) -> float:
    """How sure it is that the page has no such value; 0 if nothing says so."""
    if not options:
        return PERHAPS_ABSENT
    if want.field.kind is Kind.LIST:
        return 0.0
    places = [place for option in options[:30] for place in option.places[:3]]
    for index, cue in enumerate(want.cues):
        strongest = max(place.strengths[index] for place in places)
        nowhere = not strongest and not scene.offsets(cue.term)
        if (
            cue.weight == NAME
            and cue.term.of_family("currency", "country")
            and strongest < OUTER
            and not scene.offsets(cue.term)
        ):
            # The names of currencies and countries are known, so a list of others that lacks this one lacks it.
            if scene.lists_others(cue.term):
                return SURELY_ABSENT
        if (
            cue.weight == NAME
            and cue.term.means("deal:regular")
            and shapes.wants_a_price(want)
            and strongest < _PRESENT
        ):
            prices = {
                p.value
                for p in places
                if p.signs.get("beside the title", 0) > 0.5
                and not p.signs["another sort"]
                and not p.signs["unlikely shape"]
            }
            return SURELY_ABSENT if len(prices) == 1 else PERHAPS_ABSENT
        if (
            nowhere
            and cue.is_name
            and cue.weight >= SHARED
            and options[0].best.signs.get("unchosen row")
            and options[0].chance < 0.7
        ):
            return PERHAPS_ABSENT
    return 0.0


def has_no_trace(want: Want, options: Sequence[Option], scene: Scene) -> bool:
    """Whether a field that was absent from an earlier page shows no sign of being on this one."""
    return bool(absence(want, options, scene)) or all(support(want, option) < 0.5 for option in options[:30])


def doubt(want: Want, option: Option, scene: Scene, prompt: str) -> str:
    if isinstance(option, ListOption):
        return _about_list(want, option, prompt)
    return about_subject(want, option.best, scene) or _about_figure(want, option.best)


def about_subject(want: Want, best: Rated, scene: Scene) -> str:
    candidate = best.candidate
    if best.signs.get("contradiction", 0) >= 0.6:
        return f"{candidate.quote!r} is labelled {candidate.caption!r}, which is not what was asked for"
    if best.signs.get("another name"):
        return f"{candidate.caption[:60]!r} is only partly the name that was asked for"
    unchosen = best.signs.get("unchosen row", 0) > 0
    for cue, strength in zip(want.cues, best.strengths, strict=True):
        # A page seldom repeats its own country or currency, but it does name the others.
        taken_for_granted = (
            cue.term.of_family("country", "currency")
            and cue.weight < NAME
            and (scene.offsets(cue.term) or not scene.lists_others(cue.term))
        )
        needed = (
            cue.is_entity and candidate.kind is Kind.NUMBER and cue.weight >= SHARED and not taken_for_granted
        )
        if not strength and (needed or (unchosen and (cue.is_name or cue.is_entity))):
            return f"{cue.term.word!r} is nowhere near {candidate.quote!r}"
    return ""


def _about_figure(want: Want, best: Rated) -> str:
    candidate, number = best.candidate, best.candidate.number
    if candidate.ambiguity:
        return candidate.ambiguity
    if number is None:
        return ""
    if number.approximate:
        return f"{candidate.quote!r} is a bound or an estimate"
    if is_placeholder(number) and not want.asks("change", "shipping", "discount", "rain", "tax", "prize"):
        return f"{candidate.quote!r} may be a placeholder for a value that had not loaded"
    if want.unit.power and not number.power and abs(number.value) >= Decimal(10) ** (want.unit.power + 1):
        return f"{candidate.quote!r} may not be in the unit that was asked for"
    return ""


def is_placeholder(number: Number) -> bool:
    """`0,00` is what many pages show until a script fills in the real figure."""
    return number.value == 0 and not number.digits.isdigit()


def _about_list(want: Want, option: ListOption, prompt: str) -> str:
    if ambiguity := next((cell.ambiguity for cell in option.cells if cell.ambiguity), None):
        return ambiguity
    if missing := [
        column.field.name for column, slot in zip(want.columns, option.slots, strict=True) if slot is None
    ]:
        return f"no column was found for {', '.join(missing)}"
    compares = mentions(prompt, _COMPARISONS) and re.search(r"\d", prompt)
    if (compares or mentions(prompt, _FILTERS)) and not option.limit:
        return "the prompt sets a condition or an order, and the list is given whole, as the page has it"
    if (numbers := [cell.number for cell in option.cells if cell.number]) and all(
        map(is_placeholder, numbers)
    ):
        return "every figure is zero, which may be a placeholder"
    if not within_limits(option.value, want.field):
        return f"its {len(option.value)} records are outside the schema's limits"
    for column in want.columns:
        if column.field.required and any(record.get(column.field.path[0]) is None for record in option.value):
            return f"some records have no {column.field.name}, which the schema requires"
    return ""
