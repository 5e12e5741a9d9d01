"""How the time of a first reading grows with the page and the request, and what a very long table costs.

Each figure is of a whole `extract` with no language model, in a process that has already read a small page.
The last release reads the long table too. Linux only.
"""

from collections.abc import Callable
from pathlib import Path

from benchmarks.reading_costs import Cost, Request, costs
from benchmarks.report import RELEASE, ROOT, Ratio, release

TABLE_ROWS = 30_000

#: The page's body, and the words that ask for each number.
Work = tuple[str, list[str]]


def _name(number: int) -> str:
    return "Town " + "".join(chr(ord("a") + int(digit)) for digit in str(number)).title()


def table(rows: int, columns: int = 4) -> str:
    head = "<th>Name</th>" + "".join(f"<th>Rate {_name(column)}</th>" for column in range(1, columns))
    body = (
        f"<tr><td>{_name(row)}</td>"
        + "".join(f"<td>{(row * 7 + column * 13) % 9973}.{row % 97:02}</td>" for column in range(1, columns))
        + "</tr>"
        for row in range(rows)
    )
    return f"<table><tr>{head}</tr>{''.join(body)}</table>"


def paragraph(sentences: int) -> str:
    text = (
        f"In <b>{_name(at)}</b> the rate rose to {at % 90}.5% on {at % 28 + 1} May 2024, from two, "
        f"and a room cost ${at + 10}.00 for 20 min on 6 June. "
        for at in range(sentences)
    )
    return f"<p>{''.join(text)}</p>"


def nested(depth: int) -> str:
    """Thirty boxes side by side, each with a figure at every level."""
    box = "".join(f'<div class="box"><p>{_name(at)}: {at}.50</p>' for at in range(depth)) + "</div>" * depth
    return box * 30


def _of_table(rows: int, columns: int = 4) -> Work:
    return table(rows, columns), [f"Rate {_name(2)} of {_name(rows * 2 // 3)}"]


DIRECTIONS: dict[str, tuple[Callable[[int], Work], int]] = {
    "one long paragraph": (lambda size: (paragraph(size), [f"The cost of a room in {_name(50)}"]), 200),
    "rows": (_of_table, 500),
    "columns": (lambda size: _of_table(20, size), 90),
    "depth": (lambda size: (nested(size), [f"The rate of {_name(20)}"]), 45),
    "fields": (lambda size: (table(100, 2), [f"The rate of {_name(row)}" for row in range(size)]), 4),
}


def _request(work: Work) -> Request:
    body, asked = work
    fields = {f"value{at}": {"type": "number", "description": words} for at, words in enumerate(asked)}
    html = f'<html lang="en"><body><h1>Rates</h1>{body}</body></html>'
    return html, asked[0] if len(asked) == 1 else "The towns' rates", {"properties": fields}


def _costs(checkout: Path, *works: Work) -> list[Cost]:
    _, *measured = costs(checkout, "none", [_request(work) for work in (_of_table(10), *works)])
    if not all(cost.data for cost in measured):
        raise RuntimeError("A reading gave no value.")
    return measured


def measure(scale: float) -> list[Ratio]:
    """`scale` is of the long table. It goes first, while the process has no freed memory to use again."""
    rows = round(TABLE_ROWS * scale)
    pairs = [make(times * size) for make, size in DIRECTIONS.values() for times in (1, 10)]
    ours, *scaled = _costs(ROOT, _of_table(rows), *pairs)
    with release() as old:
        (before,) = _costs(old, _of_table(rows))
    work = f"A value from a table of {rows:,} rows"
    memory = f"{RELEASE}: {before.megabytes_more:.0f} MB."
    return [
        *(
            Ratio(f"Ten times the input: {name}", large.seconds, "CPU s", "Once", small.seconds, at_most=12)
            for name, small, large in zip(DIRECTIONS, scaled[::2], scaled[1::2], strict=True)
        ),
        Ratio(
            work, ours.seconds, "CPU s", RELEASE, before.seconds, at_most=0.2, note=f"It read {ours.data}."
        ),
        Ratio(f"{work}: the memory that it adds", ours.megabytes_more, "MB", at_most=300, note=memory),
        Ratio(f"{work}: the process's peak", ours.megabytes, "MB", RELEASE, before.megabytes),
    ]
