"""Cut the typed values out of one line of a page."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import lru_cache
from operator import attrgetter

from extraction.candidates.candidate import Candidate, Form, Value
from extraction.candidates.labels import inline_labels
from extraction.markup.page_text import Line, PageText, has_words
from extraction.numerals import Convention, Number, find_numbers
from extraction.schema import Kind
from extraction.text import Span
from extraction.text.calendar import month_number, weekday_number
from extraction.text.dates import Date, DateOrder, find_dates, find_ranges
from extraction.text.identifiers import find_identifiers
from extraction.text.page_words import entries
from extraction.text.strings import fold

LONGEST_TEXT = 300

_HOURS = r"(?:h|hrs?|hours?|horas?|or[ae]|heures?|std|stunden?)"
_MINUTES = r"(?:(?-i:m)|mn|mins?|minut(?:[eo]s?|i|en)|['’])"
_DURATION = re.compile(
    rf"(?<![\d.,])(?<!\d:)(?:(\d\d?) ?{_HOURS}\.?"
    rf"(?:,? ?(?:(?:and|y|e|et|und) )?(\d\d?)(?: ?{_MINUTES})?)?|(\d{{1,3}}) ?{_MINUTES})(?!\w)",
    re.IGNORECASE,
)
_LABELLED = re.compile(
    r"(?:^|(?<=[|·•;] )|(?<= [-–] ))([^:|·•;]{2,40}?) ?: ?(?!//)(.+?)(?=$| [|·•] |; | [-–] [^:]{2,30}:)"
)
_TRAILING_CODE = re.compile(r"(\D{2,30}?)[ #]+((?=\S*\d)[A-Za-z0-9][\w./-]{2,})")
_LEADING_CODE = re.compile(r"[A-Z]{3}(?= \()")
_PIECE = re.compile(r"(?:^|(?<= [|·•–-] ))(?:(?! [|·•–-] ).)+")
_RAISED_DIGIT = re.compile(r"(?<=\d[.,]\d\d)[⁰¹²³⁴-⁹]+")
_DAY_AND_MONTH = re.compile(r"(?<![\w.,$€£-])(?:[0-2]?\d|3[01]) (?P<of>de )?(?P<month>[^\W\d]{3,10})\b")
_MONTH_AND_DAY = re.compile(
    r"\b(?P<month>[A-Z][a-z]{2,8})\.? (?:[0-2]?\d|3[01])(?=(?:st|nd|rd|th)\b|,? at |, \d\d?:)"
)
_WEEKDAY_AND_DAY = re.compile(r"([^\W\d]{3,10})\.? (?:[0-2]?\d|3[01])")
_TIME_OF_DAY = re.compile(r"(?<![\d:])(?:[01]?\d|2[0-3])(?::|h)[0-5]\d(?: ?[AaPp]\.?[Mm]\b\.?)?(?![\d:])")
_FRACTION = re.compile(r"(?<![\w.,/])(?<!\d )(?:(\d\d?) )?(?:([1357])[/⁄]([248])(?= [a-z])|([¼½¾⅛]))")
# The 12 of "12-month rate" is part of a label.
_NAMES_A_TERM = re.compile(r"(?i)-(?:year|yr|month|week|day|hour)\b(?!.{0,15}(?:warranty|guarantee|trial))")
_NEXT_LABEL = re.compile(r"(?<!\S)([A-ZÁÉÍÓÚ][^\W\d]{1,15}): (.+?)(?=$|[,;]? [A-ZÁÉÍÓÚ][^\W\d]{1,15}: )")
_COORDINATES = re.compile(r"\d+°[\d′″. ]*[NS],? \d+°[\d′″. ]*[EWO]")
_ENDS_IN_YEAR = re.compile(r"(?:[^\W\d]{3,10}\.? )?20\d\d")
_BARE_FIGURE = re.compile(r"[-+]?[$€£]?\d+(?:,\d{3})*(?:[.,]\d+)?%?")
_UNCUT = re.compile(r"[$€£]?\d+(?:,\d{3})*(?:\.\d+)?|[^\W\d_]+(?: [^\W\d_]+)*")
"""A line in which no rule could find a part."""
_LOOSE = (" - ", " – ", " — ")


def cut(
    kind: Kind, value: Value, line: Line, start: int, end: int, page_text: PageText, form: Form = Form.PLAIN
) -> Candidate:
    span = (line.start + start, line.start + end)
    if end - start == len(line.text):
        return Candidate(kind, value, line.text, line.element, line, line.start, line.end, form=form)
    return Candidate(kind, value, line.text[start:end], page_text.holder(*span), line, *span, form=form)


def figures(line: Line, page_text: PageText, convention: Convention, order: DateOrder) -> list[Candidate]:
    """The dates, numbers and durations of a line, each with the words beside it."""
    if _BARE_FIGURE.fullmatch(line.text):  # Most cells of a long table.
        return [_number(number, line, page_text) for number in find_numbers(line.text, convention)]
    found, days = [], _dates(line.text, order)
    for day in days:
        candidate = cut(Kind.DATE, day.value, line, day.start, day.end, page_text)
        candidate.ambiguity, candidate.other_reading = day.ambiguity, day.alternative
        found.append(candidate)
    text = _blanked(line.text, [(day.start, day.end) for day in days])
    text = _DAY_AND_MONTH.sub(_blank_date, text)
    text = _MONTH_AND_DAY.sub(lambda m: "\0" * len(m[0]) if month_number(m["month"]) else m[0], text)
    if (weekday := _WEEKDAY_AND_DAY.fullmatch(text)) and weekday_number(weekday[1]) is not None:
        return []
    fractions = list(filter(None, map(_read_fraction, _FRACTION.finditer(text))))
    found += [_number(fraction, line, page_text) for fraction in fractions]
    text = _blanked(text, [(fraction.start, fraction.end) for fraction in fractions])
    durations = []
    for match in _DURATION.finditer(text):
        hours, minutes, alone = (int(part or 0) for part in match.groups())
        durations.append(
            cut(
                Kind.NUMBER,
                Decimal(hours * 60 + minutes + alone),
                line,
                *match.span(),
                page_text,
                Form.MINUTES,
            )
        )
    for number in find_numbers(text, convention):
        if not (number.text.isdigit() and _NAMES_A_TERM.match(text, number.end)):
            found.append(_number(number, line, page_text))
    found.sort(key=lambda candidate: candidate.start)
    spans = [(candidate.start - line.start, candidate.end - line.start) for candidate in found]
    for candidate, words in zip(found, inline_labels(line.text, spans), strict=True):
        candidate.label, candidate.suffix, candidate.phrase = words.label, words.suffix, words.phrase
    for duration in durations:
        first, last = (
            bisect_left(found, at, key=attrgetter("start")) for at in (duration.start, duration.end)
        )
        pieces = found[first:last]
        duration.label, duration.suffix = pieces[0].label if pieces else "", "min"
        for piece in pieces:
            piece.form = Form.PART if len(pieces) > 1 else Form.TIMED
    return found + durations


def _number(number: Number, line: Line, page_text: PageText) -> Candidate:
    candidate = cut(Kind.NUMBER, number.value, line, number.start, number.end, page_text)
    candidate.number, candidate.ambiguity, candidate.other_reading = (
        number,
        number.ambiguity,
        number.alternative,
    )
    _read_raised_nine(candidate, page_text)
    _read_split_brackets(candidate, line, page_text)
    return candidate


def _blanked(text: str, spans: list[Span]) -> str:
    """The text with what has been read already taken out, and the rest where it was."""
    if not spans:
        return text
    letters = list(text)
    for start, end in spans:
        letters[start:end] = "\0" * (end - start)
    return "".join(letters)


@lru_cache(maxsize=1)
def _raises_only_nines(text: str) -> bool:
    raised = _RAISED_DIGIT.findall(text)
    return len(raised) > 1 and set(raised) == {"⁹"}


def _dates(text: str, order: DateOrder) -> list[Date]:
    whole = find_dates(text, order)
    if "20" not in text:
        return whole
    # In "Round 3 - 9 May 2026" the 3 is no day, so a bare one needs a word or a closed dash to join it.
    spans = [
        (a, b) for a, b in find_ranges(text) if not (a.text.isdigit() and text[a.end : b.start] in _LOOSE)
    ]
    ends = [end for span in spans for end in span]
    taken = {at for end in ends for at in range(end.start, end.end)}
    return ends + [day for day in whole if taken.isdisjoint(range(day.start, day.end))]


def _blank_date(match: re.Match[str]) -> str:
    """The day of a date with no year is part of a label, and not a figure. `4 out of 5` names no month."""
    word = match["month"]
    is_date = month_number(word) and (len(word) > 3 or word.istitle() or match["of"])
    return "\0" * len(match[0]) if is_date else match[0]


def _read_fraction(match: re.Match[str]) -> Number | None:
    """A cook's `1 1/2` or `¾`."""
    whole, above, below, sign = match.groups()
    part = Decimal(str(unicodedata.numeric(sign))) if sign else Decimal(above) / Decimal(below)
    return Number(int(whole or 0) + part, match[0], *match.span(), match[0]) if part < 1 else None


def _read_split_brackets(candidate: Candidate, line: Line, page_text: PageText) -> None:
    """Accounts put the closing bracket of a negative amount in a cell of its own."""
    number = candidate.number
    closed_later = "(" in line.text and page_text.text.startswith((")", "%)"), line.end + 1)
    if number and closed_later and line.text.lstrip("$€£( ") == number.digits:
        candidate.negate()


def _read_raised_nine(candidate: Candidate, page_text: PageText) -> None:
    """Fuel prices raise their third decimal: `1.58⁹`. One alone on a page could be a footnote mark."""
    number, text = candidate.number, page_text.text
    if number is None or number.power or not text.startswith("⁹", candidate.end):
        return
    if not _RAISED_DIGIT.match(text, candidate.end):
        return
    candidate.value = Decimal(f"{number.value}9")
    candidate.quote, candidate.end = f"{candidate.quote}⁹", candidate.end + 1
    candidate.number = replace(number, value=candidate.value)
    if not _raises_only_nines(text):
        candidate.ambiguity = f"the raised 9 in {candidate.quote!r} may be a decimal or a footnote mark"
        candidate.other_reading = number.value


def declared_dates(page_text: PageText) -> Iterator[Candidate]:
    """Dates such as "yesterday" or "5 May", which only their `datetime` attribute spells out."""
    for element in page_text.root.iter("time"):
        if (span := page_text.spans.get(element)) and not find_dates(page_text.text_of(span)):
            try:
                day = date.fromisoformat(element.get("datetime", "")[:10])
            except ValueError:
                continue
            line = page_text.line_at(span[0])
            candidate = cut(
                Kind.DATE, day, line, span[0] - line.start, min(span[1], line.end) - line.start, page_text
            )
            candidate.label = inline_labels(
                line.text, [(candidate.start - line.start, candidate.end - line.start)]
            )[0].label
            yield candidate


def stacked_dates(page_text: PageText, order: DateOrder) -> Iterator[Candidate]:
    """Dates drawn as a leaf of a calendar, with the day, the month and the year each on its own line."""
    for at, last in enumerate(page_text.lines):
        for first in page_text.lines[max(0, at - 2) : at] if _ENDS_IN_YEAR.fullmatch(last.text) else ():
            text = page_text.text_of((first.start, last.end))
            days = find_dates(text, order) if len(text) < 30 else []
            if not days or (days[0].start, days[0].end) != (0, len(text)):
                continue
            holder = page_text.holder(first.start, last.end)
            if holder.tag != "tr":
                yield Candidate(Kind.DATE, days[0].value, text, holder, first, first.start, last.end)


def texts(line: Line, page_text: PageText) -> list[Candidate]:
    """The line, what follows each label in it, and each part that the markup or a separator sets apart."""
    text = line.text
    if len(text) > 2 * LONGEST_TEXT or text.endswith(":") or _is_map_link(line, page_text):
        return []
    if len(text) <= LONGEST_TEXT and len(line.element) == 0 and _UNCUT.fullmatch(text):
        return [cut(Kind.TEXT, text, line, 0, len(text), page_text)]
    found: dict[tuple[int, int], Candidate] = {}

    def add(start: int, end: int, form: Form, label: str = "") -> None:
        if (
            (start, end) not in found
            and 0 < end - start <= LONGEST_TEXT
            and not text[start:end].endswith(":")
        ):
            found[start, end] = cut(Kind.TEXT, text[start:end], line, start, end, page_text, form)
            found[start, end].label = label
            found[start, end].value = text[start:end].rstrip(" *†‡") or text[start:end]

    run_together = text.count(": ") > 2 and not re.search(r" [|·•–-] |; ", text)
    for match in (_NEXT_LABEL if run_together else _LABELLED).finditer(text):
        if has_words(match[1]) and not (match[1][-1].isdigit() and match[2][0].isdigit()):
            # Labels of several words run together, and only the markup shows where a value ends.
            pair = page_text.spans[
                page_text.holder(line.start + match.start(), line.start + match.start(2) + 1)
            ]
            add(
                match.start(2),
                min(match.end(2), pair[1] - line.start) if run_together else match.end(2),
                Form.TAIL,
                match[1],
            )
    add(0, len(text), Form.LABELLED if found and not line.level else Form.PLAIN)
    previous = 0
    for element in dict.fromkeys(page_text.elements_in((line.start, line.end))):
        start, end = (edge - line.start for edge in page_text.spans[element])
        if start >= 0 and end <= len(text):
            if start < previous and (parent := element.getparent()) is not None:
                previous = max(0, page_text.spans[parent][0] - line.start)  # It lies inside the part before.
            before = text[previous:start].strip(" :") or (
                text[:start].strip(" :") if end == len(text) else ""
            )
            add(start, end, Form.INLINE, " ".join(before.split()[-4:]) if has_words(before) else "")
            if start == 0 and end < len(text) and element.tag in ("b", "strong", "label", "span"):
                rest = text[end:].removeprefix(" ").removeprefix(": ")
                add(len(text) - len(rest), len(text), Form.INLINE, text[:end].strip(" :"))
                if text[end - 1] == ":" and not line.level and (whole := found.get((0, len(text)))):
                    whole.form = Form.LABELLED
            previous = end if end - start < len(text) else previous
    for piece in _PIECE.finditer(text):
        if (code := _TRAILING_CODE.fullmatch(text, *piece.span())) and len(code[1].split()) <= 3:
            add(*code.span(2), Form.CODE, code[1].strip(":. "))
        add(*piece.span(), Form.PIECE)
    if code := _LEADING_CODE.match(text):
        add(*code.span(), Form.PIECE)
    for spans in ([match.span() for match in _TIME_OF_DAY.finditer(text)], *find_identifiers(text)):
        for span, words in zip(spans, inline_labels(text, spans), strict=True):
            add(*span, Form.INLINE, words.label)
    return list(found.values())


def _is_map_link(line: Line, page_text: PageText) -> bool:
    """Coordinates on the line under a place's name, in the same cell, are not a second name."""
    if not line.index or not _COORDINATES.fullmatch(line.text):
        return False
    return page_text.holder(page_text.lines[line.index - 1].start, line.end).tag == "td"


def truth_of(text: str) -> bool | None:
    """What a bare "Yes", "Não" or "✓" says."""
    word = fold(text).strip(".!\ufe0f")
    return True if word in entries("yes") else False if word in entries("no") else None
