"""The signs that a candidate is what a field wants, and what each sign is worth in log-odds."""

import math
import re
from decimal import Decimal

from extraction import markup
from extraction.candidate import Candidate
from extraction.plan import CLAUSE, NAME, SELECTORS, SHARED, UNIT, Want
from extraction.scene import CARD, SECTION, Scene, Zones, closeness
from extraction.schema import Kind
from extraction.words import Term, fold, keys, terms

Signs = dict[str, float]

WEIGHTS: Signs = {
    # The prompt's words
    "words": 6.0,
    "stray words": -0.7,
    "exact label": 1.5,
    "another name": -2.5,
    "contradiction": -4.5,
    "rival's label": -2.5,
    "another sort": -3.0,
    # The place
    "marginal": -2.5,
    "prose": -1.5,
    "unchosen row": -1.5,
    "latest row": 3.5,
    "stale": -3.0,
    "embedded": 0.0,
    "struck": -4.0,
    "large type": 1.2,
    "early": 0.8,
    # The shape
    "unlikely shape": -2.5,
    "money": 2.0,
    "beside the title": 2.5,
    "a date": 3.0,
    "a label itself": -4.0,
    "fragment": -1.0,
    "main heading": 6.0,
    "in the title": 2.5,
    "names its row": 3.0,
    # The other fields
    "with the others": 2.5,
    "taken": -4.0,
    "passed over": -3.0,
    "a later twin": -1.2,
}

# A label with one of these is about something else, unless the prompt has it too.
_OTHER_SORTS = frozenset(
    f"@{concept}"
    for concept in "discount shipping instalment tax change previous next feels deal:regular phone birth new".split()
)
# Words that most labels could carry without meaning anything else.
_HARMLESS = frozenset(
    f"@{concept}"
    for concept in "value number total current rate price official reference item work percent date minutes updated".split()
)
_OTHER_SECTIONS = frozenset(["@extreme:mean", "@previous", "@when:yesterday", "@when:tomorrow", "@next"])


def score(signs: Signs) -> float:
    return sum(WEIGHTS[name] * amount for name, amount in signs.items())


def shares(want: Want) -> list[float]:
    """Each cue's part in the match. Long prompts must not outweigh the other signs, nor short ones fall below them."""
    weights = [
        cue.weight
        * (
            1.25
            if cue.is_entity or cue.is_name or cue.term.means(*SELECTORS)
            else 0.6
            if cue.term.keys & _GENERIC
            else 1
        )
        for cue in want.cues
    ]
    return [weight / max(1.0, sum(weights)) ** 0.25 for weight in weights]


_GENERIC = frozenset(
    ["@value", "@number", "@item", "@work", "@total", "@current", "@rate", "@official", "@day", "@when:today"]
)


def signs_of(
    want: Want, candidate: Candidate, strengths: list[float], parts: list[float], scene: Scene
) -> Signs:
    zones = scene.zones(candidate)
    signs = {
        "words": sum(
            part * (strength**1.5 if cue.is_entity else strength)
            for cue, part, strength in zip(want.cues, parts, strengths, strict=True)
        )
    }
    signs |= _wording(want, candidate, zones)
    signs |= _place(want, candidate, zones, scene)
    if candidate.kind is Kind.NUMBER:
        signs |= _number(want, candidate, zones, scene)
    elif candidate.kind is Kind.DATE:
        signs["a date"] = float(want.field.kind is not Kind.ANY)
    elif candidate.kind is Kind.TEXT:
        signs |= _text(want, candidate, zones, scene)
    return signs


def _wording(want: Want, candidate: Candidate, zones: Zones) -> Signs:
    own = zones.label | zones.column
    words = (*terms(candidate.label), *terms(candidate.column))
    stray = [term for term in words if term.keys.isdisjoint(want.keys) and not _is_harmless(term)]
    beside = (*stray, *(term for term in terms(candidate.suffix)[:2] if term.keys.isdisjoint(want.keys)))
    if want.asks("inflation", "interest", "percent"):
        beside = tuple(term for term in beside if not term.means("change"))
    sorts = {key for term in beside for key in term.keys} | (
        zones.hints & {"@shipping", "@instalment", "@deal:regular"}
    )
    if not want.asks("price", "deal:offer", weight=SHARED):
        sorts -= {"@deal:regular"}
    return {
        "stray words": min(len(stray), 3),
        "exact label": float(
            bool(words)
            and not stray
            and all(not c.term.keys.isdisjoint(own | zones.row) for c in want.cues if c.weight == NAME)
        ),
        "contradiction": contradiction(want, zones),
        "rival's label": float(
            any(term.keys & want.rivals for term in stray) and own.isdisjoint(want.own_keys)
        ),
        "another sort": max(float(not (sorts & _OTHER_SORTS) <= want.keys), section_sort(want, zones)),
    }


def section_sort(want: Want, zones: Zones) -> float:
    """A table headed "Averages" or "Yesterday" is not the one meant, unless the prompt says so."""
    return 0.5 * (not (zones.section & _OTHER_SECTIONS) <= want.keys)


def _is_harmless(term: Term) -> bool:
    return (
        term.word.isdigit()
        or len(term.word) < 2
        or not term.keys.isdisjoint(_HARMLESS)
        or term.of_family("currency", "month")
    )


def contradiction(want: Want, zones: Zones, *, sections_only: bool = False) -> float:
    """How plainly the candidate is labelled as another member of a family: "buy" where "sell" is wanted."""
    worst = 0.0
    for family, (members, weight) in want.families.items():
        places = (
            (zones.label, 1.0),
            (zones.column, 1.0),
            (zones.row, 1.0),
            (zones.suffix, 0.5),
            (zones.hints, 0.5),
            (zones.section, 0.5),
        )
        for found, plainness in places[-1:] if sections_only else places:
            if not found.isdisjoint(members):
                break
            if any(key.startswith(family) for key in found):
                # A currency or country in a header is often the unit or the base, beside the row's own.
                if family not in ("@currency:", "@country:") or members.isdisjoint(zones.row | zones.column):
                    worst = max(worst, plainness * min(1.0, weight / CLAUSE))
                break
    return worst


def namesakes(want: Want, candidate: Candidate) -> frozenset[str]:
    """The keys of a proper name that the candidate's row or label shares only in part with another name."""
    for name in want.names:
        for text in (*candidate.row.split(" · "), candidate.label):
            words = terms(text)
            shared = [term for term in name if not term.keys.isdisjoint(keys(text))]
            if (
                shared
                and len(shared) < len(name)
                and any(w.capitalised and len(w.word) > 2 and w.keys.isdisjoint(want.keys) for w in words)
            ):
                if any(term.keys.isdisjoint(keys(f"{candidate.row} {candidate.label}")) for term in name):
                    return frozenset(key for term in shared for key in term.keys)
    return frozenset()


def row_match(want: Want, candidate: Candidate, scene: Scene) -> float:
    """How much of the prompt singles out the candidate's record."""
    zones = scene.zones(candidate)
    found = (zones.row | zones.standing) - namesakes(want, candidate)
    if "@newest" in found:
        found |= {"@latest"}
    return sum(
        cue.weight for cue in want.cues if cue.weight >= SHARED and not cue.term.keys.isdisjoint(found)
    )


def _place(want: Want, candidate: Candidate, zones: Zones, scene: Scene) -> Signs:
    if candidate.line is None:
        return {"embedded": 1.0}
    listed = "@listed" in zones.standing and "@total" not in zones.standing
    dated = want.names_a_period
    picks_a_row = dated or want.asks("first", "second", "third", weight=SHARED)
    return {
        "marginal": float(scene.is_marginal(candidate)),
        "prose": min(1.0, max(0.0, (len(candidate.line.text) - len(candidate.quote) - 60) / 120)),
        "unchosen row": float(
            listed and not row_match(want, candidate, scene) and len(candidate.records[0].group.records) > 1
        ),
        "latest row": float(
            "@latest" in zones.standing
            and "@dated" in zones.standing
            and not picks_a_row
            and want.keys.isdisjoint(zones.standing)
        ),
        "stale": 0.0 if dated or candidate.kind is not Kind.NUMBER else scene.staleness(candidate),
        "large type": min(1.0, max(0.0, math.log2(max(markup.font_size(candidate.element), 1) / 16))),
        "early": 1 - candidate.start / len(scene.outline.text),
    }


def _number(want: Want, candidate: Candidate, zones: Zones, scene: Scene) -> Signs:
    number, value = candidate.number, candidate.value
    assert isinstance(value, Decimal)
    wants_price = want.asks("price", "deal:offer", "deal:regular") and want.asks("price", weight=SHARED)
    wants_money = wants_price or want.asks("revenue", "prize", "jackpot", "salary")
    is_money = bool(number and number.currency)
    signs = {"struck": float(candidate.struck and not want.asks("deal:regular", "previous"))}
    unlikely = 0.0
    if number:
        proportion = want.asks(
            "percent",
            "rate",
            "change",
            "discount",
            "inflation",
            "interest",
            "chance",
            "humidity",
            "unemployment",
            "tax",
            weight=UNIT,
        )
        is_year = number.digits.isdigit() and 1900 <= value <= 2100 and not is_money
        glued = candidate.line and re.match(
            r"[^\W\d_]{3}|[-/:]\d", scene.outline.text[candidate.end : candidate.end + 3]
        )
        unlikely += 1.5 * (number.percent and wants_money and not proportion) + 0.3 * (
            number.percent and not proportion
        )
        unlikely += (is_year and not want.asks("year")) * (0.3 if candidate.column else 1) + 0.5 * bool(glued)
        unlikely += (
            is_money and want.field.kind is Kind.INTEGER and not wants_money and not want.asks("value")
        )
        unlikely += wants_price and (
            value <= 0 or (not is_money and number.digits.isdigit() and not candidate.column)
        )
        unlikely += 0.7 * (
            want.asks("rate") and number.digits.isdigit() and not number.percent and not candidate.column
        )
        counts = terms(candidate.suffix)[:1] if number.text.isdigit() else ()
        unlikely += 2 * (
            wants_money
            and any(
                not _is_harmless(t) and not t.means("unit") and t.keys.isdisjoint(want.keys) for t in counts
            )
        )
        unlikely += _is_part_of_a_name(candidate)
    signs["unlikely shape"] = unlikely
    if wants_money:
        signs["money"] = 1.0 if is_money else 0.75 * (candidate.line is None and "@price" in zones.label)
    heading = scene.outline.main_heading
    if wants_price and heading and is_money:
        signs["beside the title"] = scene.beside(heading, candidate)
    return signs


def _is_part_of_a_name(candidate: Candidate) -> bool:
    """The 95 of "Gasolina 95" in a row's first cell or a heading, or the 12 of "Euribor 12 months: 3.6"."""
    if not (candidate.number and candidate.line and candidate.number.text.isdigit()):
        return False
    row = next((record for record in candidate.records if record.cells), None)
    in_first_cell = (
        row is not None and candidate.cell is row.cells[0] and len(row.cells) > 1 and not candidate.column
    )
    rest = candidate.line.text[candidate.end - candidate.line.start :]
    return (
        in_first_cell
        or re.match(r" ?[^\W\d]{0,10} ?: ?\W{0,3}\d", rest) is not None
        and ":" not in candidate.line.text[: candidate.start - candidate.line.start]
    )


def wants_a_name(want: Want) -> bool:
    """Whether a text field asks what the page, or a row, is about."""
    named = [cue.term for cue in want.cues if cue.weight == NAME]
    things = ("name", "item", "work", "team", "player", "city", "country", "currency")
    return any(term.means(*things) for term in named) and not any(
        term.means("code", "barcode", "author", "brand", "artist", "publisher", "category") for term in named
    )


def _text(want: Want, candidate: Candidate, zones: Zones, scene: Scene) -> Signs:
    text, line = candidate.quote, candidate.line
    words = terms(text)
    asked = sum(not term.keys.isdisjoint(want.own_keys) for term in words)
    signs = {
        "a label itself": float(
            candidate.form == "labelled"
            or (asked > 0 and 2 * asked > len(words))
            or not any(map(str.isalnum, text))
        ),
        "fragment": float(candidate.form in ("inline", "piece")),
        "unlikely shape": 0.5 * (len(text) > 120 and not want.field.description),
    }
    if want.asks("code", "barcode", weight=NAME):
        signs["unlikely shape"] += 0.8 * (" " in text) + 0.5 * (
            not any(map(str.isdigit, text)) and not text.isupper()
        )
    if wants_a_name(want):
        signs["unlikely shape"] += 1.5 * (sum(map(str.isalpha, text)) < len(text) / 3)
        of_a_row = want.asks("first", "second", "third", "last", "latest", weight=CLAUSE)
        labelled = not (zones.label | zones.column).isdisjoint(want.own_keys)
        if of_a_row:
            signs["names its row"] = float(scene.names_its_row(candidate)) * (0.5 if labelled else 1)
        elif want.asks("name", "item", "work", weight=NAME) or not labelled:
            heading, title = scene.outline.main_heading, fold(scene.outline.title)
            share = 1.0 if want.asks("name", "item", "work", weight=NAME) else 0.6
            signs["main heading"] = share * (line is not None and line is heading and text == line.text)
            signs["in the title"] = (
                share
                * (len(text) > 3 and fold(text) in title)
                * (1.0 if title.startswith(fold(text)) else 0.5)
            )
            if line is None and candidate.key.startswith(("meta.", "WebPage.")):
                signs["fragment"] = 3.0  # These often end in the site's name.
    return signs
