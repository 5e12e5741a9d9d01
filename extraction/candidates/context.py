"""What the page's layout says about each candidate: its records, row, column and section."""

import re
from collections.abc import Iterable

from extraction.candidates import labels
from extraction.candidates.candidate import Candidate
from extraction.markup.page_text import Line, PageText, has_words
from extraction.schema import Kind
from extraction.tables.index import RecordIndex
from extraction.tables.records import TIME_OF_DAY, Record, is_code, is_figure, row_among
from extraction.text import Span

_DIGIT = re.compile(r"\d")
_DATED = re.compile(r".*(?:(?<![\d.,])(?:19|20)\d\d(?![.,]?\d)|\d[/-]\d\d?[/-]\d|\d\.\d\d\.\d\d).*")

_KEY = re.compile(r"[#\d.º°ª]+|\d\d/\d\d|\d\d? ?[DWMYK]")
_UNIT = re.compile(r"%|°[CF]?|(?:[hkcm]?m[23²³]?|[km]?g|[kMG]Wh?|hPa|mph|km/h|m/s|kcal)")

Named = list[tuple[Span, str]]


class Context:
    """Fills in what the layout says about each candidate."""

    def __init__(self, page_text: PageText, records: RecordIndex) -> None:
        self._page_text, self._records = page_text, records
        self._names: dict[Record, Named] = {}
        self._last_section: tuple[object, str] = None, ""

    def describe(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        found, page_text = list(candidates), self._page_text
        for candidate in found:
            line = candidate.line
            assert line is not None
            candidate.records = records = self._records.at(line, candidate.start)
            if row := row_among(records):
                candidate.cell = cell = row.cell_at(candidate.start)
                candidate.column = cell.header if cell else ""
                if candidate.number and not candidate.suffix:
                    candidate.suffix = self._unit_to_the_right(candidate, row)
            if records:
                candidate.row = self._row_name(candidate, line, row)
            candidate.section = self._section(records[:2], line, page_text.tab_name(candidate.element))
            candidate.hints = labels.markup_hints(
                candidate.element, (candidate.start, candidate.end), page_text
            )
            if candidate.kind is not Kind.TEXT:
                digit = _DIGIT.search(page_text.text, candidate.start, candidate.end)
                owner = page_text.layout.element_at(digit.start() if digit else candidate.start)
                candidate.struck = page_text.is_struck(owner)
        return found

    def _row_name(self, candidate: Candidate, line: Line, row: Record | None) -> str:
        records = (row,) if row else candidate.records[:2]
        names = (
            self._names_of(row) if row else [name for record in records for name in self._names_of(record)]
        )
        if not row and len(records) > 1:
            # In a slide of several cards, the other cards' names are not this one's.
            (low, high), (start, end) = records[0].group.span, records[0].span
            if len(self._page_text.lines_in((start, end))) > 2:
                names = [n for n in names if start <= n[0][0] < end or not low <= n[0][0] < high]
        if candidate.cell and candidate.cell.span != (line.start, line.end):
            names = [self._on_same_line(name, candidate.cell.span, line) for name in names]
        parts = [record.parent for record in records if record.parent]
        parts += [text for (start, end), text in names if not start <= candidate.start < end]
        return " · ".join(dict.fromkeys(parts))[:240]

    def _section(self, records: tuple[Record, ...], line: Line, tab: str) -> str:
        """Neighbours mostly share it, so the last one is kept."""
        key = (records, line.title, line.headings, tab)
        if key != self._last_section[0]:
            titles = [text for record in records for text in (record.section, self._caption(record))]
            titles += [line.title, *line.headings[:1], tab]
            self._last_section = key, " · ".join(dict.fromkeys(filter(None, titles)))
        return self._last_section[1]

    def _on_same_line(self, name: tuple[Span, str], cell: Span, line: Line) -> tuple[Span, str]:
        """Old pages stack several rows in one, with line breaks: each figure takes the name level with it."""
        stacked = self._page_text.lines_in(cell)
        if len(stacked) < 3 or len(names := self._page_text.lines_in(name[0])) != len(stacked):
            return name
        is_column = all(is_figure(other.text) for other in stacked)
        return (name[0], names[stacked.index(line)].text) if is_column else name

    def _caption(self, record: Record) -> str:
        """What introduces a group stops applying where a heading comes between its records."""
        group = record.group
        if group.is_grid or not group.caption:
            return group.caption
        first, own = (self._page_text.line_at(r.span[0]) for r in (group.records[0], record))
        same_section = (own.headings, own.title) == (first.headings, first.title)
        return group.caption if own.level or same_section else ""

    def _names_of(self, record: Record) -> Named:
        """The parts of a record that say what it is about."""
        if record not in self._names:
            self._names[record] = self._row_names(record) if record.cells else self._card_names(record)
        return self._names[record]

    def _row_names(self, row: Record) -> Named:
        first, *rest = [(cell.span, self._page_text.text_of(cell.span)) for cell in row.cells]
        if not row.group.has_headers:
            rest = rest[:1] if is_figure(first[1]) else []
        names = [
            (span, text)
            for at, (span, text) in enumerate(rest)
            if (has_words(text) and not _only_figures(text))
            or _DATED.fullmatch(text)
            or (not at and (is_code(text) or (TIME_OF_DAY.fullmatch(text) and _DATED.fullmatch(first[1]))))
        ]
        forms = (_DATED, _KEY, labels.HOURS, TIME_OF_DAY)
        is_key = has_words(first[1]) or is_code(first[1]) or any(form.fullmatch(first[1]) for form in forms)
        return [first, *names[:4]] if is_key else names[:4]

    def _card_names(self, card: Record) -> Named:
        names: Named = []
        for line in self._page_text.lines_in(card.span):
            span = (max(line.start, card.span[0]), min(line.end, card.span[1]))
            inner = self._records.at(line, span[0])[0]
            # The labels of a card's own little table of figures do not name the card.
            belongs = inner is card or line.level or not _DIGIT.search(self._page_text.text_of(inner.span))
            if belongs and (line.level or labels.names_a_record(self._page_text.text_of(span))):
                names.append((span, self._page_text.text_of(span)))
        if len(names) == 1 and names[0][0] == card.span:
            return self._leading_name(card) or names
        return names[:6]

    def _leading_name(self, card: Record) -> Named:
        """A card on one line is named by its first part: `<b>Friday</b> <i>9°</i> <i>3 mm</i>`."""
        parts = [
            self._page_text.spans[part] for part in self._page_text.parts(self._page_text.holder(*card.span))
        ]
        text = self._page_text.text_of(parts[0]) if len(parts) > 2 and parts[0][0] == card.span[0] else ""
        return [(parts[0], text)] if labels.names_a_record(text) else []

    def labels_its_row(self, candidate: Candidate) -> bool:
        """Whether it continues the label in a row of label and value: "Capital / and largest city"."""
        row = row_among(candidate.records)
        if row is None or row.group.has_headers or len(row.cells) != 2 or candidate.cell is not row.cells[0]:
            return False
        nodes = (candidate.element, *candidate.element.iterancestors())
        return (candidate.start > row.span[0] or bool(row.parent)) and any(node.tag == "th" for node in nodes)

    def label_text(self, candidate: Candidate, line: Line) -> None:
        candidate.label = label_to_the_left(candidate, self._page_text) or labels.text_label(
            line, self._page_text
        )

    def _unit_to_the_right(self, candidate: Candidate, row: Record) -> str:
        """Some tables give the unit a cell of its own."""
        right = row.beside(candidate.cell, 1)
        text = self._page_text.text_of(right.span) if right else ""
        return text if _UNIT.fullmatch(text) else ""


def _only_figures(text: str) -> bool:
    return is_figure(text) or all(map(is_figure, text.split(" / ")))


def label_to_the_left(candidate: Candidate, page_text: PageText) -> str:
    """In a table with no headers, cells come as label and value."""
    row = row_among(candidate.records)
    if row is None or row.group.has_headers or (cell := row.beside(candidate.cell, -1)) is None:
        return ""
    left = page_text.text_of(cell.span)
    if _UNIT.fullmatch(left) and len(row.cells) > 2:
        return ""
    left = f"{row.parent} {left.lstrip('•·◦▪►↳└–—- ')}".strip()
    return left.strip(" :") if has_words(left) and not is_figure(left) and len(left) <= 100 else ""
