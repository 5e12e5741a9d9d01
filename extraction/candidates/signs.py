"""What an amount's looks say about it: that it is an old price, or a fall shown by an arrow."""

import re
from collections import defaultdict
from itertools import chain, pairwise

from extraction.candidates.candidate import Candidate, Flag, Form
from extraction.markup.page_text import Line, PageText
from extraction.numerals.words import CURRENCY
from extraction.tables.records import Record, is_figure
from extraction.text.page_words import says

_DOWN = "▼▾▽↓⬇↘🔻"
# The percentage of "-2.40 (1.59%)" has the sign of the amount.
_AFTER_A_FALL = re.compile(rf"(?:[{_DOWN}] ?|(?<![\w.,])[-−])[$€£]?\d+[.,]\d+ ?\($")
_LEADING_DASH = re.compile(rf"(?:{CURRENCY} ?)?[-–][ \xa0]")
_DEGREES = re.compile(r" ?(?:[°º]|grad|degree)")
_BELOW_ZERO = re.compile(r" ?\S+ (?:bajo cero|below zero|negativos)")
_BOTH_ENDS = re.compile(
    r"(?i)\b(?:high ?[-/] ?low|low ?[-/] ?high|m[aá]x\w*\.? ?[-/] ?m[ií]n\w*|m[ií]n\w*\.? ?[-/] ?m[aá]x\w*)"
)
_TIMES = re.compile(r" ?(?:[cm]?m ?)?[x×] ?")
_LEGEND = re.compile(r"\b(?:[A-Z](?: ?[x×] ?[A-Z]){1,2}|[^\W\d]{4,12}(?: [x×] [^\W\d]{4,12}){1,2})\b")
_SIDES = {"W": "width", "B": "width", "H": "height", "D": "depth", "T": "depth", "P": "depth", "L": "length"}
_USUAL = re.compile(r"(?i)\b(?:regular|normal|standard)\b")
_PERIOD_AND_PERCENT = re.compile(r"(?i)\b\d{1,2} ?[hdwmy]\b|\bytd\b|^%$|\+/-")


def read_arrow(candidate: Candidate, page_text: PageText) -> None:
    """A change written with no sign is negative beside a down arrow. A level beside one is not."""
    number, text = candidate.number, page_text.text
    if number is None or number.value <= 0 or "+" in number.text:
        return
    if number.percent and _AFTER_A_FALL.search(text[max(0, candidate.start - 20) : candidate.start]):
        candidate.negate()
        return
    if not candidate.hints and candidate.line and len(candidate.quote) == len(candidate.line.text):
        return
    before, after = (
        text[max(0, candidate.start - 3) : candidate.start],
        text[candidate.end : candidate.end + 4],
    )
    drawn = re.search(f"[{_DOWN}] ?\\(?$", before) or re.match(f" ?[{_DOWN}](?! ?\\W?\\d)", after)
    if not (drawn or says(candidate.hints, "falling_class")):
        return
    name = candidate.column or candidate.label
    words = f"{candidate.column} {candidate.label} {candidate.hints}"
    if (
        Flag.CHANGE in candidate.flags
        or says(words, "change")
        or (number.percent and _PERIOD_AND_PERCENT.search(name))
    ):
        candidate.negate()
    elif number.percent and drawn and (not name or candidate.loose):
        candidate.ambiguity = f"the arrow beside {candidate.quote!r} may mean that it is negative"
        candidate.other_reading = -number.value


def read_loose_minus(candidate: Candidate, page_text: PageText) -> None:
    """A sign set apart from its figure: `Low: – 7`, `- R$ 37,40`, `minus 4 °C`, `3° bajo cero`."""
    if candidate.number is None or candidate.number.value <= 0 or "+" in candidate.quote:
        return
    if candidate.line is None or len(candidate.quote) == len(candidate.line.text):
        return
    before = page_text.text[max(0, candidate.start - 8) : candidate.start]
    after = page_text.text[candidate.end : candidate.end + 24]
    in_words = _DEGREES.match(after) and (re.search(r"(?i)\bminus $", before) or _BELOW_ZERO.match(after))
    if in_words or re.search(r": [-–] $", before):
        candidate.negate()
    elif candidate.end == candidate.line.end and candidate.start > candidate.line.start:
        _read_leading_dash(candidate, candidate.line, page_text)


def _read_leading_dash(candidate: Candidate, line: Line, page_text: PageText) -> None:
    """Before a cell's only amount a dash is its sign. Elsewhere it may be a bullet, or end a range."""
    number = candidate.number
    assert number is not None
    if not _LEADING_DASH.fullmatch(page_text.text, line.start, candidate.start):
        return
    is_amount = number.currency or number.percent or number.has_decimals
    box = next(
        (n for n in chain([line.element], line.element.iterancestors()) if n.tag in ("td", "dd")), None
    )
    whole = candidate.cell.span if candidate.cell else page_text.spans[box] if box is not None else None
    if whole == (line.start, line.end):
        candidate.negate()
    elif is_amount and not (line.index and is_figure(page_text.lines[line.index - 1].text)):
        candidate.ambiguity = f"the dash before {candidate.quote!r} may be a minus sign"
        candidate.other_reading = -number.value


def mark_low_and_high(numbers: list[Candidate], page_text: PageText) -> None:
    """The two bare temperatures of a day's card are its low and its high."""
    cards: dict[Record, list[Candidate]] = defaultdict(list)
    for candidate in numbers:
        if _DEGREES.match(page_text.text, candidate.end) and not candidate.column:
            for record in candidate.records[:1]:
                cards[record].append(candidate)
    for pair in cards.values():
        if (
            len(pair) == 2
            and (pair[0].label, pair[0].suffix) == (pair[1].label, pair[1].suffix)
            and not any(
                c.flags & (Flag.LOWEST | Flag.HIGHEST) or says(c.hints, "lowest", "highest") for c in pair
            )
        ):
            mark_ends(pair)


def mark_ends(pair: list[Candidate]) -> None:
    low, high = sorted(pair, key=lambda candidate: candidate.value)
    low.flags |= Flag.LOWEST
    high.flags |= Flag.HIGHEST
    if both := _BOTH_ENDS.search(low.label):  # "52-week high-low"
        low.label, high.label = (low.label.replace(both[0], end) for end in ("low", "high"))


def mark_sides(numbers: list[Candidate], line: Line) -> None:
    """Each figure of `45 x 50 x 90 cm` takes its name from a legend such as `W x D x H`, if there is one."""
    gaps = [line.text[one.end - line.start : other.start - line.start] for one, other in pairwise(numbers)]
    if (
        not gaps
        or not all(_TIMES.fullmatch(gap) for gap in gaps)
        or any(c.number and c.number.currency for c in numbers)
    ):
        return
    legend = _LEGEND.search(f"{line.text} {numbers[0].label} {numbers[0].row}")
    names = [_SIDES.get(name, name) for name in re.split(" ?[x×] ?", legend[0])] if legend else []
    for at, candidate in enumerate(numbers):
        if len(names) == len(numbers):
            candidate.label, candidate.loose = names[at], False
            candidate.suffix = numbers[-1].suffix.partition(" ")[0]
        elif len(numbers) == 3:
            candidate.form = Form.SIDE


def mark_reductions(numbers: list[Candidate], page_text: PageText) -> None:
    """Of two prices side by side, one that is struck or called so is the old price; the lower, the offer."""
    for at, old in enumerate(numbers):
        if old.number is None or not (old.struck or old.number.currency):
            continue
        beside = [new for new in numbers[max(0, at - 2) : at + 3] if _could_reduce(old, new)]
        card = next(
            (r.span for r in old.records if len(page_text.lines_in(r.span)) > 2), (0, len(page_text.text))
        )
        beside = [new for new in beside if card[0] <= new.start < card[1]]
        if old.struck:
            old.flags |= Flag.OLD_PRICE
        if not beside:
            # Shop themes call the price "regular" when it is the only one.
            old.hints = _USUAL.sub("", old.hints)
            continue
        new = _nearest(old, beside, page_text)
        from_and_to = old.label.casefold().endswith("de") and new.label.casefold().endswith("por")
        if (
            old.struck
            or from_and_to
            or (not old.loose and says(old.label, "old_price"))
            or (says(old.hints, "old_price_class") and not says(new.hints, "old_price_class"))
        ):
            old.flags |= Flag.OLD_PRICE
            new.flags |= Flag.OFFER_PRICE


def _nearest(old: Candidate, beside: list[Candidate], page_text: PageText) -> Candidate:
    return min(beside, key=lambda new: (page_text.apart(old.start, new.start), abs(new.start - old.start)))


def _could_reduce(old: Candidate, new: Candidate) -> bool:
    if not (old.number and new.number) or new.struck or new.number.percent or abs(new.start - old.start) > 70:
        return False
    alike = bool(new.number.currency) or not old.number.currency
    return alike and old.number.value / 10 < new.number.value < old.number.value
