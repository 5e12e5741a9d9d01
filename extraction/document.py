"""A page as typed candidates, each with its label, row, column and section."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from functools import cached_property

from lxml.html import HtmlElement

from extraction import labels, markup, values, vocabulary
from extraction.candidate import Candidate
from extraction.dates import DateOrder, infer_order
from extraction.embedded import embedded_values
from extraction.groups import Cell, Group, Record, find_groups, is_figure
from extraction.numerals import Convention, infer_convention
from extraction.outline import Line, Outline, Span, has_words
from extraction.page import Page
from extraction.schema import Kind
from extraction.words import mentions

_DIGIT = re.compile(r"\d")
_TWO_WAYS = re.compile(r"(?<![\d.,])\d{1,3}[.,]\d{3}(?![.,]?\d)")


class Document:
    """Each kind of candidate is found on first use, so that a recipe pays only for the kinds that it reads."""

    def __init__(self, page: Page, locale: str | None = None, root: HtmlElement | None = None) -> None:
        self.outline = Outline(markup.parse_html(page.html) if root is None else root)
        self.locale = locale
        self.language = locale or markup.page_language(self.outline.root, page.url, self.outline.text)
        self.groups = find_groups(self.outline)
        self._records: dict[Line, list[Record]] = defaultdict(list)
        for group in sorted(self.groups, key=lambda group: group.span[1] - group.span[0]):
            for record in group.records:
                for line in self.outline.lines_in(record.span):
                    self._records[line].append(record)
        self._conventions: dict[tuple[Group, int], Convention] = {}
        self._row_names: dict[Record, list[tuple[Span, str]]] = {}

    @cached_property
    def convention(self) -> Convention:
        return infer_convention(self.outline.text, language=self.language, locale=self.locale)

    @cached_property
    def order(self) -> DateOrder:
        return infer_order(self.outline.text, language=self.language, locale=self.locale)

    def candidates(self, kind: Kind) -> list[Candidate]:
        if kind is Kind.TEXT:
            return self._texts + [candidate for candidate in self._embedded if candidate.kind is kind]
        pool = self._statements if kind is Kind.BOOLEAN else self.figures
        return [candidate for candidate in pool + self._embedded if candidate.kind is kind]

    def records_at(self, line: Line, offset: int) -> tuple[Record, ...]:
        return tuple(
            record for record in self._records.get(line, ()) if record.span[0] <= offset < record.span[1]
        )

    def figures_in(self, span: Span) -> list[Candidate]:
        low, high = (bisect_left(self.figures, edge, key=lambda candidate: candidate.start) for edge in span)
        return self.figures[low:high]

    def context(self, candidate: Candidate) -> str:
        """The text round a candidate, for a person to judge it by."""
        if candidate.line is None:
            return f"{candidate.key}: {candidate.quote}"
        spans = [span for span in self.outline.widening(candidate.element) if span[1] - span[0] <= 240]
        start, end = spans[-1] if spans else (max(0, candidate.start - 100), candidate.end + 100)
        return self.outline.text[start:end].replace("\n", " | ")

    @cached_property
    def _embedded(self) -> list[Candidate]:
        return embedded_values(self.outline.root)

    @cached_property
    def figures(self) -> list[Candidate]:
        """The visible numbers and dates, in the page's order."""
        found: list[Candidate] = []
        for line in self.outline.lines:
            if _DIGIT.search(line.text):
                on_line = values.figures(line, self.outline, self._convention_for(line), self.order)
                found += self._situate(on_line)
                self._label_figures(line, on_line)
        for candidate in self._situate(values.declared_dates(self.outline)):
            found.append(candidate)
        found.sort(key=lambda candidate: candidate.start)
        _mark_reductions([candidate for candidate in found if candidate.number], self.outline)
        return found

    @cached_property
    def _texts(self) -> list[Candidate]:
        found: list[Candidate] = []
        for line in self.outline.lines:
            for candidate in self._situate(values.texts(line, self.outline)):
                if not candidate.label and candidate.start == line.start and not candidate.column:
                    candidate.label = self._label_to_the_left(candidate) or labels.text_label(
                        line, self.outline
                    )
                found.append(candidate)
        return found

    @cached_property
    def _statements(self) -> list[Candidate]:
        """A "yes" or "no" under a label, or a short line that is its own label: "Sold out"."""
        found = []
        for text in self._texts:
            if (truth := values.truth_of(text.quote)) is not None:
                found.append(replace(text, kind=Kind.BOOLEAN, value=truth))
            elif (
                len(text.quote) <= 60
                and text.form in ("", "tail", "piece", "inline")
                and not self._is_a_label(text)
            ):
                label = f"{text.label} {text.quote}".strip()
                hints = f"{text.hints} stock" if mentions(text.quote, vocabulary.SOLD_OUT) else text.hints
                truth = values.affirms(text.quote) and not re.match(r"0(?![\d.,])", text.quote)
                found.append(
                    replace(text, kind=Kind.BOOLEAN, value=truth, label=label, hints=hints, form="statement")
                )
        return found

    def _is_a_label(self, text: Candidate) -> bool:
        return any(start == text.start for start in self._label_starts.get(text.quote.strip(" :?"), ()))

    @cached_property
    def _label_starts(self) -> dict[str, set[int]]:
        starts: dict[str, set[int]] = defaultdict(set)
        for text in self._texts:
            if text.label:
                at = self.outline.text.rfind(text.label, max(0, text.start - 120), text.start)
                starts[text.label.strip(" :?")].add(at)
        return starts

    def _convention_for(self, line: Line) -> Convention:
        """Pages mix separators, so the figures of the same column speak before those of the whole page."""
        if not _TWO_WAYS.search(line.text):
            return Convention(None, self.language) if "(" not in line.text else self.convention
        record = next((record for record in self._records.get(line, ()) if record.cells), None)
        cell = _cell_at(record, line.start) if record else None
        if record is None or cell is None:
            return self.convention
        if (key := (record.group, cell.column)) not in self._conventions:
            cells = [other for row in record.group.records[:300] for other in row.cells]
            column = [self.outline.text_of(other.span) for other in cells if other.column == cell.column]
            table = infer_convention(
                [self.outline.text_of(other.span) for other in cells[:300]], within=self.convention
            )
            self._conventions[key] = infer_convention(column, within=table)
        return self._conventions[key]

    def _situate(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        found = list(candidates)
        for candidate in found:
            line = candidate.line
            assert line is not None
            candidate.records = records = self.records_at(line, candidate.start)
            row = next((record for record in records if record.cells), None)
            if row:
                candidate.cell = _cell_at(row, candidate.start)
                candidate.column = candidate.cell.header if candidate.cell else ""
            names = next(
                filter(None, (self._row_name(r, candidate) for r in ((row,) if row else records[:2]))), ""
            )
            candidate.row = names
            titles = [text for record in records[:2] for text in (record.section, record.group.caption)]
            titles += [*line.headings[:1], self.outline.tab_name(candidate.element)]
            candidate.section = " · ".join(dict.fromkeys(filter(None, titles)))
            candidate.hints = labels.markup_hints(
                candidate.element, (candidate.start, candidate.end), self.outline
            )
            candidate.struck = candidate.kind is Kind.NUMBER and self._is_struck(candidate)
        return found

    def _is_struck(self, candidate: Candidate) -> bool:
        digit = _DIGIT.search(self.outline.text, candidate.start)
        return markup.is_struck(self.outline.layout.element_at(digit.start() if digit else candidate.start))

    def _row_name(self, record: Record, candidate: Candidate) -> str:
        """The words of a record that say what it is about, leaving out the candidate itself."""
        if record not in self._row_names:
            if record.cells:
                parts = [(cell.span, self.outline.text_of(cell.span)) for cell in record.cells]
                named = [
                    part for part in parts if not is_figure(part[1]) or re.search(r"\d{4}|\d[/-]\d", part[1])
                ]
                named = [
                    part
                    for part in named
                    if not re.search(r"\d[.,]\d+\W*$", part[1]) or part[1].count(".") == 2
                ]
                names = [part for part in parts if part in named[:4] or (part is parts[0] and len(parts) > 1)]
                if not record.group.has_headers:
                    names = names[:1]
            else:
                lines = self.outline.lines_in(record.span)
                spans = [(max(line.start, record.span[0]), min(line.end, record.span[1])) for line in lines]
                texts = [(span, self.outline.text_of(span)) for span in spans]
                names = [part for part in texts if labels.names_a_record(part[1])][:6]
            self._row_names[record] = names
        others = (
            text for (start, end), text in self._row_names[record] if not start <= candidate.start < end
        )
        return " · ".join(others)[:240]

    def _label_to_the_left(self, candidate: Candidate) -> str:
        """In a table with no headers, cells come as label and value."""
        row = next((record for record in candidate.records if record.cells), None)
        if (
            row is None
            or candidate.cell is None
            or row.group.has_headers
            or not (at := row.cells.index(candidate.cell))
        ):
            return ""
        left = self.outline.text_of(row.cells[at - 1].span)
        return left.strip(" :") if has_words(left) and not is_figure(left) and len(left) <= 100 else ""

    def _label_figures(self, line: Line, found: list[Candidate]) -> None:
        """Label the figures of a line that has no label of its own."""
        bare = [candidate for candidate in found if not candidate.label]
        if not bare:
            return
        first, label, caption = bare[0], "", ""
        if (
            first is found[0]
            and len(line.text) - sum(len(c.quote) for c in found if c.form != "minutes") <= 30
        ):
            label, caption = labels.neighbouring_label(
                line, self.outline, first.cell.span if first.cell else None
            )
            label = label or self._label_to_the_left(first)
            row = first.records[0] if first.records else None
            if row and row.section and row.cells and is_figure(self.outline.text_of(row.cells[0].span)):
                label = label or row.section  # A row of bare figures is named by the banner over it.
        numbers = [candidate for candidate in bare if candidate.number]
        headers = (label, first.column, first.row) if len(numbers) > 1 else ()
        halves = next(filter(None, (labels.parallel_labels(header, len(numbers)) for header in headers)), [])
        for candidate in bare:
            candidate.label, candidate.suffix = label, candidate.suffix or caption
        for candidate, half in zip(numbers, halves, strict=False):
            candidate.label, candidate.section = half, f"{label} · {candidate.section}".strip(" ·")
        if (
            len(numbers) == 2
            and not halves
            and numbers[0].value != numbers[1].value
            and not any(c.struck for c in numbers)
        ):
            if (
                all(c.number and not c.number.percent and c.form != "timed" for c in numbers)
                and len(line.text) < 50
            ):
                low, high = sorted(numbers, key=lambda candidate: Decimal(str(candidate.value)))
                low.hints, high.hints = f"{low.hints} lowest", f"{high.hints} highest"


def _cell_at(record: Record, offset: int) -> Cell | None:
    return next((cell for cell in record.cells if cell.span[0] <= offset < cell.span[1]), None)


def _mark_reductions(numbers: list[Candidate], outline: Outline) -> None:
    """A struck price is the old one, and the lower price beside it is the offer."""
    starts = [candidate.start for candidate in numbers]
    for old in (candidate for candidate in numbers if candidate.struck):
        old.hints += " original price"
        at = bisect_left(starts, old.start)
        beside = [
            new
            for new in numbers[max(0, at - 2) : at + 3]
            if new.number and old.number and not new.struck and not new.number.percent
            and abs(new.start - old.start) < 60 and old.number.value / 10 < new.number.value < old.number.value
        ]  # fmt: skip

        def distance(new: Candidate, old: Candidate = old) -> tuple[int, int]:
            start, end = outline.spans[outline.holder(min(old.start, new.start), max(old.end, new.end))]
            return end - start, abs(new.start - old.start)

        if beside:
            min(beside, key=distance).hints += " offer price"
