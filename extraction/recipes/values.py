"""Learn where a single value stands and what stands round it, and read it again."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from extraction.candidates.candidate import Candidate, Form
from extraction.candidates.coerce import candidates_for, coerce, same
from extraction.checks import Request
from extraction.checks.values import ambiguity_code, nines
from extraction.chosen import ChosenValue
from extraction.recipes import locators, spans
from extraction.recipes.comparison import NAMES, difference
from extraction.recipes.format import Identity, Layout, Locator
from extraction.recipes.identity import identity_of, without_values
from extraction.recipes.masking import digest, fits, stems, telling_stems, without_multipliers
from extraction.recipes.neighbours import box_of, change_of_neighbours, watch
from extraction.recipes.notes import was_there
from extraction.recipes.outcome import Outcome
from extraction.recipes.survey import Survey
from extraction.recipes.wording import change_of_notation, settled
from extraction.schema import Field, Kind, Unit
from extraction.text.recipe_words import has
from extraction.text.strings import split_identifier

_QUOTES = re.compile("[\"'“”‘’]")
_ANOTHER_PIECE = re.compile(r" [-–—|·] ")


def learn_value(
    choice: ChosenValue,
    request: Request,
    unit: Unit,
    others: Sequence[Candidate],
    survey: Survey,
    earlier: Locator | None = None,
) -> Layout:
    candidate, field = spans.firmly_cut(choice.candidate, survey), request.field
    locator = locators.describe(candidate, request, unit, others, survey, earlier)
    identity = identity_of(
        candidate, locator, locators.pool(locator, field, unit, survey), survey, learning=True
    )
    marks = {"shown": "yes"} if candidate.key and _is_shown(choice.value, field, unit, survey) else {}
    marks |= {"line": locators.line_digest(candidate.line.text)} if candidate.line else {}
    marks |= {"beside": _lines_beside(candidate, survey)} if locator.among[1:] > [1] else {}
    marks |= {"plus": "yes"} if _has_a_plus(candidate) else {}
    marks |= {"aloof": "yes"} if _says_nothing_of_it(candidate, request) else {}
    return Layout(
        locator,
        without_values(replace(identity, aspects=identity.aspects | marks), others, survey),
        _declared_keys(choice, request, unit, survey) if candidate.line else [],
        overruled=candidate.other_reading is not None and candidate.value == candidate.other_reading,
        size=float(abs(candidate.value)) if isinstance(candidate.value, Decimal) else 0,
        box=box_of(candidate, survey),
        watch=watch(candidate, locator, others, survey),
    )


def _says_nothing_of_it(candidate: Candidate, request: Request) -> bool:
    """Any short line reads as true, and one of the template's own is there on every sibling."""
    if candidate.form is not Form.STATEMENT or candidate.value is not True:
        return False
    said = f"{candidate.quote} {candidate.hints}"
    return telling_stems(request.text).isdisjoint(stems(said)) and not has(said, "availability", "buy")


def _lines_beside(candidate: Candidate, survey: Survey) -> str:
    """Digests, with their figures: masked, a list's dates are all alike."""
    own = candidate.line
    assert own is not None
    lines = (survey.neighbour(own, step) for step in (-1, 1))
    return " ".join(digest(line.text) for line in lines if line and line.text != own.text)


def _has_a_plus(candidate: Candidate) -> bool:
    return candidate.number is not None and (
        candidate.quote.startswith("+") or candidate.before.endswith("+")
    )


def _is_shown(value: object, field: Field, unit: Unit, survey: Survey) -> bool:
    if isinstance(value, bool | str):
        return False
    shown = (c for c in candidates_for(survey.document, field, unit, False) if c.line and not c.is_old)
    return any(same(coerce(candidate, field, unit), value) for candidate in shown)


def is_distinctive(value: object) -> bool:
    """Whether a page would hardly have it twice by chance."""
    if isinstance(value, Decimal | int):
        return len(Decimal(value).normalize().as_tuple().digits) >= 3
    return isinstance(value, str) and len(value) >= 3


def _declared_keys(choice: ChosenValue, request: Request, unit: Unit, survey: Survey) -> list[str]:
    field = request.field
    embedded = (c for c in candidates_for(survey.document, field, unit, False) if c.key)
    keys = list(dict.fromkeys(c.key for c in embedded if same(coerce(c, field, unit), choice.value)))
    names = {key: stems(split_identifier(key.partition(".")[2])) for key in keys}
    own = telling_stems(request.own_words)
    said = own | telling_stems(f"{choice.candidate.label} {choice.candidate.hints}")
    asked, named = ([key for key in keys if names[key] & words] for words in (own, said))
    if is_distinctive(choice.value):
        return (named or keys)[:3]
    # A small number may be under several keys by chance, and only one of them will go on agreeing.
    found = asked or named
    return found[:3] if len({frozenset(names[key]) for key in (asked or keys)}) == 1 else []


def replay_value(field: Field, unit: Unit, layout: Layout, survey: Survey) -> Outcome:
    locator = layout.locator
    assert locator is not None
    found = locators.pool(locator, field, unit, survey)
    if place := locators.find(locator, found, survey):
        outcome = judge(place, field, unit, layout, found, survey)
    else:
        outcome = _elsewhere(field, unit, layout, found, survey)
    if not survey.is_same_page:
        outcome = _on_a_sibling(outcome, field, unit, layout, survey)
    return outcome if outcome.change else replace(outcome, change=_parted(outcome, field, unit, survey))


def _elsewhere(field: Field, unit: Unit, layout: Layout, found: list[Candidate], survey: Survey) -> Outcome:
    assert layout.locator is not None
    places = locators.relabelled(layout.locator, field, unit, survey)
    # On a sibling a like name is more often another field's, and embedded data is the better guide.
    if not places and (survey.is_same_page or layout.identity.aspects.get("column")):
        places = locators.lookalikes(layout.locator, found, survey)
        if layout.locator.is_named:
            places = [place for place in places if not was_there(place, layout.identity, survey)]
    if len(places) == 1 and (layout.locator.is_named or not layout.locator.twins):
        return replace(judge(places[0], field, unit, layout, found, survey), is_guess=True)
    names = " · ".join(filter(None, (layout.identity.aspects.get(name) for name in NAMES)))
    if len(locators.namesakes(layout.locator, found, survey)) > 1:
        return Outcome(None, f"`{names}` now stands over several values", layout)
    return Outcome(
        None, f"it used to be {f'under `{names}`' if names else 'on the page'}, and is gone", layout
    )


def judge(
    place: Candidate, field: Field, unit: Unit, layout: Layout, found: list[Candidate], survey: Survey
) -> Outcome:
    """Compare what is at a place with what the layout knew."""
    assert layout.locator is not None
    then = layout.identity
    candidate = settled(place, then.notation)
    if layout.overruled and candidate.other_reading is not None and ambiguity_code(place) in layout.accepted:
        candidate = replace(candidate, value=candidate.other_reading)
    value = coerce(candidate, field, unit)
    if value is None:
        return Outcome(None, f"{place.quote!r} is not of its type, or not within its limits", layout)
    now = identity_of(place, layout.locator, found, survey)
    then = _in_its_next_magnitude(then, now, candidate, layout)
    if layout.locator.traits.get("heading") and not survey.is_same_page:
        # The rest of a main heading is the sibling's own subject.
        now = replace(now, aspects={name: text for name, text in now.aspects.items() if name != "text"})
    change = (
        difference(then, now, survey)
        or change_of_notation(candidate, then.notation)
        or _change_of_statement(then, now, candidate, layout)
        or (_not_the_value(candidate, value, field, unit, layout, survey) if survey.is_same_page else "")
    )
    if not change and _has_slid(place, layout, found, survey):
        change = f"it is gone, and {place.quote[:60]!r} has moved into its place"
    return Outcome(ChosenValue(value, candidate), change, layout)


def _has_slid(place: Candidate, layout: Layout, found: list[Candidate], survey: Survey) -> bool:
    locator, beside = layout.locator, layout.identity.aspects.get("beside", "").split()
    if not (locator and place.line and survey.is_same_page) or locator.is_named or locator.standing:
        return False
    return digest(place.line.text) in beside and locators.are_fewer(locator, found, survey)


def _in_its_next_magnitude(then: Identity, now: Identity, candidate: Candidate, layout: Layout) -> Identity:
    """`948M` may grow into `1.02B`: the value's own past shows that the multiplier was read rightly."""
    number, texts = candidate.number, [identity.aspects.get("text", "") for identity in (then, now)]
    if number is None or texts[0] == texts[1] or not layout.size / 2 < abs(number.value) < layout.size * 2:
        return then
    if not fits(*map(without_multipliers, texts[::-1])):
        return then
    old, new = (set(identity.aspects.get("units", "").split(", ")) for identity in (then, now))
    # The `M` of a count was also kept as metres.
    are_alike = all(without_multipliers(f"$#{unit}") == "$#" for unit in old ^ new)
    taken = {name: now.aspects[name] for name in ("text", "units")} if are_alike else {}
    return replace(then, aspects=then.aspects | taken)


def _change_of_statement(then: Identity, now: Identity, candidate: Candidate, layout: Layout) -> str:
    """Any short line reads as true, so new words are believed only as a denial, or as the end of one."""
    old, new = then.aspects.get("statement"), now.aspects.get("statement")
    if old is None or new is None or fits(new, old) or candidate.value is False:
        return ""
    return "" if stems(new) and stems(new) <= stems(old) else f"it said `{old}` and now says `{new}`"


def _not_the_value(
    candidate: Candidate, value: object, field: Field, unit: Unit, layout: Layout, survey: Survey
) -> str:
    locator, aspects = layout.locator, layout.identity.aspects
    assert locator is not None
    number = candidate.number
    if survey.holds_sentinels and number and nines(number) >= 4 and abs(number.value) > 3 * layout.size > 0:
        return f"{candidate.quote!r} may be a placeholder for a missing value"
    if aspects.get("plus") and number and number.value > 0 and not _has_a_plus(candidate):
        return f"it was written with its sign, and {candidate.quote!r} has none"
    if not layout.identity.partial and (change := change_of_neighbours(candidate, layout, survey)):
        return change
    if aspects.get("shown") and not _is_shown(value, field, unit, survey):
        return f"the page declares {candidate.quote!r}, and no longer shows it"
    if candidate.line and candidate.kind in (Kind.TEXT, Kind.BOOLEAN) and not locator.standing:
        beside = {locator.traits.get("before"), locator.traits.get("after")} - {aspects.get("line")}
        if locators.line_digest(candidate.line.text) in beside:
            return f"it is gone, and {candidate.quote[:60]!r} has moved into its place"
    return ""


def _parted(outcome: Outcome, field: Field, unit: Unit, survey: Survey) -> str:
    assert outcome.layout is not None and outcome.choice is not None
    for echo in outcome.layout.echoes:
        other = locators.find(echo, locators.pool(echo, field, unit, survey), survey)
        if other and not same(coerce(other, field, unit), outcome.choice.value):
            return (
                f"its value was typed when it stood in two places, and {other.caption[:60]!r} now has "
                f"{other.quote!r}: say which is meant"
            )
    return ""


def _on_a_sibling(outcome: Outcome, field: Field, unit: Unit, layout: Layout, survey: Survey) -> Outcome:
    """No notes vouch for a place on another page, so embedded data and firm markup must."""
    locator, choice = layout.locator, outcome.choice
    assert locator is not None
    embedded = [c for c in candidates_for(survey.document, field, unit, False) if c.key in layout.declared]
    values = (
        ChosenValue(coerce(c, field, unit), c)
        for c in sorted(embedded, key=lambda c: layout.declared.index(c.key))
    )
    declared = [found for found in values if found.value is not None]
    is_money = bool(layout.identity.aspects.get("sign"))
    if choice and declared:
        if any(same(choice.value, other.value) for other in declared):
            return outcome if is_money else replace(outcome, change="")
        shown, said = (str(found.value).casefold() for found in (choice, declared[0]))
        is_longer = shown.startswith(said)
        if is_longer and not outcome.change and _ANOTHER_PIECE.match(shown, len(said)):
            return replace(outcome, choice=declared[0])  # The two agree, up to where the line goes on.
        if outcome.change or locator.is_named or (locator.traits.get("heading") and not is_longer):
            return outcome
        return replace(
            outcome,
            change=f"the page shows {choice.candidate.quote!r} and declares {declared[0].candidate.quote!r}",
        )
    if declared and (not is_money or _may_stand_in(declared[0], field, unit, layout, survey)):
        return Outcome(_as_shown(declared[0], field, unit, survey), "", layout)
    is_firm = (
        choice and _is_firm(locator, choice.candidate, survey) and "aloof" not in layout.identity.aspects
    )
    if choice and not (outcome.change or layout.identity.partial or is_firm):
        return replace(outcome, change="nothing on this page says that its place holds the same thing")
    return outcome


def _as_shown(declared: ChosenValue, field: Field, unit: Unit, survey: Survey) -> ChosenValue:
    """Sites change quotation marks to fit a text in an attribute, so it is taken as a visitor sees it."""
    if declared.candidate.kind is not Kind.TEXT:
        return declared
    letters = _QUOTES.sub("", declared.candidate.quote)
    texts = candidates_for(survey.document, field, unit, False)
    shown = (c for c in texts if c.line and c.quote != declared.candidate.quote)
    twin = next((c for c in shown if letters == _QUOTES.sub("", c.quote)), None)
    return ChosenValue(coerce(twin, field, unit), twin) if twin else declared


def _may_stand_in(declared: ChosenValue, field: Field, unit: Unit, layout: Layout, survey: Survey) -> bool:
    known = layout.identity.aspects.get("currency")
    return known == survey.declared_currency and _is_shown(declared.value, field, unit, survey)


def _is_firm(locator: Locator, candidate: Candidate, survey: Survey) -> bool:
    if locator.key or locator.is_named or locator.standing or locator.traits.get("heading"):
        return True
    if any(
        locators.TRAITS[side](candidate, survey) == locator.traits.get(side) for side in ("before", "after")
    ):
        return True
    has_a_class = any(not name.endswith(".") for name in locator.traits.get("classes", "").split("/")[:3])
    is_shaped = candidate.kind is not Kind.TEXT or "@" in candidate.quote
    return not locator.twins and (has_a_class or is_shaped)
