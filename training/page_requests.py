"""Requests made from a real page's own tables and labelled values: pick one, and reword its labels."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from extraction.candidates.candidate import Candidate, Form
from extraction.candidates.coerce import coerce
from extraction.candidates.document import Document
from extraction.schema import Field, Kind, Unit
from extraction.tables.records import Record, RecordGroup
from extraction.text import Span
from extraction.text.strings import fold, plain_words
from training import senses

_CELL = (
    "What is the {column} of {row}?",
    "{column} for {row}",
    "{row}: {column}",
    "Get the {column} in the row of {row}.",
    "¿Cuál es el {column} de {row}?",
    "Dame {column} para {row}",
    "Qual é o {column} de {row}?",
    "{column} von {row}",
)
_LABELLED = (
    "What is the {}?",
    "{}",
    "Get the {}.",
    "Dame {}",
    "¿Cuál es {}?",
    "Quiero saber {}.",
    "Extraia {}",
)
_LIST = (
    "List every row with its {}.",
    "Lista cada fila con {}.",
    "Get the whole table: {}",
    "All of them, with {}",
)
_LOOK_UPS = 4
_NAME = re.compile(r"(?=.*[^\W\d]{3})[^|:·]{3,40}")


@dataclass(frozen=True)
class Request:
    prompt: str
    answers: dict[Field, list[Any]]
    removed: Span | None = None
    """A stretch of the page that is taken away with its values, so that the answer is "absent"."""


def requests(document: Document, chance: random.Random) -> Iterator[Request]:
    tables = [group for group in document.groups if group.has_headers and 2 < len(group.records) < 300]
    for table in chance.choices(tables, k=_LOOK_UPS) if tables else ():
        yield from _look_up(document, table, chance)
    figures = [c for c in document.figures if c.form is Form.PLAIN and not c.ambiguity]
    figures = [c for c in figures if not document.page_text.is_marginal(c.element)]
    labelled = [c for c in figures if not (c.cell and c.column) and not c.loose and _NAME.fullmatch(c.label)]
    labels = Counter(fold(c.label) for c in labelled)
    labelled = [c for c in labelled if labels[fold(c.label)] == 1 and c.line and len(c.line.text) < 50]
    labelled = [c for c in labelled if c.line and c.line.end - c.end < 6 and len(c.label.split()) < 5]
    for candidate in chance.sample(labelled, 1) if len(labelled) > 3 else ():
        label = _reworded(candidate.label, chance)
        field = Field((_key(label),), candidate.kind)
        prompt = chance.choice(_LABELLED).format(label)
        yield _request(prompt, field, coerce(candidate, field, Unit()), _with_label(candidate), chance)
    tables = [table for table in tables if len(table.records) <= 60]
    if 0 < len(tables) < 4 and chance.random() < 0.5:
        yield from _whole_table(document, chance.choice(tables), chance)


def _look_up(document: Document, table: RecordGroup, chance: random.Random) -> Iterator[Request]:
    """One cell of a row that is named by another, which no other row of the page has."""
    row, text = chance.choice(table.records), document.page_text
    cells = [(cell.header, text.text_of(cell.span)) for cell in row.cells if _NAME.fullmatch(cell.header)]
    cells = [cell for cell in cells if 0 < len(cell[1]) < 45 and [c[0] for c in cells].count(cell[0]) == 1]
    names = [cell for cell in cells if text.text.count(f"\n{cell[1]}\n") == 1]
    if not names or len(cells) < 2:
        return
    by, name = chance.choice([names[0], chance.choice(names)])
    header = chance.choice([header for header, _ in cells if header != by])
    column, (kind, answer) = _reworded(header, chance), _cell(document, row, header)
    if not _NAME.fullmatch(name) or chance.random() < 0.25:
        name = f"{_reworded(by, chance)} {name}"
    prompt = chance.choice(_CELL).format(column=column, row=chance.choice([name, name, name.lower()]))
    key = chance.choice([column, column, name, f"{column} {name}", "answer"])
    yield _request(prompt, Field((_key(key),), kind), answer, row.span, chance)


def _fills(candidate: Candidate, span: Span) -> bool:
    return 2 * len(candidate.quote) > span[1] - span[0]


def _with_label(candidate: Candidate) -> Span:
    assert candidate.line is not None
    return candidate.line.start - len(candidate.label) - 3, candidate.line.end


def _request(prompt: str, field: Field, answer: Any, span: Span, chance: random.Random) -> Request:
    return (
        Request(prompt, {field: [None]}, span)
        if chance.random() < 0.15
        else Request(prompt, {field: [answer]})
    )


def _whole_table(document: Document, group: RecordGroup, chance: random.Random) -> Iterator[Request]:
    records = [record for record in group.records if not record.is_total]
    headers = (
        Counter(cell.header for cell in records[0].cells if _NAME.fullmatch(cell.header)) if records else {}
    )
    columns = {}
    for header in (header for header, count in headers.items() if count == 1):
        cells = [_cell(document, record, header) for record in records]
        if len(kinds := {kind for kind, _ in cells}) == 1 and all(value is not None for _, value in cells):
            words = _reworded(header, chance)
            columns[_key(words)] = (words, kinds.pop(), [value for _, value in cells])
    if keys := chance.sample(list(columns), min(len(columns), chance.randint(2, 3))):
        field = Field(("rows",), Kind.LIST, columns=tuple(Field((key,), columns[key][1]) for key in keys))
        answer = [{key: columns[key][2][at] for key in keys} for at in range(len(records))]
        yield Request(
            chance.choice(_LIST).format(", ".join(columns[key][0] for key in keys)), {field: [answer]}
        )


def _cell(document: Document, record: Record, header: str) -> tuple[Kind, Any]:
    span = next((cell.span for cell in record.cells if cell.header == header), None)
    if span is None:
        return Kind.TEXT, None
    if figure := next((c for c in document.figures_in(span) if _fills(c, span)), None):
        return figure.kind, coerce(figure, Field(("",), figure.kind), Unit())
    return Kind.TEXT, document.page_text.text_of(span)


def _key(text: str) -> str:
    return "_".join(plain_words(text)[:3]) or "value"


def _reworded(text: str, chance: random.Random) -> str:
    """With some words replaced by a synonym, most often in another language."""
    words, share = text.lower().split(), chance.choice([0, 1, 1])
    return " ".join(
        chance.choice(others) if (others := _synonyms().get(fold(word))) and chance.random() < share else word
        for word in words
    )


@cache
def _synonyms() -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for words in (sense for block in senses.blocks() for sense in block):
        for word in words:
            found[fold(word)] += [other.replace("_", " ") for other in words[:16]]
    return found
