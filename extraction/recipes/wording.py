"""A value's own words: its label, the text of its line or cell, and how its figure is written."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal

from lxml import etree
from lxml.html import HtmlElement

from extraction.candidates.candidate import Candidate, Form
from extraction.numerals.words import CURRENCY
from extraction.recipes.masking import DATE, YEAR, masked, name_of
from extraction.recipes.sales import without_the_sale
from extraction.recipes.survey import Survey
from extraction.schema import Kind
from extraction.tables.records import row_among
from extraction.text import Span
from extraction.text.calendar import month_number, weekday_number
from extraction.text.recipe_words import has
from extraction.text.strings import plain_words

_REACH = 8
"""How many words on each side of a value are its own."""
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{4}|.\d\d\d)[.!?] (?=[A-ZÁÉÍÓÚ¿¡])")
_NUMERIC_DATE = re.compile(r"(?<![\d./-])(\d\d?)([./-])(\d\d?)\2\d{2,4}")
_SIGN = re.compile(rf"({CURRENCY})\.$")
_MARK = re.compile(r"[(\[][^\W\d_]{1,3}[)\]]$")
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")

_HAS_ROWSPAN = etree.XPath("boolean((tr | tbody/tr)/td[@rowspan > 1])")
_FIRST_ROW = etree.XPath("(tr | */tr)[*[2]][1]")


def currency_of(candidate: Candidate) -> str:
    """Its own, or the one that a full stop cut off from it: `Bs. 52,10`."""
    if candidate.number is None:
        return ""
    sign = _SIGN.search(candidate.before)
    return candidate.number.currency or (sign[1] if sign else "")


def label_text(candidate: Candidate) -> str:
    if candidate.form is Form.STATEMENT:
        return ""
    label = candidate.label
    if (
        (sign := currency_of(candidate).rstrip("."))
        and name_of(label).endswith(f" {name_of(sign)}")
        and sign in label
    ):
        label = label[: label.rindex(sign)].strip()
    if candidate.kind is Kind.NUMBER and YEAR.fullmatch(candidate.quote) and " " in label:
        label = label.rpartition(" ")[0] if month_number(label.rpartition(" ")[2]) else label
    return (candidate.code if candidate.loose else "") or label or candidate.suffix or candidate.code


def label_of(candidate: Candidate) -> str:
    return name_of(label_text(candidate))


def has_true_label(candidate: Candidate, survey: Survey) -> bool:
    """The line above a price or a title is often the product's name, which is no label on the next page."""
    line, label = candidate.line, candidate.label
    if candidate.form is Form.STATEMENT or line is None or not label_of(candidate):
        return False
    if candidate.form is Form.TAIL or candidate.code:
        return True
    if not label or candidate.loose or label == survey.heading:
        return False
    before = survey.page_text.text[line.start : candidate.start]
    if label in before:
        return len(label.split()) <= 6 and (candidate.kind is not Kind.TEXT or len(before) <= 30)
    if line.headings[:1] == (label,):
        return False
    if candidate.number and candidate.number.currency and not candidate.cell:
        # What stands under a price, such as "In stock" or a button, is no name for it.
        over = survey.page_text.lines[max(0, line.index - 2) : line.index]
        if not any(label_text(candidate) in other.text and not survey.is_link(other) for other in over):
            return False
    if candidate.cell or (candidate.kind is not Kind.TEXT and candidate.records):
        return True
    above = survey.page_text.lines[max(0, line.index - 1)]
    is_term = any(node.tag in ("dt", "th") for node in (above.element, *above.element.iterancestors()))
    return above.text.startswith(label) and (is_term or above.text.endswith(":"))


def home_of(candidate: Candidate) -> Span:
    """Its line; for a figure, all of its cell if that is short."""
    assert candidate.line is not None
    start, end = candidate.line.start, max(candidate.line.end, candidate.end)
    cell = candidate.cell
    if cell and candidate.kind is not Kind.TEXT and candidate.column and cell.span[1] - cell.span[0] <= 80:
        return min(start, cell.span[0]), max(end, cell.span[1])
    return start, end


def own_text(candidate: Candidate, survey: Survey, *, with_label: bool = True) -> str:
    """`$# /month`. What a sale puts beside it is left out, since sales come and go."""
    if candidate.line is None:
        return masked(candidate.quote) if candidate.kind is Kind.NUMBER else ""
    start, end = home_of(candidate)
    start, end = max(start, candidate.start - 200), min(end, candidate.end + 200)
    text = survey.page_text.text[start:end]
    if (candidate.number and not candidate.is_old) or candidate.kind is Kind.DATE:
        text = without_the_sale((start, end), candidate, survey)
    before, after = text[: candidate.start - start], text[candidate.end - start :]
    if not with_label and candidate.label:
        before = before.replace(candidate.label, " ")
    before = " ".join(masked(_SENTENCE_END.split(before)[-1]).split()[-_REACH:])
    gap = " " * after[:1].isspace()
    after = " ".join(masked(_SENTENCE_END.split(after)[0] if len(after) > 80 else after).split()[:_REACH])
    own = _own_mask(candidate)
    if "#" in before + after and candidate.number:
        own = f"[{own}]"
    return f"{before.lstrip(': ')} {own}{gap}{after}".strip()


def _own_mask(candidate: Candidate) -> str:
    if candidate.kind is Kind.DATE:
        # A `<time>` keeps its date in an attribute, even when its text has become "Postponed".
        quote = candidate.quote
        is_timed = any(map(str.isdigit, quote)) or has(quote, "clock", "time_unit")
        is_named = any(month_number(word) or weekday_number(word) is not None for word in plain_words(quote))
        return DATE if is_timed or is_named else masked(quote)
    if candidate.kind is not Kind.NUMBER:
        return "…"
    if candidate.form is Form.MINUTES or not any(map(str.isdigit, candidate.quote)):
        return "#"
    digits = candidate.number.digits if candidate.number else ""
    return masked(candidate.quote.replace(digits, "0") if digits else candidate.quote)


def position_of(candidate: Candidate, survey: Survey) -> str:
    """Which cell of a row with no headers, and which of the like figures in its cell or line."""
    row = row_among(candidate.records)
    position = ""
    if row and candidate.cell and not candidate.label:
        twice = sum(cell.header == candidate.column for cell in row.cells) > 1
        if twice or not candidate.column:
            position = f"cell {candidate.cell.column} of {row.cells[-1].column} "
    if candidate.number and candidate.line:
        home = candidate.cell.span if candidate.cell else (candidate.line.start, candidate.line.end)
        figures = survey.document.figures_in(home)
        alike = [
            c.start for c in figures if shape_of(c) == shape_of(candidate) and c.label == candidate.label
        ]
        if len(alike) > 1 and candidate.start in alike:
            position += f"{alike.index(candidate.start)} of {len(alike)}"
    return position


def overhang(candidate: Candidate) -> int:
    """How many more cells its row has than the table's first. One lost or gained shifts the others."""
    row = next(
        (node for node in (candidate.element, *candidate.element.iterancestors("tr")) if node.tag == "tr"),
        None,
    )
    table = None if row is None else next(row.iterancestors("table"), None)
    if row is None or table is None or not candidate.column or _HAS_ROWSPAN(table):
        return 0
    return _width(row) - _width(next(iter(_FIRST_ROW(table)), row))


def _width(row: HtmlElement) -> int:
    spans = (cell.get("colspan", "").strip() for cell in row if cell.tag in ("td", "th"))
    return sum(int(span) if re.fullmatch(r"[1-9][0-9]?", span) else 1 for span in spans)


def shape_of(candidate: Candidate) -> str:
    """Kind, form, currency, percent sign and strike-through."""
    number = candidate.number
    marks = (number.currency or "", "%" * number.percent, "~" * number.approximate) if number else ()
    form = "" if candidate.form is Form.TIMED else candidate.form
    return "".join((candidate.kind, "/" * bool(form), form, *marks, " old" * candidate.is_old))


def notation_of(candidate: Candidate) -> dict[str, str]:
    """What its separators mean, as it was read: the decimal mark, or the order of day and month."""
    value, number = candidate.value, candidate.number
    if isinstance(value, date) and (match := _NUMERIC_DATE.search(candidate.quote)):
        if match[1].lstrip("0") == match[3].lstrip("0"):
            return {}
        return {"date order": "day first" if int(match[1]) == value.day else "month first"}
    if not (number and isinstance(value, Decimal) and (marks := re.findall(r"[.,]", number.digits))):
        return {}
    whole = int(re.sub(r"\D", "", number.digits))
    groups = whole and abs(value).scaleb(-number.power) == whole
    decimal = {".": ",", ",": "."}[marks[-1]] if groups else marks[-1]
    return {"decimal mark": decimal} | {mark: "decimal" if mark == decimal else "group" for mark in marks}


def settled(candidate: Candidate, known: dict[str, str]) -> Candidate:
    """An ambiguous figure or date, read as the page used to write, if its separator has been seen."""
    if not candidate.ambiguity or candidate.other_reading is None:
        return candidate
    readings = [candidate, replace(candidate, value=candidate.other_reading)]
    fitting = [c for c in readings if (own := notation_of(c)) and own.items() <= known.items()]
    return replace(fitting[0], ambiguity=None, other_reading=None) if len(fitting) == 1 else candidate


def change_of_notation(candidate: Candidate, known: dict[str, str]) -> str:
    now = notation_of(candidate)
    for name in ("decimal mark", "date order"):
        if name in known and name in now and known[name] != now[name]:
            return f"its {name} was `{known[name]}` and is now `{now[name]}`, in {candidate.quote!r}"
    # The page's language is a poor witness against a site that has just changed its decimal mark.
    two_ways = candidate.number and _TWO_WAYS.fullmatch(candidate.number.digits)
    if two_ways and "decimal mark" in known and not now.keys() <= known.keys():
        return f"its decimal mark was `{known['decimal mark']}`, and {candidate.quote!r} may have another"
    return ""


def mark_of(text: str) -> str:
    """The `(C)` after a name, which is said of it and is no part of it."""
    return match[0] if (match := _MARK.search(text)) else ""


def sort_of(text: str) -> str:
    if re.fullmatch(r"\S+@\S+", text):
        return "an e-mail address"
    digits = sum(map(str.isdigit, text))
    is_code = digits and (" " not in text or 2 * digits >= sum(map(str.isalnum, text)))
    return "a number or a code" if is_code else "words"
