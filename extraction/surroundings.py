"""Give each candidate what the page's layout says about it: its row, column, section and neighbouring label."""

import re
from collections.abc import Callable, Iterable
from itertools import pairwise

from extraction import labels, markup, vocabulary
from extraction.candidate import Candidate
from extraction.groups import Record, is_figure
from extraction.outline import Line, Outline, Span, has_words
from extraction.schema import Kind
from extraction.words import mentions

_DIGIT = re.compile(r"\d")
_DATED = re.compile(r".*(?:(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)|\d[/-]\d\d?[/-]\d|\d\.\d\d\.\d\d).*")
_RANGE = re.compile(r"\W{0,3}\s?(?:[-–—/]|to|a|à|bis|al)\s?")

Named = list[tuple[Span, str]]


class Surroundings:
    def __init__(self, outline: Outline, records_at: Callable[[Line, int], tuple[Record, ...]]) -> None:
        self._outline, self._records_at = outline, records_at
        self._names: dict[Record, Named] = {}

    def situate(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        found = list(candidates)
        for candidate in found:
            line = candidate.line
            assert line is not None
            candidate.records = records = self._records_at(line, candidate.start)
            row = next((record for record in records if record.cells), None)
            if row:
                candidate.cell = row.cell_at(candidate.start)
                candidate.column = candidate.cell.header if candidate.cell else ""
            names = [name for record in ((row,) if row else records[:2]) for name in self._names_of(record)]
            others = (text for (start, end), text in names if not start <= candidate.start < end)
            candidate.row = " · ".join(dict.fromkeys(others))[:240]
            titles = [text for record in records[:2] for text in (record.section, record.group.caption)]
            titles += [*line.headings[:1], self._outline.tab_name(candidate.element)]
            candidate.section = " · ".join(dict.fromkeys(filter(None, titles)))
            candidate.hints = labels.markup_hints(
                candidate.element, (candidate.start, candidate.end), self._outline
            )
            if candidate.kind is Kind.NUMBER and (
                digit := _DIGIT.search(self._outline.text, candidate.start)
            ):
                candidate.struck = markup.is_struck(self._outline.layout.element_at(digit.start()))
        return found

    def _names_of(self, record: Record) -> Named:
        """The parts of a record that say what it is about."""
        if record not in self._names:
            self._names[record] = self._row_names(record) if record.cells else self._card_names(record)
        return self._names[record]

    def _row_names(self, row: Record) -> Named:
        first, *rest = [(cell.span, self._outline.text_of(cell.span)) for cell in row.cells]
        if not row.group.has_headers:
            rest = rest[:1] if is_figure(first[1]) else []
        names = [
            part
            for part in rest
            if (has_words(part[1]) and not is_figure(part[1])) or _DATED.fullmatch(part[1])
        ]
        is_key = has_words(first[1]) or _DATED.fullmatch(first[1]) or re.fullmatch(r"[#\d.º°ª]+", first[1])
        return [first, *names[:4]] if is_key else names[:4]

    def _card_names(self, card: Record) -> Named:
        names: Named = []
        for line in self._outline.lines_in(card.span):
            span = (max(line.start, card.span[0]), min(line.end, card.span[1]))
            inner = self._records_at(line, span[0])[0]
            # The labels of a card's own little table of figures do not name the card.
            belongs = inner is card or line.level or not _DIGIT.search(self._outline.text_of(inner.span))
            if belongs and (line.level or labels.names_a_record(self._outline.text_of(span))):
                names.append((span, self._outline.text_of(span)))
        return names[:6]

    def label_to_the_left(self, candidate: Candidate) -> str:
        """In a table with no headers, cells come as label and value."""
        row = next((record for record in candidate.records if record.cells), None)
        if row is None or candidate.cell in (None, row.cells[0]) or row.group.has_headers:
            return ""
        left = next(
            self._outline.text_of(one.span) for one, other in pairwise(row.cells) if other is candidate.cell
        )
        return left.strip(" :") if has_words(left) and not is_figure(left) and len(left) <= 100 else ""

    def label_figures(self, line: Line, found: list[Candidate]) -> None:
        """Label the figures of a line that says little or nothing about them itself."""
        bare = [
            candidate for candidate in found if len(candidate.label) <= 3 and not candidate.label.isupper()
        ]
        bare = [candidate for candidate in found if not candidate.label] or bare
        if not bare or bare[0] is not found[0]:
            return
        first, label, paired = bare[0], "", False
        if len(line.text) - sum(len(c.quote) for c in found if c.form != "minutes") <= 30:
            label, paired = self._outer_label(line, first)
        numbers = [candidate for candidate in bare if candidate.number]
        headers = (label, first.column, first.row) if len(numbers) > 1 else ()
        halves = next(filter(None, (labels.parallel_labels(header, len(numbers)) for header in headers)), [])
        for candidate in bare:
            if label and (paired or not re.search(r"[^\W\d]{5}", candidate.suffix)):
                candidate.label, candidate.loose = f"{label} {candidate.label}".strip(), not paired
        for candidate, half in zip(numbers, halves, strict=False):
            candidate.label, candidate.loose, candidate.phrase = half, False, label
        if (
            len(numbers) == 2
            and not halves
            and _RANGE.fullmatch(self._outline.text[numbers[0].end : numbers[1].start])
        ):
            low, high = sorted(
                numbers, key=lambda candidate: candidate.number.value if candidate.number else 0
            )
            low.hints, high.hints = f"{low.hints} lowest", f"{high.hints} highest"

    def _outer_label(self, line: Line, first: Candidate) -> tuple[str, bool]:
        label, paired = labels.neighbouring_label(
            line, self._outline, first.cell.span if first.cell else None
        )
        if not paired and (left := self.label_to_the_left(first)):
            return left, True
        row = first.records[0] if first.records else None
        if not label and row and row.section and is_figure(self._outline.text_of(row.cells[0].span)):
            return row.section, True  # A row of bare figures is named by the banner over it.
        return label, paired


def mark_reductions(numbers: list[Candidate], outline: Outline) -> None:
    """Of two prices side by side, one is the old price if it is struck or called so, and the lower is the offer."""
    for at, old in enumerate(numbers):
        if old.number is None or not (old.struck or old.number.currency):
            continue
        beside = [new for new in numbers[max(0, at - 2) : at + 3] if _could_reduce(old, new)]
        if old.struck:
            old.hints += " original price"
        if not beside:
            continue
        new = min(
            beside, key=lambda new, old=old: (outline.apart(old.start, new.start), abs(new.start - old.start))
        )  # type: ignore[misc]
        from_and_to = old.label.casefold().endswith("de") and new.label.casefold().endswith("por")
        if (
            old.struck
            or from_and_to
            or (not old.loose and mentions(old.label, vocabulary.CONCEPTS["deal:regular"]))
        ):
            old.hints += " original price" * (not old.struck)
            new.hints += " offer price"


def _could_reduce(old: Candidate, new: Candidate) -> bool:
    if not (old.number and new.number) or new.struck or new.number.percent or abs(new.start - old.start) > 70:
        return False
    alike = bool(new.number.currency) or not old.number.currency
    return alike and old.number.value / 10 < new.number.value < old.number.value
