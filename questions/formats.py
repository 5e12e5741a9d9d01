"""From the text of a CSV or JSON Lines file to items with QuestionItem's fields. Imports no Django."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import Any

from extraction import numerals
from questions import cells
from questions.text import normalise
from questions.validation import InvalidItem

Row = tuple[int, Any]  # The row's number as an editor shows it, and an item or an InvalidItem.

#: One separator before three digits: a thousand and more, or a little over one.
TWO_READINGS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")

_MAX_TITLE_ROWS = 50
_MAX_JSON_LINE = 100_000
_PLAIN_NUMBER = re.compile(r"[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]{1,3})?")
_NUMBERS = ("correct_value", "tolerance_percent")
_LISTS = ("correct_option", "wrong_option", "option")
# Headings without case, accents, spaces or a final number. What export adds is known, and passed over.
_HEADINGS = {
    spelling: name
    for name, spellings in {
        "text": "text question texto pregunta",
        "type": "type tipo",
        "category": "category categoria",
        "correct_value": "correctvalue value valor valorcorrecto",
        "unit": "unit unidad",
        "tolerance_percent": "tolerancepercent tolerance tolerancia",
        "source_url": "sourceurl source url fuente",
        "correct_option": "correctoption correct opcioncorrecta correcta",
        "wrong_option": "wrongoption wrong incorrectoption opcionincorrecta incorrecta",
        "option": "option opcion optiona optionb optionc optiond opciona opcionb opcionc opciond",
        "options": "options opciones",
        "": "id status scrapedat lastseenat",
    }.items()
    for spelling in spellings.split()
}
_TYPES = {"numerica": "NUMERIC", "numerico": "NUMERIC", "binaria": "BINARY", "binario": "BINARY"}


class UnreadableFile(ValueError):
    """Nothing in the file can be imported; the message says why."""


@dataclass
class Sheet:
    rows: Iterator[Row]
    length: int  # About the last row's number, for progress.
    ignored_columns: list[str] = field(default_factory=list)


def read(text: str, decimal: str = "") -> Sheet:
    """Tell the format by the content. `decimal` is "." or ",", or empty to go by the file's other numbers."""
    start = text[:4096].lstrip()
    if not start:
        raise UnreadableFile("The file is empty.")
    length = max(text.count("\n"), text.count("\r")) + 1
    if re.match(r"\[\s*[{\]]", start):
        return _json_array(text)
    if not start.startswith("{") and (table := _Table.find(text)):
        return Sheet(table.items(decimal), length, table.ignored)
    if any(line.lstrip().startswith("{") for line in islice(cells.lines(text), _MAX_TITLE_ROWS)):
        return Sheet(_json_lines(text), length)
    raise UnreadableFile(
        f"This is not JSON Lines, and none of its first {_MAX_TITLE_ROWS} rows is a CSV header"
        " with the columns text, type and category."
    )


def _json_array(text: str) -> Sheet:
    try:
        items = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableFile(f"The file is not valid JSON: {error}.") from None
    return Sheet(enumerate(map(_lower_keys, items), 1), len(items))


def _json_lines(text: str) -> Iterator[Row]:
    for number, line in enumerate(cells.lines(text), 1):
        if len(line) > _MAX_JSON_LINE:
            yield (
                number,
                InvalidItem("unreadable_row", f"the line is over {_MAX_JSON_LINE:,} characters long"),
            )
        elif line := line.strip().lstrip("\ufeff"):  # Joined files keep their byte order marks.
            try:
                yield number, _lower_keys(json.loads(line))
            except (ValueError, RecursionError) as error:
                yield number, InvalidItem("unreadable_row", f"not JSON: {getattr(error, 'msg', error)}")


def _lower_keys(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    item = {key.lower(): entry for key, entry in value.items()}
    if isinstance(options := item.get("options"), list):
        item["options"] = [
            {key.lower(): entry for key, entry in one.items()} if isinstance(one, dict) else one
            for one in options
        ]
    return item


class _Table:
    def __init__(self, text: str, delimiter: str, number: int, header: list[str]) -> None:
        self.text, self.delimiter, self.header_number, self.header = text, delimiter, number, header
        self.names = [_HEADINGS.get(_bare(heading)) for heading in header]
        self.ignored = [
            normalise(h) for h, name in zip(header, self.names, strict=True) if name is None and h.strip()
        ]

    @classmethod
    def find(cls, text: str) -> "_Table | None":
        for delimiter in ",;\t|":
            for number, row in enumerate(islice(cells.rows(text[:200_000], delimiter), _MAX_TITLE_ROWS), 1):
                table = cls(text, delimiter, number, row or [])
                if "text" in table.names and len(set(filter(None, table.names))) > 1:
                    table._check()
                    return table
        return None

    def items(self, decimal: str) -> Iterator[Row]:
        convention = numerals.Convention(decimal, source="locale") if decimal else self._convention()
        for number, row in self._body():
            try:
                yield number, self._item(row, convention)
            except InvalidItem as fault:
                yield number, fault

    def _check(self) -> None:
        where = f"The header in row {self.header_number}"
        if missing := [name for name in ("type", "category") if name not in self.names]:
            raise UnreadableFile(f"{where} lacks the column {' and '.join(missing)}.")
        for name in self.names:
            if name and name not in _LISTS and self.names.count(name) > 1:
                raise UnreadableFile(f"{where} has two columns for {name}.")

    def _body(self) -> Iterator[tuple[int, list[str] | None]]:
        for number, row in islice(
            enumerate(cells.rows(self.text, self.delimiter), 1), self.header_number, None
        ):
            if row is None or (row != self.header and "".join(row).strip(" \t\xa0\x1a")):
                yield number, row

    def _convention(self) -> numerals.Convention:
        places = [place for place, name in enumerate(self.names) if name in _NUMBERS]
        written = (
            row[place].strip() for _, row in self._body() if row for place in places if place < len(row)
        )
        telling = (
            c for c in written if ("." in c or "," in c) and len(c) < 50 and not TWO_READINGS.fullmatch(c)
        )
        return numerals.infer_convention(islice(telling, 1000))

    def _item(self, row: list[str] | None, convention: numerals.Convention) -> dict[str, Any]:
        if row is None:
            raise InvalidItem(
                "unreadable_row", "a quote is not closed, or a quote inside a cell is not doubled"
            )
        if "".join(row[len(self.names) :]).strip():
            raise InvalidItem(
                "unreadable_row",
                f"the row has more cells than the header; quote the cells that hold {self.delimiter!r}",
            )
        item: dict[str, Any] = {name: [] for name in _LISTS}
        for name, cell in zip(self.names, row, strict=False):
            if name and (cell := cell.strip()):
                if name in _LISTS:
                    item[name].append(cells.unguard(cell))
                else:
                    item[name] = cells.unguard(cell)
        kind = item.get("type", "").upper()
        if kind not in ("NUMERIC", "BINARY"):
            kind = item["type"] = _TYPES.get(_bare(kind), item.get("type"))
        if kind == "NUMERIC":
            item |= {name: _number(item[name], name, convention) for name in _NUMBERS if name in item}
        elif kind == "BINARY":
            item["options"] = _options(item)
        return item


def _number(cell: str, name: str, convention: numerals.Convention) -> Decimal:
    if _PLAIN_NUMBER.fullmatch(cell) and not TWO_READINGS.fullmatch(cell):
        return Decimal(cell)
    found = numerals.find_numbers(cell, convention) if len(cell) < 100 else []
    # No multipliers: in a column of answers, "8849 m" is more often metres than millions.
    if len(found) != 1 or found[0].text != cell or found[0].power or found[0].approximate:
        raise InvalidItem(f"invalid_{name}", f"{name} must be a number alone, in digits, not {cell!r:.40}")
    if found[0].ambiguity:
        raise InvalidItem(
            "ambiguous_number",
            f"{name} {cell!r} may be {found[0].value} or {found[0].alternative};"
            " choose the decimal separator",
        )
    return found[0].value


def _options(item: dict[str, Any]) -> Any:
    if "options" in item:
        try:
            return _lower_keys({"options": json.loads(item["options"])})["options"]
        except (ValueError, RecursionError):
            raise InvalidItem("invalid_option", "options must be a JSON list of {text, is_correct}") from None
    right, wrong, listed = item["correct_option"], item["wrong_option"], item["option"]
    if listed:  # Then correct_option points at one of these, by its text or else its number or letter.
        texts = [normalise(text).casefold() for text in listed]
        places = {key: n for n in range(len(listed)) for key in (str(n + 1), chr(ord("a") + n))}
        places |= {text: n for n, text in enumerate(texts)}
        marked = {places.get(normalise(text).casefold()) for text in right}
        if None in marked:
            raise InvalidItem("no_correct_option", f"correct_option {right[0]!r:.40} is none of the options")
        right = [text for n, text in enumerate(listed) if n in marked]
        wrong = [*wrong, *(text for n, text in enumerate(listed) if n not in marked)]
    return [{"text": text, "is_correct": True} for text in right] + [
        {"text": text, "is_correct": False} for text in wrong
    ]


def _bare(heading: str) -> str:
    return re.sub("[^a-z]", "", unicodedata.normalize("NFKD", heading[:100]).lower())
