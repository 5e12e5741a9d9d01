"""Football clubs and seasons, as Spanish writes them."""

import re

from spiders.ranking import Subject
from spiders.ranking.countries import known_country
from spiders.ranking.spanish import fold

_FEMININE = re.compile(
    r"\b(juventus|roma|lazio|fiorentina|atalanta|sampdoria|salernitana|cremonese|real sociedad|ponferradina"
    r"|cultural|universidad|union|ud|sd|las palmas)\b"
)
_ALSO_CLUBS = ("monaco", "andorra", "san marino")


def club(name: str) -> Subject:
    """With its article: "el Sevilla", "la Juventus", "la selección de España"."""
    nation = known_country(re.sub(r" (Men|Women)$", "", name))
    if nation and fold(name) not in _ALSO_CLUBS:
        women = " femenina" if name.endswith(" Women") else ""
        of = {"el": "del", "": "de"}.get(nation.article, f"de {nation.article}")
        return Subject(nation.name, f"la selección{women} {of}")
    return Subject(name, "la" if _FEMININE.search(fold(name)) and "berlin" not in fold(name) else "el")


def season(text: str) -> str | None:
    """The season that a text names: "2019-20" for "2019-2020" or "19/20", and "2023" for a calendar year."""
    for first, second in re.findall(r"(?<![\d/])(\d{4}|\d\d)[/–-](\d{4}|\d\d)(?![\d/])", text):
        if (int(second) - int(first)) % 100 == 1:
            century = "" if len(first) == 4 else "20" if int(first) < 50 else "19"
            return f"{century}{first}-{second[-2:]}"
    year = re.fullmatch(r"\s*((?:19|20)\d\d)\s*", text)
    return year[1] if year else None
