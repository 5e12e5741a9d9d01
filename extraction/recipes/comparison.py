"""How a value's identity differs from an accepted one, and what two accepted ones show to vary."""

import re
from collections import Counter
from dataclasses import replace

from extraction.checks.measures import OWN_SIGN, code_of, measures_in
from extraction.recipes.format import Identity
from extraction.recipes.masking import DATE, fits, generalised, key, masked, stems
from extraction.recipes.notes import (
    change_of_notes,
    note_digest,
    varying_notes,
)
from extraction.recipes.particulars import change_of_particulars, varying_particulars
from extraction.recipes.survey import Survey

NAMES = ("row", "column", "label")
_SAID = {
    "row": "the row",
    "column": "the column",
    "label": "the label",
    "text": "its text",
    "sort": "it",
    "mark": "the mark after it",
    "sign": "its currency or percent sign",
    "units": "its unit",
    "measure": "its unit",
    "scale": "its scale",
    "currency": "the currency that the page declares",
    "stated": "what the page says that its figures are in",
    "noted": "the unit in the text near it",
    "language": "the page's language",
    "basis": "what it is for",
    "asked": "the figure of the request that stands beside it",
    "numbered": "the heading over it",
    "over": "the line over it",
    "day": "the date of its row",
    "offer": "the offer that the page declares it for",
    "cells": "its row, against the table's header,",
}
_OF_THIS_PAGE = ("noted", "stated", "language")


def difference(then: Identity, now: Identity, survey: Survey) -> str:
    """The first thing that has changed, with then and now. Empty if nothing has."""
    for name in (name for name in _SAID if name in then.aspects and name in now.aspects):
        old, new = then.aspects[name], now.aspects[name]
        if not fits(new, old) and _counts(name, then, now, survey):
            return f"{_SAID[name]} was {_shown(old)} and is now {_shown(new)}"
    if then.partial or not survey.is_same_page:
        return _another_table(then, now)
    if change := change_of_notes(then, now) or change_of_particulars(then.aspects, now.aspects):
        return change
    known = Counter(map(key, then.rivals))
    # One more day of an archive that was already there is no rival.
    rivals = [rival for rival in now.rivals if not (DATE in rival and known[key(rival)])]
    new_rivals = [rival for rival in rivals if Counter(map(key, rivals))[key(rival)] > known[key(rival)]]
    return f"another value now fits as well: `{new_rivals[0]}`" if new_rivals else ""


def _counts(name: str, then: Identity, now: Identity, survey: Survey) -> bool:
    has_its_units = then.aspects.get("units") == now.aspects.get("units")
    if name in (*NAMES, "text") and has_its_units and _unsigned(then, name) == _unsigned(now, name):
        return False
    if name == "sign":
        return then.partial
    if name in NAMES:
        # A redesign may turn a row's name into a label.
        return not _are_the_same_names(then, now)
    if name == "cells":
        return True
    if name == "asked":
        return survey.is_same_page
    if name in ("basis", "numbered", "over"):
        return survey.is_same_page and _is_replaced(name, then, now)
    if name == "measure":
        return then.partial
    if name == "language":
        # A sibling's date is vouched for by its order of day and month, which is compared apart.
        is_compared = survey.is_same_page or "units" in then.aspects
        return bool(is_compared and then.aspects[name] and now.aspects[name])
    if survey.is_same_page:
        return True
    # On a sibling, prose differs by intent. What is said of a price or a rate still counts.
    is_priced = re.search(r"[%$€£¥]|\b[A-Z]{3}\b", then.aspects.get("units", ""))
    if name in ("offer", "day", "mark") or (name == "sort" and any(map(then.aspects.get, NAMES))):
        return False
    if name in _OF_THIS_PAGE:
        return bool(then.aspects[name] and now.aspects[name] and (is_priced or then.aspects.get("column")))
    return name != "text" or bool(is_priced)


def _are_the_same_names(then: Identity, now: Identity) -> bool:
    """The same words, and within one name in the same order: EUR/USD is not USD/EUR."""
    old, new = ([key(i.aspects.get(name, "")).split() for name in NAMES] for i in (then, now))

    def shared(one: list[str], other: list[str]) -> list[str]:
        return [word for word in dict.fromkeys(one) if word in other]

    in_order = all(shared(one, other) == shared(other, one) for one in old for other in new)
    return in_order and set().union(*old) == set().union(*new)


def _is_replaced(name: str, then: Identity, now: Identity) -> bool:
    """Whether one thing gave way to another. What only comes or goes is for the notes to notice."""
    old, new = then.aspects[name], now.aspects[name]
    if name == "over":
        # The notes take no line that was already near for news, and so miss two boxes that change places.
        return (
            not then.varying
            and note_digest(new) in then.seen
            and note_digest(old) in now.seen
            and all((old, new))
        )
    if name == "numbered":
        return key(masked(old)) == key(masked(new))
    ours, theirs = (set(text.split(", ")) - {""} for text in (old, new))
    return bool(ours - theirs and theirs - ours)


def _unsigned(identity: Identity, name: str) -> list[str]:
    """A `%` or a `€` may move between a header and its cells, since the units are compared apart."""
    units = identity.aspects.get("units", "").split(", ")
    tokens = key(identity.aspects[name]).split()
    # `EUR` for `€` is a way of writing. `USD` for `$` may be the end of the pesos.
    signs = (token for token in tokens if not token.isalnum() or token.upper() in OWN_SIGN)
    moving = {sign for sign in signs if code_of(sign) in units}
    return [token for token in tokens if token not in moving]


def _another_table(then: Identity, now: Identity) -> str:
    """Under a wholly different title a table may be another table, while a lone label keeps its meaning."""
    old, new = ([note.text for note in identity.notes if note.is_title] for identity in (then, now))
    is_table = (now.aspects.get("column") and "units" in now.aspects) or then.partial
    if is_table and old and new and stems(" ".join(old)).isdisjoint(stems(" ".join(new))):
        return f"the heading over it was `{old[0]}` and is now `{new[0]}`"
    return ""


def _shown(text: str) -> str:
    return f"`{text}`" if text else "not given"


def merged(then: Identity, now: Identity) -> Identity:
    """The newer of two accepted identities of one place, knowing what changed between them to vary."""
    old = {name: then.aspects.get(name, "") for name in (*NAMES, "text", "numbered")}
    changed = [name for name in old if not fits(now.aspects.get(name, ""), old[name])]
    patterns = {name: generalised(old[name], now.aspects.get(name, "")) for name in changed}
    varied = {
        name: patterns[name] for name in changed if _may_vary(name, old[name], now.aspects.get(name, ""))
    }
    if then.partial or not set(changed) <= {*varied, "text", "numbered"}:
        return now
    still = {name: text for name, text in old.items() if "*" in text and name not in changed}
    varying = [*now.varying, *(note for note in varying_notes(then, now) if note not in now.varying)]
    steady = [
        note
        for note in now.notes
        if note in then.notes or not any(v.markup == note.markup and fits(note.text, v.text) for v in varying)
    ]
    varied |= varying_particulars(then.aspects, now.aspects)
    return replace(now, aspects=now.aspects | still | varied, notes=steady, varying=varying)


def _may_vary(name: str, old: str, new: str) -> bool:
    """A count in a header may, and one word for another beside the value. A name or a unit may not."""
    if name != "text":
        return name != "row" and key(masked(old)) == key(masked(new))
    lost, gained = (" ".join(set(a.split()) - set(b.split())) for a, b in ((old, new), (new, old)))
    both = f"{lost} {gained}"
    return bool(lost and gained) and not (measures_in(both) or re.search(f"[#/…]|{DATE}", both))
