import json

import pytest

from extraction.markup import parse_html
from extraction.markup.script_rows import with_script_rows
from extraction.tables import find_tables

FARES = [
    {"id": at, "line": line, "fare": fare}
    for at, (line, fare) in enumerate(
        [("Red", 1200.5), ("Blue", 14), ("Green", 9.25), ("A & B", 7.125), ("Z", 3000)]
    )
]
SHOWN = [("Red", "1.200,50 €"), ("Blue", "14,00 €"), ("Green", "9,25 €")]


def completed(data=FARES, shown=SHOWN, note="Mostrando 1 a 3 de 5"):
    rows = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in shown)
    page = parse_html(f"<table><tbody><tr><th>Line<th>Fare{rows}</table><p>{note}")
    whole = with_script_rows(
        page, f"<script>const tabs = [[1, 2]], state = {{rows: {json.dumps(data)}}}</script>"
    )
    return whole and ([tuple(row.texts) for row in find_tables(parse_html(whole[0]))[0].rows], whole[1])


@pytest.mark.parametrize("data", [FARES, [list(fare.values()) for fare in FARES]])
def test_the_other_rows_are_written_as_those_in_view_and_never_rounded(data):
    assert completed(data) == ([*SHOWN, ("A & B", "7,125 €"), ("Z", "3.000,00 €")], 2)


@pytest.mark.parametrize(
    "doubt",
    [
        {"note": "Next"},
        {"note": "1 to 3 of 50"},
        {"shown": SHOWN[::-1]},
        {"shown": [*SHOWN[:2], ("Green", "11,10 €")]},
        {"shown": [(*row, "In service") for row in SHOWN]},
        {"data": [fare | {"currency": "EUR" if fare["id"] < 4 else "JPY"} for fare in FARES]},
        {"data": [fare | {"usual": fare["fare"] + (fare["id"] == 4)} for fare in FARES]},
        {"data": [*FARES[:4], FARES[4] | {"fare": None}]},
        {"data": [*FARES[:4], FARES[4] | {"line": "<s>Z</s>"}]},
    ],
)
def test_data_that_the_rows_in_view_do_not_prove_is_left_alone(doubt):
    assert completed(**doubt) is None
