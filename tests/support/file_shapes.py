"""Files in the shapes that banks and statistics offices publish, with made-up figures, at any length.

Each shape is written for the first `n` periods, so that a recipe can be tried on a file that has grown.
"""

import json
from collections.abc import Callable
from datetime import date, timedelta
from decimal import Decimal
from typing import NamedTuple

from extraction import Choice, ModelSettings, Page, Result, Status, correct, extract, formats
from extraction.correction import CorrectionError
from tests.support.sample_files import pdf, xlsx

MONEY = {"USD": "US dollar", "JPY": "Japanese yen", "GBP": "Pound sterling", "CHF": "Swiss franc"}
MONEY |= {"CAD": "Canadian dollar", "EUR": "Euro"}
LANDS = {"DE": "Germany", "ES": "Spain", "FR": "France", "IT": "Italy"}
_BASES = dict(zip([*MONEY, *LANDS], [17.1, 0.11, 22.8, 20.4, 12.5, 19.7, 3.2, 10.6, 7.4, 6.1], strict=True))


class Shape(NamedTuple):
    name: str
    prompt: str
    write: Callable[[int], str | bytes]
    answer: Callable[[int], dict]
    """The right data, given the index of the last period."""

    def page(self, periods):
        content = self.write(periods)
        kind = formats.type_of(None, self.name)
        return Page.from_bytes(content.encode() if isinstance(content, str) else content, kind)

    def expected(self, periods):
        pairs = self.answer(periods - 1).items()
        return {key: str(value) if isinstance(value, date) else Decimal(value) for key, value in pairs}

    def taught(self, periods):
        """The recipe of an operator who types each value, and takes the first place offered if asked."""
        choices = {name: Choice(typed=str(value)) for name, value in self.expected(periods).items()}
        unread = Result(Status.UNSURE, prompt=self.prompt, schema=self.schema)
        try:
            return correct(self.page(periods), unread, choices).recipe
        except CorrectionError as error:
            choices[error.field] = Choice(error.places[0].place)
            return correct(self.page(periods), unread, choices).recipe

    def read(self, periods, recipe=None):
        page = self.page(periods)
        return extract(page, self.prompt, schema=self.schema, recipe=recipe, model=ModelSettings("none"))

    @property
    def schema(self):
        kinds = {True: {"type": "string", "format": "date"}, False: {"type": "number"}}
        fields = {key: kinds[isinstance(value, date)] for key, value in self.answer(0).items()}
        return {"type": "object", "properties": fields}


SHAPES: list[Shape] = []


def shape(name, prompt, **fields):
    """A field is `day`, or the arguments of `v` but for the period."""

    def answer(at):
        return {key: day(at) if how is day else v(how[0], at, *how[1:]) for key, how in fields.items()}

    return lambda write: SHAPES.append(Shape(name, prompt, write, answer))


def v(code, at, side=0):
    figure = _BASES[code] * (1 + (at * 7 % 13 - 6) / 200 + side / 50)
    return f"{figure:.{4 if code in MONEY else 2}f}"


def comma(code, at, side=0):
    return v(code, at, side).replace(".", ",")


def day(at):
    return date(2026, 3, 9) + timedelta(at)


def month(at):
    return date(2025 + (at + 7) // 12, (at + 7) % 12 + 1, 1)


def lines(rows, delimiter=","):
    return "\n".join(delimiter.join(map(str, row)) for row in rows)


def _sdmx_structure(n):
    def dimension(key, name, values):
        return {
            "id": key,
            "name": name,
            "values": [{"id": code, "name": text} for code, text in values.items()],
        }

    series = [dimension("FREQ", "Frequency", {"D": "Daily"}), dimension("CURRENCY", "Currency", MONEY)]
    periods = dimension("TIME_PERIOD", "Time period", {str(day(at)): str(day(at)) for at in range(n)})
    status = dimension("OBS_STATUS", "Observation status", {"A": "Normal value"})
    return {
        "name": "Exchange Rates",
        "dimensions": {"series": series, "observation": [periods]},
        "attributes": {"series": [dimension("DECIMALS", "Decimals", {"4": "Four"})], "observation": [status]},
    }


def _sdmx_series(n):
    return {
        f"0:{k}": {"attributes": [0], "observations": {at: [float(v(code, at)), 0] for at in range(n)}}
        for k, code in enumerate(MONEY)
    }


@shape("sdmx.json", "The latest pound sterling rate and its date", gbp=("GBP",), date=day)
def _(n):
    header = {"id": "a1", "test": False, "prepared": "2026-04-01T10:00:00", "sender": {"id": "BANK"}}
    sets = [{"action": "Replace", "series": _sdmx_series(n)}]
    return json.dumps({"header": header, "dataSets": sets, "structure": _sdmx_structure(n)})


@shape("sdmx-2.json", "The most recent Swiss franc exchange rate", chf=("CHF",))
def _(n):
    structure = _sdmx_structure(n)
    structure["dimensions"] = {"observation": [d for ds in structure["dimensions"].values() for d in ds]}
    found = {f"0:{k}:{at}": [v(code, at), 0] for k, code in enumerate(MONEY) for at in range(n)}
    data = {"dataSets": [{"structure": 0, "observations": found}], "structures": [structure]}
    return json.dumps({"meta": {"id": "IREF1"}, "data": data})


@shape("json-stat.json", "The latest unemployment rate of Spain", rate=("ES",))
def _(n):
    def dimension(name, labels):
        return {"label": name, "category": {"index": {k: at for at, k in enumerate(labels)}, "label": labels}}

    months = {f"{month(at):%Y-%m}": f"{month(at):%Y-%m}" for at in range(n)}
    dimensions = {"unit": dimension("Unit", {"PC": "Percentage of the labour force"})}
    dimensions |= {"geo": dimension("Country", LANDS), "time": dimension("Time", months)}
    values = {k * n + at: float(v(code, at)) for k, code in enumerate(LANDS) for at in range(n)}
    head = {"version": "2.0", "class": "dataset", "label": "Unemployment, monthly", "value": values}
    return json.dumps({**head, "id": list(dimensions), "size": [1, 4, n], "dimension": dimensions})


@shape("legend.json", "The latest rate of the Swiss franc", chf=("CHF",))
def _(n):
    legend = {f"S{k}X": {"label": name, "dimension": {"key": "d"}} for k, name in enumerate(MONEY.values())}
    rows = [{"d": str(day(at))} | {f"S{k}X": {"v": v(c, at)} for k, c in enumerate(MONEY)} for at in range(n)]
    return json.dumps({"seriesDetail": legend, "observations": rows})


@shape("columns-and-data.json", "The latest closing price of the euro", close=("EUR", 1))
def _(n):
    rows = [[str(day(at)), c, float(v(c, at)), float(v(c, at, 1))] for at in range(n) for c in ("USD", "EUR")]
    return json.dumps({"history": {"columns": ["TRADEDATE", "SECID", "OPEN", "CLOSE"], "data": rows}})


@shape("periods.json", "El tipo de cambio de venta más reciente", venta=("USD", 1))
def _(n):
    series = [{"name": f"Tipo de cambio interbancario - {side}", "dec": "4"} for side in ("Compra", "Venta")]
    rows = [{"name": f"{day(at):%d.%b.%y}", "values": [v("USD", at), v("USD", at, 1)]} for at in range(n)]
    return json.dumps({"config": {"title": "Tipo de cambio", "series": series}, "periods": rows})


@shape("nested-series.json", "El dato más reciente del tipo de cambio del euro", euro=("EUR",))
def _(n):
    series = [
        {"idSerie": f"SF4{k}", "titulo": f"Tipo de cambio pesos por {name}"}
        | {"datos": [{"fecha": f"{day(at + 4):%d/%m/%Y}", "dato": v(code, at)} for at in range(n)]}
        for k, (code, name) in enumerate({"USD": "dólar", "EUR": "euro", "JPY": "yen japonés"}.items())
    ]
    return json.dumps({"bmx": {"series": series}})


@shape("paged.json", "The most recent inflation rate of Italy", inflation=("IT",))
def _(n):
    indicator = {"id": "FP.CPI", "value": "Inflation, consumer prices (annual %)"}
    rows = [
        {"indicator": indicator, "country": {"id": code, "value": name}, "date": str(2015 + at)}
        | {"value": float(v(code, at)) if at < n else None, "unit": "", "decimal": 1}
        for code, name in LANDS.items()
        for at in range(n, -1, -1)
    ]
    return json.dumps([{"page": 1, "pages": 1, "per_page": 50, "lastupdated": "2026-04-01"}, rows])


@shape("year-and-period.json", "The latest unemployment rate", rate=("DE",))
def _(n):
    rows = [
        {"year": str(m.year), "period": f"M{m:%m}", "periodName": f"{m:%B}", "value": v("DE", at)}
        for at in reversed(range(n))
        if (m := month(at))
    ]
    return json.dumps({"status": "OK", "responseTime": 151, "series": [{"seriesID": "LNS14", "data": rows}]})


@shape("epoch.json", "El último valor de la tasa de paro", valor=("ES",))
def _(n):
    stamps = [(month(at) - date(1970, 1, 1)).days * 86_400_000 for at in range(n)]
    rows = [{"Fecha": ms, "FK_TipoDato": 1, "Valor": float(v("ES", at))} for at, ms in enumerate(stamps)]
    return json.dumps({"COD": "EPA86", "Nombre": "Tasa de paro. Total nacional.", "Data": rows})


@shape("keyed-by-day.json", "The latest GBP rate", gbp=("GBP",))
def _(n):
    rates = {str(day(at)): {code: float(v(code, at)) for code in MONEY} for at in range(n)}
    return json.dumps({"amount": 1.0, "base": "MXN", "start_date": str(day(0)), "rates": rates})


@shape("day-to-value.json", "The latest value of the index", value=("FR",))
def _(n):
    return json.dumps({"name": "Price index", "values": {str(day(at)): v("FR", at) for at in range(n)}})


@shape("tables.json", "The mid rates of USD and CHF, and the date", usd=("USD",), chf=("CHF",), date=day)
def _(n):
    rates = [{"currency": name, "code": code, "mid": float(v(code, n - 1))} for code, name in MONEY.items()]
    return json.dumps(
        [{"table": "A", "no": f"0{n}/A/2026", "effectiveDate": str(day(n - 1)), "rates": rates}]
    )


@shape("history.xml", "The latest US dollar and yen rates", usd=("USD",), jpy=("JPY",))
def _(n):
    def cube(at):
        return "".join(f'<Cube currency="{code}" rate="{v(code, at)}"/>' for code in MONEY)

    days = "".join(f'<Cube time="{day(at)}">{cube(at)}</Cube>' for at in reversed(range(n)))
    return f"<Envelope><subject>Reference rates</subject><Cube>{days}</Cube></Envelope>"


@shape("sdmx.xml", "The latest CAD rate and its date", cad=("CAD",), date=day)
def _(n):
    def series(code):
        found = "".join(f'<Obs TIME_PERIOD="{day(at)}" OBS_VALUE="{v(code, at)}"/>' for at in range(n))
        return f'<Series FREQ="D" CURRENCY="{code}" DECIMALS="4" UNIT_MULT="0">{found}</Series>'

    return f"<Data><Header><ID>x1</ID></Header><DataSet>{''.join(map(series, MONEY))}</DataSet></Data>"


@shape("today.xml", "The forex selling rate of the euro", eur=("EUR", 1))
def _(n):
    rows = "".join(
        f'<Currency CrossOrder="{k}" Kod="{code}"><Unit>1</Unit><CurrencyName>{name.upper()}</CurrencyName>'
        f"<ForexBuying>{v(code, n - 1)}</ForexBuying><ForexSelling>{v(code, n - 1, 1)}</ForexSelling>"
        f"<BanknoteSelling>{v(code, n - 1, 2)}</BanknoteSelling></Currency>"
        for k, (code, name) in enumerate(MONEY.items())
    )
    return f'<Rates Date="{day(n - 1):%m/%d/%Y}" No="2026/{n}">{rows}</Rates>'


@shape("rates.rss", "The rate of GBP", gbp=("GBP",))
def _(n):
    items = "".join(
        f"<item><title>{code}</title><pubDate>{day(n - 1):%d.%m.%Y}</pubDate>"
        f"<description>{v(code, n - 1)}</description><quant>1</quant><change>0.0{k}</change></item>"
        for k, code in enumerate(MONEY)
    )
    return f'<rss version="2.0"><channel><title>Official exchange rates</title>{items}</channel></rss>'


@shape("sdmx.csv", "The latest exchange rate of the Swiss franc", chf=("CHF",))
def _(n):
    head = "KEY FREQ CURRENCY CURRENCY_DENOM EXR_TYPE EXR_SUFFIX TIME_PERIOD OBS_VALUE OBS_STATUS DECIMALS"
    rows = [
        [f"EXR.D.{code}.MXN.SP00.A", "D", code, "MXN", "SP00", "A", day(at), v(code, at), "A", 4]
        for code in MONEY
        for at in range(n)
    ]
    return lines([head.split(), *rows])


@shape("ragged.csv", "The latest unemployment rate of Italy", rate=("IT",))
def _(n):
    rows = [
        [name, f"{month(at):%Y-%m}", v(code, at)]
        for code, name in LANDS.items()
        for at in range(n + (code != "IT"))
    ]
    return lines([["Country", "Month", "Unemployment rate"], *rows])


@shape("described.csv", "The latest euro rate and its date", eur=("EUR",), date=day)
def _(n):
    head = [["Series Description", *MONEY.values()], ["Unit:", *["Currency"] * 6], ["Multiplier:", *[1] * 6]]
    head += [["Currency:", *MONEY], ["Time Period", *(f"RXI_N.B.{code[:2]}" for code in MONEY)]]
    return lines(head + [[day(at), *(v(code, at) for code in MONEY)] for at in range(n)])


@shape("notes-first.csv", "The latest monthly CPI annual rate", rate=("DE",))
def _(n):
    notes = [["Title", "CPI ANNUAL RATE: ALL ITEMS"], ["CDID", "D7G7"], ["Unit", "%"]]
    notes += [["Release date", "25-03-2026"], ["Next release", "22 April 2026"], ["Important notes", ""]]
    years = [[2020 + at, v("FR", at)] for at in range(5)]
    return lines(notes + years + [[f"{month(at):%Y %b}".upper(), v("DE", at)] for at in range(n)])


@shape("semicolons.csv", "Le dernier cours du dollar américain", usd=("USD",))
def _(n):
    head = [
        ["Titre :", "Dollar des Etats-Unis (USD)", "Yen (JPY)"],
        ["Code série :", "EXR.D.USD", "EXR.D.JPY"],
    ]
    rows = [[f"{day(at + 4):%d/%m/%Y}", comma("USD", at), comma("JPY", at)] for at in reversed(range(n))]
    return lines([*head, [f"{day(n + 4):%d/%m/%Y}", "-", "-"], *rows], ";")


@shape("compact-days.csv", "The latest EUR rate", eur=("EUR",))
def _(n):
    rows = [[f"{day(at):%Y%m%d}", *(comma(code, at) for code in MONEY)] for at in range(n)]
    return lines([["data", *(f"1{code}" for code in MONEY)], *rows], ";")


@shape("three-date-columns.csv", "El precio más reciente del diésel", diesel=("CHF",))
def _(n):
    rows = [[*day(at).timetuple()[:3], v("USD", at), v("CHF", at)] for at in range(n)]
    return lines([["Año", "Mes", "Día", "Gasolina", "Diésel"], *rows])


@shape("years-across.csv", "The latest GDP growth of France", growth=("FR",))
def _(n):
    head = ["Country Name", "Country Code", "Indicator Name", *range(2014, 2015 + n)]
    rows = [
        [name, c, "GDP growth (annual %)", *(v(c, at) for at in range(n)), ""] for c, name in LANDS.items()
    ]
    return lines([["Data Source", "Indicators"], [], ["Last Updated Date", "2026-04-01"], [], head, *rows])


@shape("sheet-a-day.xlsx", "The latest selling rate of the euro", eur=("EUR", 1))
def _(n):
    def sheet(at):
        rows = [[code, name, float(v(code, at)), float(v(code, at, 1))] for code, name in MONEY.items()]
        return [["Reference rates"], [f"Date: {day(at)}"], [], ["Code", "Currency", "Buy", "Sell"], *rows]

    return xlsx({f"{day(at):%d%m%Y}": sheet(at) for at in range(n)})


@shape("sheet-a-month.xlsx", "The latest US dollar rate", usd=("USD",))
def _(n):
    sheets = {"Notes": [["Rates are indicative."], ["Source: the bank"]]}
    for at in range(n):
        when = date(2025, 1 + at // 3, 10 + at % 3)
        rows = sheets.setdefault(f"{when:%B}", [["Date", *MONEY]])
        rows.append([str(when), *(float(v(code, at)) for code in MONEY)])
    return xlsx(sheets)


@shape("stacked.xlsx", "La cotización de venta más reciente del euro", euro=("EUR", 1))
def _(n):
    head = [["Cotizaciones diarias"], [], ["Fecha", "Dólar", "", "Euro", ""], ["", *["Compra", "Venta"] * 2]]
    rows = [[str(day(at)), *(float(v(c, at, s)) for c in ("USD", "EUR") for s in (0, 1))] for at in range(n)]
    return xlsx({"Diario": [*head, *rows, [], ["Fuente: el banco"]]})


@shape("year-once.xlsx", "The latest monthly inflation rate", inflation=("DE",))
def _(n):
    rows = [
        [m.year if not at or m.month == 1 else "", f"{m:%B}", 120.5 + at, float(v("DE", at))]
        for at in range(n)
        if (m := month(at))
    ]
    return xlsx({"CPI": [["Consumer prices"], ["Year", "Month", "Index", "Inflation (%)"], *rows]})


@shape("days-across.xlsx", "The latest rate of the Canadian dollar", cad=("CAD",))
def _(n):
    rows = [[name, *(float(v(code, at)) for at in range(n))] for code, name in MONEY.items()]
    return xlsx(
        {"Rates": [["Representative rates"], ["Currency", *(str(day(at)) for at in range(n))], *rows]}
    )


@shape("bulletin.pdf", "The selling rate of the pound sterling, and the date", gbp=("GBP", 1), date=day)
def _(n):
    rows = [[code, v(code, n - 1), v(code, n - 1, 1)] for code in MONEY]
    return pdf([[["Daily rates"], [f"{day(n - 1):%d %B %Y}"], ["Currency", "Buying", "Selling"], *rows]])


@shape("page.xls", "The latest USD rate", usd=("USD",))
def _(n):
    rows = [["Date", *MONEY], *([day(at), *(v(code, at) for code in MONEY)] for at in range(n))]
    cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"\r\n<html><body><table border=1>{cells}</table></body></html>"


@shape("tabs.xls", "The rate of the Japanese yen", jpy=("JPY",))
def _(n):
    return lines([["Currency", "Rate"], *([name, v(code, n - 1)] for code, name in MONEY.items())], "\t")
