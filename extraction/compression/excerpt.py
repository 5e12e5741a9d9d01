"""The parts of a page that hold the likeliest values, in the page's own words and order."""

from collections.abc import Iterator, Sequence

from extraction.candidates.candidate import Candidate
from extraction.candidates.document import Document
from extraction.candidates.row_order import RowOrder
from extraction.compression.blocks import Piece, block, declared
from extraction.ranking.signals import NAMED_ROWS
from extraction.tables.records import Record, row_among
from extraction.text import Span
from extraction.text.strings import first_words

_MAX_CHARS, _CHARS_PER_FIELD = 1200, 150
_SUBJECT, _HEADER = 90, 60


class Excerpt:
    def __init__(self, document: Document, asked: set[str], max_chars: int) -> None:
        self._document, self._page, self._asked, self._room = document, document.page_text, asked, max_chars
        self._content, self._row_order = set(document.lines), RowOrder(document)
        self._subject = subject(self._page.subject)
        self._pieces: list[Piece] = []
        self.text = "".join(self._lines([]))[:max_chars]

    def add(self, candidate: Candidate) -> None:
        """Its block, if there is room. If the first has none, its label and value are all the text."""
        pieces = list(dict.fromkeys([*self._pieces, *block(candidate, self._page, self._asked)]))
        if len(text := "\n".join(self._lines(pieces))) <= self._room:
            self._pieces, self.text = pieces, text
        elif self._room and not self._pieces:
            self.text, self._room = f"{candidate.caption}: {candidate.quote}"[-self._room :], 0

    def shows(self, candidate: Candidate) -> bool:
        if candidate.line is None:
            return any(piece.declared == declared(candidate) for piece in self._pieces if piece.declared)
        return any(
            piece.span[0] <= candidate.start < candidate.end <= piece.span[1] for piece in self._pieces
        )

    def _lines(self, pieces: Sequence[Piece]) -> Iterator[str]:
        if self._subject:
            yield f"# {self._subject}"
        last_section, reached, last_table = "", 0, None
        for run in _runs(pieces):
            first, row = run[0], run[0].row
            span = row.span if row else (first.span[0], max(piece.span[1] for piece in run))
            text = self._row(row, run) if row else first.declared or self._text(span)
            titles = [t for t in first.titles if t not in self._subject and (row or t not in text)]
            if (section := " > ".join(titles)) and section != last_section:
                yield f"## {section}"
            elif 0 < reached < span[0] - 1 and not (row and row.group is last_table):
                yield "##" if last_section and not section else "..."
            yield text
            last_section, reached, last_table = section, span[1], row.group if row else None

    def _row(self, row: Record, run: Sequence[Piece]) -> str:
        """Each cell follows its header, since a small model loses count of columns."""
        cells = dict.fromkeys(piece.cell for piece in run if piece.cell)
        parts = [f"{first_words(c.header, _HEADER)}: " * bool(c.header) + self._text(c.span) for c in cells]
        tags = self._row_order.of_record(row)
        tag = next((f" ({tag} row)" for tag in NAMED_ROWS if tag in tags), "")
        return " | ".join(filter(None, [row.parent, *parts])) + tag

    def _text(self, span: Span) -> str:
        parts: list[str] = []
        last_row = None
        for line in filter(self._content.__contains__, self._page.lines_in(span)):
            start, end = max(line.start, span[0]), min(line.end, span[1])
            text = self._page.text[start:end]
            if old := next((c for c in self._document.figures_in((start, end)) if c.struck), None):
                text = text.replace(old.quote, f"~~{old.quote}~~", 1)
            row = row_among(self._document.records_at(line, start))
            parts += [" | " if row and row is last_row else "\n", text]
            last_row = row
        return "".join(parts[1:])


def _runs(pieces: Sequence[Piece]) -> list[list[Piece]]:
    """In the page's order: the cells of one row together, and so the stretches that touch."""
    runs: list[list[Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.order):
        if runs and _continues(runs[-1], piece):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return runs


def _continues(run: Sequence[Piece], piece: Piece) -> bool:
    if piece.declared or run[0].declared or piece.row is not run[0].row:
        return False
    return piece.row is not None or piece.span[0] <= max(other.span[1] for other in run) + 1


def room_for(fields: int) -> int:
    """In characters."""
    return max(_MAX_CHARS, _CHARS_PER_FIELD * fields)


def subject(heading_and_title: str) -> str:
    """Without the parts that another repeats."""
    parts = dict.fromkeys(part.strip() for part in heading_and_title.split("|"))
    kept = (part for part in parts if part and sum(part in other for other in parts) == 1)
    return " | ".join(kept)[:_SUBJECT]
