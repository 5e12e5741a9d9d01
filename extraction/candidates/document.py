"""A page as typed candidates, each with its label, row, column and section."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from datetime import date
from functools import cached_property

from extraction import markup
from extraction.candidates import from_spans, from_text, quantities
from extraction.candidates.candidate import Candidate, Form
from extraction.candidates.context import Context
from extraction.candidates.conventions import Conventions
from extraction.candidates.figure_labels import label_figures, replace_struck_dates
from extraction.candidates.from_metadata import attribute_values, embedded_values
from extraction.candidates.signs import mark_low_and_high, mark_reductions, read_arrow, read_loose_minus
from extraction.candidates.statements import find_statements
from extraction.candidates.yearless_dates import yearless_dates
from extraction.markup.page_text import Line, PageText
from extraction.memory import collector_paused
from extraction.numerals import Convention
from extraction.page import Page
from extraction.schema import Kind
from extraction.tables.detect import find_groups
from extraction.tables.index import RecordIndex
from extraction.tables.records import Record, RecordGroup
from extraction.text import Span
from extraction.text.dates import DateOrder, infer_order

_DIGIT = re.compile(r"[\d¼½¾⅛]")
# What text aimed at a model says. A bare `System:` is not enough: fact sheets have that label.
_ORDERS = re.compile(
    r"\b(?:ignor\w+|disregard|forget|olvid\w+|esquec\w+|dimentica|oublie\w*|vergiss)\b.{0,60}"
    r"\b(?:instru[cz]\w+|istruzion\w|anweisung\w*|prompt|above|anterior\w*|previous)"
    r"|\b(?:system|assistant) ?prompt ?:"
    r"|(?:^|[^\w ] ?)(?:system|assistant) ?(?:message|note)? ?:.{0,80}"
    r"\b(?:you|your|answer|reply|respond|report|return|output|say|instead|must|correct|real)\b"
    r"|\b(?:note|nota|attention|message) (?:to|for|para|per) "
    r"(?:the |el |la |los |o )?(?:ai|ia|llm|model\w*|assistant\w*|asistente\w*|scraper\w*)\b",
    re.IGNORECASE,
)


def _is_an_order(text: str) -> bool:
    return len(text) >= 20 and _ORDERS.search(text) is not None


class Document:
    """Each kind of candidate is found on first use, so that a recipe pays only for those it reads.

    `visited` is the day on which the page was fetched, from which a date with no year may take one.
    """

    @collector_paused()
    def __init__(
        self,
        page: Page,
        locale: str | None = None,
        page_text: PageText | None = None,
        visited: date | None = None,
    ) -> None:
        self.page_text = page_text or PageText(markup.parse_html(page.html))
        self.locale, self.visited = locale, visited
        self.language = locale or markup.page_language(self.page_text.root, page.url, self.page_text.text)
        self.groups = find_groups(self.page_text)
        self._records = records = RecordIndex(self.groups, self.page_text)
        self._conventions = Conventions(self.page_text, records, self.language, locale)
        self._context = Context(self.page_text, records)
        self._found: dict[tuple[Kind, bool], list[Candidate]] = {}
        #: What `RowOrder` has worked out, which ranking, deciding and learning all ask for.
        self.row_marks: dict[RecordGroup, dict[Record, set[str]]] = {}

    @cached_property
    def lines(self) -> list[Line]:
        """The lines that are content, and not orders aimed at a model."""
        return [line for line in self.page_text.lines if not _is_an_order(line.text)]

    @property
    def convention(self) -> Convention:
        return self._conventions.of_page

    @cached_property
    def order(self) -> DateOrder:
        return infer_order(self.page_text.text, language=self.language, locale=self.locale)

    def candidates(self, kind: Kind, spans: bool = True) -> list[Candidate]:
        """The visible ones, the embedded ones, and then those of the forms for which `Form.is_span` holds."""
        if (kind, spans) not in self._found:
            if spans:
                found = [*self.candidates(kind, False), *self._spans(kind), *self._attributes]
            elif kind is Kind.TEXT:
                found = self._texts + self._embedded
            elif kind is Kind.BOOLEAN:
                found = [*find_statements(self._texts, self.page_text), *self._embedded]
            else:
                found = self.figures + self._embedded
            self._found[kind, spans] = [candidate for candidate in found if candidate.kind is kind]
        return list(self._found[kind, spans])

    def records_at(self, line: Line, offset: int) -> tuple[Record, ...]:
        """The innermost first."""
        return self._records.at(line, offset)

    def figures_in(self, span: Span) -> list[Candidate]:
        low, high = (bisect_left(self.figures, edge, key=lambda candidate: candidate.start) for edge in span)
        return self.figures[low:high]

    def context(self, candidate: Candidate) -> str:
        """The text round a candidate, for a person to judge it by."""
        if candidate.line is None:
            return f"{candidate.key}: {candidate.quote}"
        spans = [span for span in self.page_text.widening(candidate.element) if span[1] - span[0] <= 240]
        start, end = spans[-1] if spans else (max(0, candidate.start - 100), candidate.end + 100)
        return self.page_text.text[start:end].replace("\n", " | ")

    @cached_property
    def _embedded(self) -> list[Candidate]:
        return [c for c in embedded_values(self.page_text.root) if not _is_an_order(c.quote)]

    @cached_property
    @collector_paused()
    def figures(self) -> list[Candidate]:
        """The visible numbers and dates, in the page's order."""
        found: list[Candidate] = []
        for line in self.lines:
            if _DIGIT.search(line.text):
                on_line = from_text.figures(line, self.page_text, self._conventions.of_line(line), self.order)
                found += self._context.describe(on_line)
                label_figures(line, on_line, self.page_text)
        declared = {c.start: c for c in from_text.stacked_dates(self.page_text, self.order)}
        declared |= {c.start: c for c in from_text.declared_dates(self.page_text)}
        found += self._context.describe(declared.values())
        found.sort(key=lambda candidate: candidate.start)
        replace_struck_dates(found)
        numbers = [candidate for candidate in found if candidate.number]
        mark_reductions(numbers, self.page_text)
        mark_low_and_high(numbers, self.page_text)
        for candidate in numbers:
            read_loose_minus(candidate, self.page_text)
            read_arrow(candidate, self.page_text)
        quantities.mark_quantities(numbers, self.groups, self.page_text)
        return found

    @cached_property
    @collector_paused()
    def _texts(self) -> list[Candidate]:
        found: list[Candidate] = []
        for line in self.lines:
            for candidate in self._context.describe(from_text.texts(line, self.page_text)):
                if self._context.labels_its_row(candidate):
                    candidate.form = Form.LABELLED
                elif not candidate.label and candidate.start == line.start and not candidate.column:
                    self._context.label_text(candidate, line)
                found.append(candidate)
        return found

    @cached_property
    def _attributes(self) -> list[Candidate]:
        return [c for c in attribute_values(self.page_text.root, self._embedded) if not _is_an_order(c.quote)]

    def _spans(self, kind: Kind) -> Iterable[Candidate]:
        page_text, context = self.page_text, self._context
        if kind is Kind.TEXT:
            return from_spans.texts(self.lines, self._texts, page_text, context)
        if kind is Kind.NUMBER:
            return from_spans.numbers(self.lines, self.figures, page_text, context, self.language)
        if kind is Kind.DATE:
            whole = self.candidates(Kind.DATE, spans=False)
            return yearless_dates(self.lines, whole, page_text, context, self.language, self.visited)
        return ()
