"""What is particular to Transfermarkt: its headers in six languages, and a page's club and season."""

import re

from spiders.errors import UnusablePage
from spiders.ranking import Document, Sheet
from spiders.sources.clubs import club, season

PLAYER = (
    *("player", "players", "player(s)", "jugador", "jugadores", "jogador", "jogadores", "spieler"),
    *("joueur", "joueurs", "giocatore", "giocatori", "name"),
)
VALUE = ("market value", "valor de mercado", "marktwert", "valeur marchande", "valore di mercato")
HEIGHT = ("height", "altura", "größe", "taille", "altezza")
CLUB = ("club", "clubs", "clube", "clubes", "verein", "vereine", "squadra")
SQUAD = ("squad", "plantilla", "equipo", "plantel", "elenco", "kader", "effectif", "rosa")
TOTAL_VALUE = (
    *("total market value", "total MV", "valor de mercado total", "valor total", "gesamtmarktwert"),
    *("valeur marchande totale", "valeur totale", "valore di mercato totale", "valore rosa"),
)


def describe_squad(document: Document, sheet: Sheet) -> dict[str, object] | None:
    """None for the site's other lists of players, whose heading is no club."""
    if "/verein/" not in (document.url or "/verein/"):
        return None
    names = document.find("//h1") or [
        title.partition(" - ")[0] for title in document.titles if " - " in title
    ]
    if not names:
        raise UnusablePage("the page does not say which club its squad is of")
    return {"club": club(names[0]), "season": _season(document)}


def describe_league(document: Document, sheet: Sheet) -> dict[str, object]:
    return {"season": _season(document)}


def _season(document: Document) -> str:
    chosen = document.find("//select[@name='saison_id']/option[@selected]")
    headings = document.find("//h2 | //*[contains(@class, 'table-header')]")
    for text in [*chosen, *document.titles, *headings]:
        if found := season(text):
            return found
    # A league played in one calendar year: "Inter Miami CF - Detailed squad 2024".
    for text in document.titles:
        if year := re.search(r" - \D+((?:19|20)\d\d)\b", text):
            return year[1]
    raise UnusablePage("the page does not say which season its figures are from")
