"""What is particular to FBref: its tables, and which season and side they are about.

Its headers repeat ("Gls" is both a total and a rate) and change with the language, so columns go
by their `data-stat` names, which do neither.
"""

import re
from collections.abc import Iterator

from lxml.html import HtmlElement

from extraction import markup
from extraction.tables import read_table
from spiders.errors import UnusablePage
from spiders.ranking import Document, Sheet
from spiders.sources.clubs import club, season

_FILLER = re.compile(
    r"\|.*|\b(?:(?:Player|Squad) )?(?:Standard )?Stats\b|\bStati(?:stiques|stiche|stiken)\b(?: d[eiu]\b)?"
    r"|\bEsta[dt]ísticas\b(?: d[aeo]l?\b)?"
)
_SEASON = re.compile(r"\b(?:19|20)\d\d(?:-\d{4})?\b(?: d[aeiou]l?\b)?")
_ALL_COMPETITIONS = re.compile(r"(?i)all comp|todas (las|as) compet|toutes les comp|alle wettb|tutte le comp")


def players(document: Document) -> Iterator[Sheet]:
    """The standard table of a squad or a league; else a league's leaderboards."""
    yield from list(_stats(document, "stats_standard")) or _leaders(document)


def squads(document: Document) -> Iterator[Sheet]:
    yield from _stats(document, "stats_squads_standard_for")


def describe(document: Document, sheet: Sheet) -> dict[str, str]:
    """`{season}` with its competition, and `{side}`: " con el Sevilla" on a squad's page, else nothing."""
    of_league = ("team",) in sheet.headers or ("squad",) in sheet.headers
    caption = sheet.element.xpath("string(caption/span)") if sheet.element is not None else ""
    for title in [caption, *document.titles]:
        if not (years := _SEASON.search(title)):
            continue
        rest = _FILLER.sub("", title.replace(years[0], " ", 1))
        parts = [" ".join(part.split()) for part in re.split(r"[:,()]", rest) if part.strip()]
        if parts:
            side, parts = ("", parts[:1]) if of_league else (f" con {club(parts[0])}", parts[1:2])
            within = "todas las competiciones" if _ALL_COMPETITIONS.search(rest) else "".join(parts)
            when = f"la temporada {season(years[0].split()[0])}"
            return {"season": f"{when} ({within})" if within else when, "side": side}
    # Leaderboards saved without their page: only their links to a comparison tool tell the season.
    for link in document.find("//a[contains(@href, 'dom_lg=1')]/@href"):
        if of_league and (years := re.search(r"yrfrom=([\d-]+)", link)) and season(years[1]):
            return {"season": f"la temporada de liga {season(years[1])}", "side": ""}
    raise UnusablePage("the page does not say which season its figures are from")


def _stats(document: Document, start_of_id: str) -> Iterator[Sheet]:
    for element in _find(document, f"//table[starts-with(@id, '{start_of_id}')]", start_of_id)[:1]:
        table = read_table(element)
        if table.header_rows:
            cells = table.header_rows[-1].cells
            names = [("" if cell.element is None else cell.element.get("data-stat", ""),) for cell in cells]
            rows = [row.texts for row in table.rows if "thead" not in row.element.get("class", "")]
            yield Sheet(names, rows, element)


def _leaders(document: Document) -> list[Sheet]:
    """Headerless boards, one for each measure, joined into one sheet with a row for each player."""
    figures: dict[tuple[str, str], dict[str, str]] = {}
    for board in _find(document, "//*[starts-with(@id, 'leaders_')]", 'id="leaders_'):
        for row in board.xpath(".//tr[td[@class='who'] and td[@class='value']]"):
            who, value = (markup.visible_text(row.find(f"td[@class='{n}']")) for n in ("who", "value"))
            player, _, team = (part.strip() for part in who.partition("•"))
            figures.setdefault((player, team), {})[board.get("id", "").removeprefix("leaders_")] = value
    measures = list(dict.fromkeys(measure for known in figures.values() for measure in known))
    rows = [[*who, *(known.get(measure, "") for measure in measures)] for who, known in figures.items()]
    return [Sheet([(name,) for name in ("player", "team", *measures)], rows)] if rows else []


def _find(document: Document, xpath: str, hint: str) -> list[HtmlElement]:
    """The site sends most of its tables inside comments, for a script to unwrap."""
    comments = (
        comment.text for comment in document.root.xpath("//comment()") if hint in (comment.text or "")
    )
    return document.root.xpath(xpath) or [
        e for html in comments for e in markup.parse_html(html).xpath(xpath)
    ]
