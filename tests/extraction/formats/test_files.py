import json
import zlib
from decimal import Decimal
from unicodedata import normalize

import pytest

from extraction import formats
from extraction.candidates.document import Document
from extraction.formats import document
from extraction.markup import parse_html, place_in_file, visible_text
from extraction.page import FetchError, LimitError, Page
from extraction.schema import Kind
from extraction.tables import find_tables
from tests.support.sample_files import ods, pdf, xlsx, zipped

RATES = [["Code", "Buy", "Sell"], ["USD", "17.10", "18.35"], ["EUR", "19.90", "21.45"]]
CSV = "Code,Buy,Sell\nUSD,17.10,18.35\nEUR,19.90,21.45\n"
USD, EUR = '{"Code":"USD","Buy":17.10,"Sell":18.35}', '{"Code":"EUR","Buy":19.90,"Sell":"21.45"}'
XML = '<r xmlns="urn:x"><x Code="USD" Buy="17.10"><Sell>18.35</Sell></x><x Code="EUR" Buy="19.90">'
XML += "<Sell><![CDATA[21.45]]></Sell></x></r>"
XML_WORKBOOK = f'<Workbook xmlns="{document.XML_WORKBOOK}" xmlns:ss="{document.XML_WORKBOOK}">'
XML_WORKBOOK += '<Worksheet ss:Name="Daily"><Table>'
for at, (code, buy, sell) in enumerate(RATES, 4):
    XML_WORKBOOK += f'<Row ss:Index="{at}"><Cell ss:MergeAcross="1"><Data>{code}</Data></Cell>'
    XML_WORKBOOK += f'<Cell><Data>{buy}</Data></Cell><Cell ss:Index="4"><Data>{sell}</Data></Cell></Row>'
XML_WORKBOOK += "</Table></Worksheet></Workbook>"


def load(name, content):
    return Page.from_bytes(
        content.encode() if isinstance(content, str) else content, formats.type_of(None, name)
    )


def tables(name, content):
    return [
        [[" ".join(texts) for texts in table.headers], *(row.texts for row in table.rows)]
        for table in find_tables(parse_html(load(name, content).html))
    ]


def place_of(name, content, text):
    root = parse_html(load(name, content).html)
    return next(place_in_file(element) for element in root.iter() if element.text == text)


FORMS = [
    ("a.csv", CSV, "row 3, column 3"),
    ("a.CSV", "sep=;\r\n" + CSV.replace(",", ";").replace("\n", "\r\n"), "row 4, column 3"),
    ("a.csv", "Daily rates\n\n" + CSV.replace("\nEUR", "\n,,\nEUR") + "\nSource: us", "row 6, column 3"),
    ("a.tsv", CSV.replace(",", "\t").encode("utf-16"), "row 3, column 3"),
    ("a.txt", CSV.replace(",", "|"), "row 3, column 3"),
    ("a.txt", "Code  Buy    Sell\n-----\nUSD   17.10  18.35\nEUR   19.90  21.45", "line 4, column 3"),
    ("a.json", f'{{"all rates":[{USD},{EUR}]}}', '$["all rates"][1].Sell'),
    ("a.json", json.dumps(RATES), "$[2][2]"),
    ("a.json", json.dumps({name: rest for name, *rest in zip(*RATES, strict=True)}), "$.Sell[1]"),
    ("a.jsonl", f"{USD}\n\n{EUR}\n", "line 3: $.Sell"),
    ("a.xml", XML, "/r/x[2]/Sell"),
    ("a.xlsx", xlsx({"Day 1": [["Title"], [], *RATES], "_old": RATES}), "'Day 1'!C5"),
    ("a.ods", ods(RATES), "Rates!C3"),
    ("a.xls", xlsx({"A": RATES}), "A!C3"),
    ("a.xls", CSV.replace(",", "\t").encode("utf-16"), "row 3, column 3"),
    ("a.xls", XML_WORKBOOK, "Daily!D6"),
    ("a.pdf", pdf([[["Bulletin"], *RATES]]), "page 1, line 4, column 3"),
    (
        "a.pdf",
        pdf([[["Rates 1"], *RATES[:2], ["1"]], [["Rates 2"], *RATES[::2]]]),
        "page 2, line 3, column 3",
    ),
    ("a.zip", zipped({"d/a.csv": CSV, "README.txt": "Hello", "__MACOSX/._a.csv": ""}), "row 3, column 3"),
]


@pytest.mark.parametrize(("name", "content", "place"), FORMS, ids=[f"{form[0]} {form[2]}" for form in FORMS])
def test_each_format_gives_the_same_table_and_its_own_place(name, content, place):
    assert tables(name, content) == [RATES]
    assert place_of(name, content, "21.45") == place


def test_a_saved_file_is_read_by_its_extension(tmp_path):
    (tmp_path / "año.csv").write_text("País;Tasa\nPerú;3,45\nEspaña;0,90", "cp1252")
    page = Page.from_file(tmp_path / "año.csv")
    assert (page.content_type, visible_text(parse_html(page.html)).split()[2:4]) == (
        "text/csv",
        ["Perú", "3,45"],
    )


@pytest.mark.parametrize(
    ("header", "name", "kind"),
    [
        ("text/html", "a.csv", formats.HTML),
        ("text/html, text/html", "a", formats.HTML),
        (None, "a.php", formats.HTML),
        ("application/octet-stream", "a.xls", formats.XLS),
        ("application/vnd.ms-excel", "a.csv", formats.CSV),
        ("text/plain; charset=utf-8", "a.json", formats.JSON),
        ("application/rss+xml", "feed", formats.XML),
        ("application/xhtml+xml", "a.xml", formats.HTML),
        ("image/png", "a", "image/png"),
    ],
)
def test_the_header_decides_unless_it_is_vague(header, name, kind):
    assert formats.type_of(header, name) == kind


def test_numbers_keep_their_digits_and_text_stays_text():
    content = (
        '{"a":0.12345678901234567890123,"b":1e-7,"c":2.50,"d":"<script>x</script> & <i","e":null,"f":true}'
    )
    assert visible_text(parse_html(load("a.json", content).html)).split("\n")[1::2] == [
        "0.12345678901234567890123",
        "0.0000001",
        "2.50",
        "<script>x</script> & <i",
        "true",
    ]
    assert tables("a.xlsx", xlsx({"A": [["a", "b"], [0.1 + 0.2, 12.0]]})) == [[["a", "b"], ["0.3", "12"]]]


def test_objects_under_their_keys_are_rows():
    content = '{"USD":{"last":{"buy":1.5},"listPrice":2},"EUR":{"last":{"buy":2.5},"listPrice":3}}'
    assert tables("a.json", content) == [
        [["", "last buy", "list Price"], ["USD", "1.5", "2"], ["EUR", "2.5", "3"]]
    ]


def test_sdmx_observations_carry_their_series():
    def series(code, *values):
        key = f'<SeriesKey><Value id="FREQ" value="D"/><Value id="CURRENCY" value="{code}"/></SeriesKey>'
        observations = "".join(f"<Obs><ObsValue value={value!r}/></Obs>" for value in values)
        return f"<Series>{key}{observations}</Series>"

    content = f"<DataSet>{series('USD', '1.10', '1.20')}{series('GBP', '0.85')}</DataSet>"
    assert tables("a.xml", content)[-1][1:] == [["USD", "1.10"], ["USD", "1.20"], ["GBP", "0.85"]]
    assert place_of("a.xml", content, "0.85") == "/DataSet/Series[2]/Obs/ObsValue/@value"


def test_elements_with_a_name_and_a_child_are_rows():
    content = '<r><x name="USD"><sell>1.5</sell></x><x name="EUR"><sell>2.5</sell></x></r>'
    assert tables("a.xml", content) == [[["name", "sell"], ["USD", "1.5"], ["EUR", "2.5"]]]


def test_a_feed_in_its_declared_encoding():
    item = "<item><title>Курс</title><summary>&lt;p>1&lt;/p>&lt;p>234&lt;/p></summary></item>"
    content = f'<?xml version="1.0" encoding="windows-1251"?><rss><channel>{item * 2}</channel></rss>'
    assert tables("a.rss", content.encode("cp1251"))[0][1] == ["Курс", "1\n234"]


def test_stacked_headers_rows_with_no_figure_and_a_second_table():
    rows = ",Cash,,Wire,\nCode,Buy,Sell,Buy,Sell\nKWD,n/a,n/a,,\nUSD,1,2,3,4\n\n"
    rows += "Gold\nCountry,2024,2025\nPeru,7,8"
    first, second = tables("a.csv", rows)
    assert first[0] == ["Code", "Cash Buy", "Cash Sell", "Wire Buy", "Wire Sell"]
    assert [row[0] for row in first[1:]] == ["KWD", "USD"]
    assert second == [["Country", "2024", "2025"], ["Peru", "7", "8"]]
    assert tables("a.csv", "Name,City\nAna,Lima\nLuis,Quito") == [
        [["Name", "City"], ["Ana", "Lima"], ["Luis", "Quito"]]
    ]


def test_cells_of_a_pdf_that_nearly_touch_stay_apart():
    rows = [
        ["Date", "Country", "Rate"],
        ["2026-03-16", "Costa Rica", "17.10"],
        ["2026-03-17", "Peru", "4.55"],
    ]
    assert [list(row) for row in tables("a.pdf", pdf([rows], step=54))[0]] == rows


def test_a_pdfs_row_of_dashes_and_its_empty_column_leave_the_headers_right():
    rows = [["Code", "Buy", "Sell"], ["", "", "-"], ["USD", "17.10", ""], ["PEN", "4.55", ""]]
    assert [list(row) for row in tables("a.pdf", pdf([rows]))[0]] == [rows[0][:2], rows[2][:2], rows[3][:2]]


def test_wide_marks_are_marks():
    [found] = tables("a.csv", "Code,Rate\nJPY,１，２１７．５\n")
    assert found[1][1] == "１,２１７.５"


def test_a_new_title_on_a_pdfs_next_page_begins_a_new_table():
    assert len(tables("a.pdf", pdf([[["Cash"], *RATES], [["Transfers"], *RATES]]))) == 2


def test_the_newest_of_like_sheets_comes_first():
    sheets = {f"S{day}": [[f"Date: 2026-03-{day}"], ["Code", "Sell"], ["USD", day]] for day in (11, 13, 12)}
    assert [table[1][1] for table in tables("a.xlsx", xlsx(sheets))] == ["13", "12", "11"]


@pytest.mark.parametrize(
    ("names", "days", "order"),
    [
        (["Cash", "Wire"], ["2026-03-11", "2026-03-12"], [1, 2]),
        (["Sheet1", "Sheet2"], ["2026-03-11", "2026-03-11"], [1, 2]),
        (["2024", "2025"], ["2026-03-11", "2026-03-11"], [2, 1]),
        (["31012026", "01022026"], ["", ""], [2, 1]),
        (["Dec 2025", "Jan 2026"], ["", ""], [2, 1]),
    ],
)
def test_only_sheets_that_are_periods_are_put_in_order(names, days, order):
    sheets = {
        name: [[day], ["Code", "Sell"], ["USD", at]]
        for at, name, day in zip((1, 2), names, days, strict=True)
    }
    assert [int(table[1][1]) for table in tables("a.xlsx", xlsx(sheets))] == order
    assert ("(latest)" in load("a.xlsx", xlsx(sheets)).html) == (order == [2, 1])


def test_numbers_become_dates_only_under_a_header_that_says_so():
    assert tables("a.csv", "Account,Sum\n20260309,1.5\n20260310,2.5")[0][1] == ["20260309", "1.5"]
    assert tables("a.csv", "Day,Sum\n20260309,1.5\n20260310,2.5")[0][1] == ["2026-03-09", "20260309", "1.5"]
    assert tables("a.csv", "Year,Age,Sum\n2025,3,1.5\n2026,4,2.5")[0][1] == ["2025", "3", "1.5"]


LOCKED = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<{'00' * 32}>/U<{'00' * 32}>>>"


def test_a_note_with_commas_is_no_row():
    rows = "Code,Name,Buy,Sell\nUSD,Dollar,17.10,18.35\nA currency that is no longer quoted,Mark,,\n"
    (table,) = tables("a.csv", rows + "If a currency is replaced by another, we say so here.")
    assert [row[1] for row in table] == ["Name", "Dollar", "Mark"]


def test_a_date_that_lost_its_format_is_a_date_again():
    assert tables("a.csv", "Date,Sell\n46101,18.35\n46102,18.40")[0][1] == ["2026-03-20", "46101", "18.35"]
    assert tables("a.csv", "Sales to date,Sell\n46101,18.35\n46102,18.40")[0][1] == ["46101", "18.35"]


def test_accents_stored_apart_do_not_shift_aligned_columns():
    text = "Name     Buy    Sell\nÉéééééé  17.10  18.35\nEuro     19.90  21.45"
    assert tables("a.txt", normalize("NFD", text)) == tables("a.txt", text)


MISFIT = {"id": ["a"], "size": [1], "dimension": {"a": {"category": {"index": ["x"]}}}, "value": [1, 2]}
REFUSED = [
    ("a.pdf", lambda: pdf([[]]), LimitError, "no text layer"),
    ("a.pdf", lambda: pdf([RATES], LOCKED), LimitError, "encrypted"),
    ("a.pdf", lambda: pdf([[]] * 501), LimitError, "500 pages"),
    ("a.pdf", lambda: b"<html>", FetchError, "not a whole PDF"),
    ("a.zip", lambda: zipped({"a.csv": bytes(50_000_001)}), LimitError, "unpacks to more"),
    ("a.zip", lambda: zipped({"a.csv": CSV, "b.csv": CSV}), LimitError, "a.csv, b.csv"),
    ("a.zip", lambda: zipped({"a.zip": zipped({"a.csv": CSV})}), LimitError, "has none"),
    ("a.xlsx", lambda: xlsx({"A": RATES}, '<row><c r="XFD999999"><v>1</v></c></row>'), LimitError, "reaches"),
    ("a.ods", lambda: ods(RATES, repeated=10**7), LimitError, "reaches"),
    ("a.xlsx", lambda: xlsx({"A": RATES})[:-30], FetchError, "damaged"),
    ("a.xls", lambda: b"\xd0\xcf\x11\xe0 cut", FetchError, "not a whole workbook"),
    (
        "a.pdf",
        lambda: (b"stream\n" + zlib.compress(bytes(10**7)) + b"endstream ") * 21,
        LimitError,
        "PDF unpacks",
    ),
    ("a.json", lambda: json.dumps(MISFIT), FetchError, "do not fit the dimensions"),
    ("a.xml", lambda: '<!DOCTYPE a [<!ENTITY e SYSTEM "a.csv">]><a>1&e;5</a>', LimitError, "entities"),
    ("a.xml", lambda: "<a><b>", FetchError, "not valid XML"),
    ("a.json", lambda: '{"a": 1', FetchError, "not valid JSON"),
    ("a.json", lambda: "[" * 100_000, LimitError, "nested too deeply"),
    ("a.json", lambda: json.dumps([{f"k{n}": n} for n in range(1001)]), LimitError, "1,000 columns"),
    ("a.csv", lambda: "", FetchError, "empty"),
    ("a.csv", lambda: bytes(50_000_001), LimitError, "50 MB"),
]


@pytest.mark.parametrize(("name", "make", "error", "cause"), REFUSED, ids=[row[3] for row in REFUSED])
def test_refusals_say_why(name, make, error, cause):
    with pytest.raises(FetchError, match=cause) as raised:
        load(name, make())
    assert raised.type is error


def test_the_limit_on_cells(monkeypatch):
    monkeypatch.setattr(document, "MAX_CELLS", 8)
    with pytest.raises(LimitError, match="8 cells"):
        load("a.csv", CSV)


def test_every_expected_value_of_the_publishers_files_is_a_candidate(corpus):
    for line in (corpus / "files/cases.jsonl").read_text().splitlines():
        case = json.loads(line, parse_float=Decimal)
        found = Document(Page.from_file(corpus / "files" / case["page"]))
        values = {c.value for c in found.candidates(Kind.NUMBER) if not c.ambiguity}
        values |= {str(c.value) for c in found.candidates(Kind.DATE)}
        assert values >= set(case["expected"].values()), case["page"]
