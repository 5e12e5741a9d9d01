"""Whether a candidate looks like the sort of thing that a field asks for: a price, a count, a name, a code."""

import re
from decimal import Decimal

from extraction.candidate import Candidate
from extraction.groups import is_figure
from extraction.numerals import Number
from extraction.plan import NAME, SELECTORS, SHARED, UNIT, Want
from extraction.scene import Scene
from extraction.schema import Kind
from extraction.words import fold, terms

_PROPORTIONS = "percent rate change discount inflation interest chance humidity unemployment tax".split()
_THINGS = ("name", "item", "work", "team", "player", "city", "country", "currency")
_PARTICULARS = ("code", "barcode", "author", "brand", "artist", "publisher", "category", "place")
_ORDINAL = re.compile(r"\.?[ºª]|(?:st|nd|rd|th)\b")
_SCALE = re.compile(r"(?:/|\b(?:out of|de|su|sur|von)) ?$")
_PER_UNIT = re.compile(r" ?(?:/|per |por |par |pro |al )\s?([^\W\d]+\d?)")


def signs_of(want: Want, candidate: Candidate, scene: Scene) -> dict[str, float]:
    if candidate.kind is Kind.NUMBER:
        return _number(want, candidate, scene)
    if candidate.kind is Kind.TEXT:
        return _text(want, candidate, scene)
    if candidate.kind is Kind.BOOLEAN:
        return {"beside the title": 0.5 * scene.beside_title(candidate)}
    if want.field.kind is Kind.ANY:
        return {}
    return {"a date": 1.0, "beside the title": 0.5 * scene.beside_title(candidate)}


def wants_a_price(want: Want) -> bool:
    """True of `price`, and of `offer` or `diesel` in a prompt about prices; not of `weight` beside them."""
    named = [cue for cue in want.cues if cue.weight == NAME]
    qualifies = all(
        cue.is_entity
        or cue.is_name
        or cue.is_generic
        or cue.term.of_family("deal", "side", "extreme", "taxed")
        for cue in named
    )
    return want.asks("price", weight=SHARED if qualifies else NAME)


def _number(want: Want, candidate: Candidate, scene: Scene) -> dict[str, float]:
    number, price = candidate.number, wants_a_price(want)
    money = price or want.asks("revenue", "prize", "jackpot", "salary", weight=NAME)
    signs = {"struck": float(candidate.struck and not want.asks("deal:regular", "previous"))}
    if number is None:
        signs["money"] = 0.75 * (money and "@price" in scene.zones(candidate).label)
        signs["unlikely shape"] = float(price and candidate.value == 0)
        return signs
    signs["unlikely shape"] = _oddness(want, candidate, number, scene) + _wrong_measure(
        want, candidate, number, price, money
    )
    signs["money"] = float(money and bool(number.currency))
    if price and number.currency and not want.asks("shipping", "instalment", "tax", weight=NAME):
        signs["beside the title"] = scene.beside_title(candidate)
    return signs


def _oddness(want: Want, candidate: Candidate, number: Number, scene: Scene) -> float:
    """Figures that are seldom values at all: years, ordinals, scales, hours of the day and parts of names."""
    text = scene.outline.text
    before, after = (
        text[max(0, candidate.start - 14) : candidate.start],
        text[candidate.end : candidate.end + 24],
    )
    odd = 0.5 * bool(re.match(r"[^\W\d_]{3}|[-:]\d", after))
    if number.currency and (per := _PER_UNIT.match(after)):
        odd += 0.5 * all(term.keys.isdisjoint(want.firm_keys) for term in terms(per[1]))
    in_brackets = before.endswith("(") and re.search(r"\d", before)
    odd += 0.6 * bool(
        in_brackets and (scene.zones(candidate).suffix | scene.zones(candidate).label).isdisjoint(want.keys)
    )
    if re.match(r"[^\d:=\n]{0,20}=", after) and number.value in (1, 100, 1000):
        odd += 2
    if not number.text.isdigit():
        return odd
    if 1900 <= number.value <= 2100:
        odd += -1.0 if want.asks("year", weight=NAME) else 0.3 if candidate.column else 1.0
    odd += bool(
        re.search(r"\d[-–]$", before) and re.match(r" ?h\b", after) or re.match(r"[-–]\d+ ?h\b", after)
    )
    odd += bool(_ORDINAL.match(after)) and not want.asks("rank", "number")
    odd += (
        number.value in (5, 10, 100) and bool(_SCALE.search(before)) and bool(re.search(r"\d", before[:-1]))
    )
    odd += candidate.form == "timed" and not want.asks(
        "time", "hours", "height", "length", "depth", weight=SHARED
    )
    row = next((record for record in candidate.records if record.cells), None)
    names_its_row = (
        row is not None and len(row.cells) > 1 and candidate.cell is row.cells[0] and not candidate.column
    )
    in_a_label = re.match(r" ?[^\W\d]{0,10} ?: ?\W{0,3}\d", after) and ":" not in before
    in_a_heading = candidate.line is not None and candidate.line.level > 0 and len(candidate.line.text) > 12
    return odd + bool(names_its_row or in_a_label) + 0.3 * in_a_heading


def _wrong_measure(want: Want, candidate: Candidate, number: Number, price: bool, money: bool) -> float:
    """A percentage or a count where money is wanted, or money where a count is."""
    whole = number.text.isdigit()
    if number.percent:
        return 0.0 if want.asks(*_PROPORTIONS, weight=UNIT) and not price else 1.8 if money else 0.3
    if money:
        counts = whole and any(
            t.keys.isdisjoint(want.keys) and not t.means("unit") for t in terms(candidate.suffix)[:1]
        )
        return 2.0 * counts + (price and (number.value <= Decimal(0) or (whole and not candidate.column)))
    if number.currency:
        counted = want.field.kind is Kind.INTEGER and not want.asks("value", "price", weight=SHARED)
        return 1.0 if want.asks("percent", "rating") else 0.5 * counted
    return 0.7 * (
        want.asks("rate", weight=SHARED)
        and whole
        and (not candidate.column or number.value in (1, 10, 100, 1000))
    )


def wants_a_name(want: Want) -> bool:
    """Whether a text field asks what the page, or a row, is about."""
    return want.asks(*_THINGS, weight=NAME) and not want.asks(*_PARTICULARS, weight=NAME)


def picks_a_row(want: Want) -> bool:
    return want.asks(*SELECTORS, "extreme:min", "extreme:max", weight=SHARED)


def _text(want: Want, candidate: Candidate, scene: Scene) -> dict[str, float]:
    text, zones, words = candidate.quote, scene.zones(candidate), terms(candidate.quote)
    labelled = not (zones.label | zones.column).isdisjoint(want.own_keys)
    asked = sum(not term.keys.isdisjoint(want.own_keys) for term in words)
    is_label = candidate.form == "labelled" or 2 * asked > len(words) or scene.is_header(candidate)
    unlikely = 0.5 * (len(text) > 120 and not labelled)
    if want.asks("code", "barcode", weight=NAME):
        unlikely += 0.8 * (" " in text) + 0.5 * (not any(map(str.isdigit, text)) and not text.isupper())
    elif is_figure(text) and (wants_a_name(want) or want.asks(*_PARTICULARS, weight=NAME) or not labelled):
        unlikely += 1.5
    unlikely += 0.8 * (
        ":" in text
        and candidate.form != "tail"
        and not labelled
        and candidate.line is not None
        and not candidate.line.level
    )
    signs = {
        "a label itself": float(is_label or not any(map(str.isalnum, text))),
        "fragment": float(candidate.form in ("inline", "piece") and not labelled),
        "unlikely shape": unlikely,
    }
    if (
        picks_a_row(want)
        and not want.asks(*_PARTICULARS, weight=NAME)
        and (wants_a_name(want) or want.asks(*SELECTORS))
    ):
        signs["names its row"] = scene.names_its_row(candidate) * (
            1.0 if wants_a_name(want) and not labelled else 0.5
        )
    elif wants_a_name(want):
        signs |= _as_subject(candidate, scene, 1.0 if want.asks("name", "item", "work", weight=NAME) else 0.5)
    return signs


def _as_subject(candidate: Candidate, scene: Scene, share: float) -> dict[str, float]:
    text, line, title = fold(candidate.quote), candidate.line, fold(scene.outline.title)
    signs = {
        "main heading": share
        * (line is not None and line is scene.outline.main_heading and candidate.quote == line.text),
        "in the title": share * (len(text) > 3 and text in title) * (1.0 if title.startswith(text) else 0.5),
    }
    if candidate.key.startswith(("meta.", "WebPage.")):
        signs["fragment"] = 3.0  # These often end in the site's name.
    return signs
