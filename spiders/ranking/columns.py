"""Finding a declared column among a table's headers. Pure."""

import re

from spiders.ranking.declaration import Column
from spiders.ranking.sheets import Sheet
from spiders.ranking.spanish import fold

_YEAR = r"(?<![\d.,])(?:1[89]|20)\d\d(?![\d.,]?\d)"
# Only a date is dropped from a header. "(millions)" or "(miles)" would change what its figures mean.
_DATE = re.compile(
    rf"\((?:(?:as of|est|estimates?|al|en|de|a)\b\W*)?(?:\d\d?\W+(?:de )?)?(?:(?:jan|feb|ma[ry]|"
    rf"apr|abr|ju[nl]|aug|ago|sep|oct|nov|d[ei]c|ene|mid)\w*\W+(?:de )?)?"
    rf"(?:\d\d?\W+)?{_YEAR}(?:\W*est\w*\W*)?\)"
    rf"|(?:\b(?:in|en|al) )?(?:\d\d?[/.-]\d\d?[/.-])?{_YEAR}"
)


def find(column: Column, sheet: Sheet) -> list[int]:
    """The places of the columns that answer to the first of its headers that any column has."""
    names = [_names(header) for header in sheet.headers]
    for wanted in _choices(column):
        pattern = re.compile(re.escape(_key(wanted))) if isinstance(wanted, str) else wanted
        if places := [place for place, known in enumerate(names) if any(map(pattern.fullmatch, known))]:
            return places
    return []


def year_of(header: tuple[str, ...]) -> str | None:
    years = re.findall(_YEAR, " ".join(header))
    return years[0] if len(years) == 1 else None


def describe(column: Column) -> str:
    """A column as an error names it."""
    first = _choices(column)[0]
    return repr(first if isinstance(first, str) else first.pattern)


def _choices(column: Column) -> list[str | re.Pattern[str]]:
    return [column] if isinstance(column, str | re.Pattern) else list(column)


def _names(header: tuple[str, ...]) -> set[str]:
    """A stacked header answers to all of it, or to its lowest line."""
    return {_key(" ".join(header)), _key(header[-1])} if header else set()


def _key(header: str) -> str:
    text = fold(header)
    return " ".join(re.findall(r"[^\W_]+|[%#]", _DATE.sub(" ", text)) or re.findall(r"\w+", text))
