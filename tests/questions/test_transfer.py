import csv
import io
import json
import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from questions import exporting, formats
from questions.importing import Import, UnreadableFile
from questions.models import Question
from questions.validation import InvalidItem, validate
from tests.questions.samples import binary, numeric, store
from versus.cli import main

HEADER = "text,type,category,correct_value,unit,correct_option,wrong_option\n"
CLEAN = HEADER + '¿Cuánto mide el Ñuble?,NUMERIC,GEO,1234.5,km,,\n"¿Sí, o no?",BINARY,GEO,,,Sí,No\n'
ITEMS = [numeric("¿Cuánto mide el Ñuble?", 1234.5), binary("¿Sí, o no?", "Sí", "No")]
SPANISH = (
    "Mis preguntas;;\r\n;;\r\n\r\nPregunta;Tipo;Categoría;Valor;Unidad;Opción 1;Opción 2;Correcta\r\n"
    "¿Cuánto mide el Ñuble?;numérica;geo;1.234,5;km\r\n;;;;\r\n ¿Sí, o no? ;binary;Geo;;;No;Sí;sí\r\n"
)
LINES = "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in ITEMS)


def read(text, decimal=""):
    """Each row's number, with its draft or the reason that it is refused."""
    found = {}
    for number, item in formats.read(text, decimal).rows:
        try:
            found[number] = item.reason if isinstance(item, InvalidItem) else validate(item)
        except InvalidItem as fault:
            found[number] = fault.reason
    return found


def load(content):
    work = Import(io.BytesIO(content))
    return [refusal for batch in work.batches() for refusal in batch]


def drafts():
    return [question.as_draft() for question in Question.objects.order_by("scraped_at")]


def exported(format):
    return "".join(part for part, _ in exporting.export(Question.objects.order_by("scraped_at"), format))


@pytest.fixture
def versus(db, monkeypatch):
    monkeypatch.setattr("versus.cli.questions.boot", lambda: None)  # The test's database is ready.
    return lambda *words: CliRunner().invoke(main, ["questions", *map(str, words)], catch_exceptions=False)


SAVED = {
    "clean": CLEAN.encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "upper case": CLEAN.replace(HEADER, HEADER.upper().replace("_", " ")).encode(),
    "header twice": CLEAN.replace("km,,\n", "km,,\n" + HEADER).encode(),
    "padded": CLEAN.replace('no?",', 'no?" , ').replace("GEO,", " GEO , ").encode(),
    "line break in a cell": CLEAN.replace("Sí, o", "Sí,\no").encode(),
    "spanish excel": SPANISH.encode("cp1252"),
    "unicode text": SPANISH.replace(";", "\t").encode("utf-16"),
    "option by letter": SPANISH.replace(";sí", ";B").encode(),
    "json lines": LINES.encode(),
    "json lines from windows": ("\n" + LINES.replace('"text"', '"Text"'))
    .replace("\n", "\r\n")
    .encode("utf-16"),
    "json array": json.dumps(ITEMS, indent=2).encode(),
}


@pytest.mark.parametrize("name", SAVED)
def test_files_as_people_save_them(db, name):
    assert load(SAVED[name]) == []
    assert drafts() == [validate(item) for item in ITEMS]


@pytest.mark.parametrize(
    ("cells", "decimal", "values"),
    [
        (["3.715"], "", ["ambiguous_number"]),
        (["3.715"], ",", [3715]),
        (["3.715"], ".", [3.715]),
        (["3.715", "2,5"], "", [3715, 2.5]),
        (["3,715", "1,200,000"], "", [3715, 1200000]),
        (["3.715", "2,5", "2.5"], "", ["ambiguous_number", 2.5, 2.5]),
        (["1 234 567", "1,25E+07", "5.97e24", "12 %", "0.125"], "", [1234567, 12500000, 5.97e24, 12, 0.125]),
        (["8849 m", "2 M", "unos 5", "1/2", "NaN", "~40"], "", ["invalid_correct_value"] * 6),
    ],
)
def test_a_number_is_read_rightly_or_refused(cells, decimal, values):
    text = "text;type;category;unit;value\n" + "".join(f"¿?;NUMERIC;GEO;km;{cell}\n" for cell in cells)
    assert [getattr(row, "correct_value", row) for row in read(text, decimal).values()] == values


def test_a_broken_row_costs_no_other():
    good = "¿Bien?,NUMERIC,GEO,1,km,,\n"
    rows = read(
        f'{HEADER}"¿Abierta?,NUMERIC,GEO,1,km,,\n{good}\n¿Coma?,BINARY,GEO,,,1,5,2\n"¿Y?",X,GEO\n{good}'
    )
    assert {number: getattr(row, "text", row) for number, row in rows.items()} == {
        2: "unreadable_row",
        3: "¿Bien?",
        5: "unreadable_row",
        6: "unknown_type",
        7: "¿Bien?",
    }
    rows = read('{"text": \n' + "[" * 50_000 + "\n7\n" + "x" * 200_000 + "\n" + LINES)
    assert list(rows.values()) == [
        *["unreadable_row"] * 2,
        "not_an_item",
        "unreadable_row",
        *map(validate, ITEMS),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "is empty"),
        (b"PK\x03\x04", "save it as CSV"),
        (b"uno,dos\n1,2\n", "CSV header"),
        (b"text,category\n", "lacks the column type"),
        (b"text,type,category,pregunta\n", "two columns for text"),
        (b'[{"text": ', "not valid JSON"),
        (b"x" * (2**20 + 1), "limit of 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_names_its_cause(setting, content, cause):
    setting("VERSUS_IMPORT_MAX_MB", "1")
    with pytest.raises(UnreadableFile, match=cause):
        load(content)


AWKWARD = [
    numeric('=SUM(1;2) "x"', 1.234, unit="@km", category="+A", source_url="-x", tolerance_percent=2.125),
    numeric("'=ya guardada", 1e-7),
    numeric("'007", 5.97e24),
    binary("¿Cómo acabó?", "2-1", "007"),
    binary(
        "¿Cuál?",
        options=[{"text": text, "is_correct": text < "2"} for text in ("1.500", "1998", "TRUE", "b")],
    ),
]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
def test_an_export_reads_back_the_same(db, format):
    store(*AWKWARD)
    before, text = drafts(), exported(format)
    Question.objects.all().delete()
    assert load(text.encode()) == []
    assert drafts() == before


def test_exported_text_stays_text_in_a_spreadsheet(db):
    store(*AWKWARD)
    rows = list(csv.DictReader(io.StringIO(exported("csv").removeprefix("\ufeff"))))
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in rows for cell in row.values())
    assert (rows[3]["correct_option"], rows[3]["wrong_option"], rows[4]["correct_option_2"]) == (
        "'2-1",
        "'007",
        "1998",
    )


def test_the_commands(versus, tmp_path):
    source, target = tmp_path / "in.csv", tmp_path / "out.csv"
    source.write_text(CLEAN.replace("wrong_option", "wrong_option,notas") + "\n¿Cero?,NUMERIC,GEO,0,km\n")
    result = versus("import", source)
    assert (result.exit_code, result.stdout) == (
        3,
        "3 found: 2 inserted, 0 duplicate, 0 changed, 1 rejected.\n",
    )
    assert "Row 5: correct_value must be above 0, not 0 (¿Cero?)" in result.stderr
    assert "unknown columns: 'notas'" in result.stderr

    assert versus("export", target, "--category", "geo").exit_code == 0
    assert json.loads(versus("import", target, "--json").stdout)["duplicate"] == 2
    assert json.loads(versus("export", "--type", "binary").stdout)["text"] == "¿Sí, o no?"
    assert versus("export", "--status", "active").stdout == ""
    source.write_text("nada")
    assert versus("import", source).exit_code == versus("export", tmp_path / "no" / "x.csv").exit_code == 2


@pytest.mark.parametrize("language", ["csv", "jsonl"])
def test_the_examples_in_the_manual(db, language):
    manual = (Path(__file__).parents[2] / "docs" / "questions.md").read_text()
    assert load(re.search(f"```{language}\n(.*?)```", manual, re.DOTALL)[1].encode()) == []
    assert [(one.correct_value, one.options) for one in drafts()] == [
        (3715, ()),
        (None, (("Sí", True), ("No", False))),
    ]
