"""The latest rows of a table that may hold several series, one under another or period by period."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from extraction.candidates.row_dates import Moment, period
from extraction.tables.records import is_figure
from extraction.text.dates import DateOrder
from extraction.text.page_words import says
from extraction.text.strings import split_identifier

_DECIMAL = re.compile(r"\W?\d+[.,]\d+\W?")
_FULL = 0.7
"""The share of periods that series have, on average. Teams in a list of matches have far fewer."""


def latest_rows(moments: Sequence[Moment | None], rows: Sequence[Mapping[str, str]]) -> set[int]:
    """Of each series, the newest row that has a figure. A row is its cells by their headers."""
    dated = {at: when for at, when in enumerate(moments) if when}
    values: dict[str, set[str]] = defaultdict(set)
    for at in dated:
        for header, text in rows[at].items():
            values[header].add(text)
    columns = [h for h in values if not says(split_identifier(h), "date", "year", "month", "day")]
    columns = [h for h in columns if not all(period(text, DateOrder()) for text in values[h])]
    figures = [h for h in columns if any(map(is_figure, values[h]))]
    # A whole number that every row has, such as the count of decimals, does not fill a row.
    measures = [h for h in figures if len(values[h]) > 1 or any(map(_DECIMAL.fullmatch, values[h]))]
    filled = [at for at in dated if any(is_figure(rows[at].get(h, "")) for h in measures)]
    names = _series(dated, rows, [h for h in columns if h not in figures and len(values[h]) > 1])
    newest: dict[object, Moment] = {}
    for at in filled:
        newest[names.get(at)] = max(dated[at], newest.get(names.get(at), dated[at]))
    return {at for at in filled if dated[at] == newest[names.get(at)]}


def _series(
    dated: dict[int, Moment], rows: Sequence[Mapping[str, str]], columns: list[str]
) -> dict[int, object]:
    """Each row's series, by the fewest columns that tell apart a period's rows. Empty if there is but one."""
    periods = len(set(dated.values()))
    for count in range(1, min(len(columns), 6) + 1) if periods < len(dated) else ():
        names: dict[int, object] = {at: tuple(map(rows[at].get, columns[:count])) for at in dated}
        if len({(names[at], when) for at, when in dated.items()}) == len(dated):
            return names if len(dated) >= _FULL * periods * len(set(names.values())) else {}
    return {}
