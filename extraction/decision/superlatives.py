"""A single value that a superlative picks from a list: "the price at the cheapest station".

A shortlist holds a few of a long column's values, and cannot compare them. So the reader chooses only the
column, as it does for a list, and the row is found by comparing figures.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from extraction.candidates.candidate import Candidate
from extraction.candidates.candidate_table import Row
from extraction.candidates.coerce import coerce
from extraction.candidates.document import Document
from extraction.candidates.paging import more_pages
from extraction.candidates.row_selection import Selection
from extraction.chosen import ChosenList, ChosenValue, FieldDecision
from extraction.query.field_query import FieldQuery
from extraction.query.grammar import clauses, content_words
from extraction.query.row_filter import is_of_price
from extraction.schema import Field, Kind
from extraction.text import recipe_words
from extraction.text.strings import plain_words

_ENDS = {"lowest": min, "highest": max}
_FEWEST_ROWS = 3


@dataclass(frozen=True)
class Superlative:
    end: str
    of_price: bool
    beside: frozenset[str]
    """The words next to it, one of which names what is compared."""
    words: frozenset[str]
    """All else that the request says."""


def superlative(query: FieldQuery) -> Superlative | None:
    """That of the field's own clause, or else the prompt's only one: "the cheapest flight and its price"."""
    if query.columns:
        return None
    for parts in ([query.clause], clauses(query.prompt)):
        found = [(end, part) for end in _ENDS for part in parts if recipe_words.has(part, end)]
        if len(found) == 1:
            end, clause = found[0]
            phrases = "|".join(sorted(recipe_words.words(end), key=len, reverse=True))
            before, *after = re.split(rf"\b(?:mas )?(?:{phrases})\b", " ".join(plain_words(clause)))
            beside = content_words(" ".join(after))[:1] or content_words(before)[-1:]
            rest = [before, *after, query.shared, "" if clause == query.clause else query.clause]
            rest.append(re.sub(rf"\b(?:{phrases})\b", "", " ".join(plain_words(query.field.description))))
            return Superlative(end, is_of_price(clause), _stems(*beside), _stems(*rest))
    return None


def as_list(field: Field) -> Field:
    return Field(("rows",), Kind.LIST, columns=(field,))


def pick(asked: Superlative, field: Field, column: FieldDecision, document: Document) -> FieldDecision | None:
    """As sure as the column is. None unless one row wins, and the request sets no other condition."""
    if not isinstance(chosen := column.choice, ChosenList):
        return None
    figures = _compared(asked, chosen, document)
    if not figures or _says_more(asked, chosen.rows, next(iter(figures.values())), document):
        return None
    amounts: dict[int, Decimal] = {at: figure.number.value for at, figure in figures.items() if figure.number}
    best = _ENDS[asked.end](amounts.values())
    spans = {
        record.span for at, record in enumerate(chosen.table.records) if record and amounts.get(at) == best
    }
    winners = [row for row in chosen.rows if row.record and row.record.span in spans]
    if len(winners) < len(spans) or any(row.value != winners[0].value for row in winners):
        return None
    cell, last = winners[0].cells[0], chosen.table.records[-1]
    value = coerce(cell, field, column.units[0])
    more = more_pages(last.group, document.page_text) if last else None
    doubt = f"the list may be incomplete: {more}" if more else column.doubt
    return replace(column, choice=ChosenValue(value, cell), doubt=doubt, selection=Selection())


def settle(asked: Superlative, read: FieldDecision, compared: FieldDecision | None) -> FieldDecision:
    """The reader does not see which figure is greater, so even a sure one yields to the comparison."""
    if compared is None:
        return read
    if read.choice and not read.doubt:
        own = read.choice.candidate
        if recipe_words.has(f"{own.caption} {own.suffix}", asked.end):
            return read
        if compared.value != read.value and not own.column:
            rival = f"the {asked.end} in the list is '{compared.value}', but the page also has {own.quote!r}"
            compared = replace(compared, doubt=compared.doubt or rival)
    others = [*([(read.choice, read.confidence)] if read.choice else []), *read.alternatives]
    return replace(compared, alternatives=tuple(pair for pair in others if pair[0].value != compared.value))


def _compared(asked: Superlative, chosen: ChosenList, document: Document) -> dict[int, Candidate]:
    """By row, the figures of the only column that the superlative can be about."""
    columns: dict[str, dict[int, list[Candidate]]] = defaultdict(lambda: defaultdict(list))
    for at, record in enumerate(chosen.table.records):
        for figure in document.figures_in(record.span) if record else ():
            if figure.number and not figure.is_old and (figure.cell or figure.number.currency):
                columns[figure.column][at].append(figure)
    if asked.of_price:
        names = [name for name, rows in columns.items() if _is_money(next(iter(rows.values()))[0])]
        names = names if len(names) == 1 else [name for name in names if _stems(name) & asked.words]
    else:
        names = [name for name in columns if _stems(name) & asked.beside]
    if len(names) != 1 or recipe_words.has(names[0], *_ENDS):
        return {}
    rows = columns[names[0]]
    figures = [figure for found in rows.values() for figure in found]
    units = {
        (figure.number.currency, figure.number.percent, figure.suffix) for figure in figures if figure.number
    }
    is_plain = len(figures) == len(rows) >= max(_FEWEST_ROWS, 0.8 * chosen.table.size) and len(units) == 1
    if not is_plain or any(figure.ambiguity or (asked.of_price and not figure.value) for figure in figures):
        return {}
    return {at: found[0] for at, found in rows.items()}


def _is_money(figure: Candidate) -> bool:
    return bool(figure.number and figure.number.currency)


def _says_more(asked: Superlative, rows: Sequence[Row], figure: Candidate, document: Document) -> bool:
    """Whether the request has a word that is not true of the whole list, such as a town or "second"."""
    page_text, first = document.page_text, rows[0]
    if first.record is None or first.cells[0].line is None:
        return True
    names = [cell.header for cell in first.record.cells[:1]] + [first.cells[0].column, figure.column]
    known = _stems(page_text.title, first.record.group.caption, *first.cells[0].line.headings)
    texts = [_stems(page_text.text_of(row.record.span)) for row in rows if row.record]
    return any(
        0 < (count := sum(word in text for text in texts)) < len(texts) or not (count or word in known)
        for word in asked.words - _stems(*names)
    )


def _stems(*texts: str) -> frozenset[str]:
    return frozenset(re.sub(r"e?s$|e$", "", word) for text in texts for word in content_words(text))
