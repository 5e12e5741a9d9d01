"""Rivers and mountains as Spanish names them. CLDR has neither, so the best-known are listed here."""

import re

from spiders.ranking import Subject
from spiders.ranking.countries import known_country

_RIVERS = {
    "Amazon": "Amazonas", "Amu Darya": "Amu Daria", "Blue Nile": "Nilo Azul", "Danube": "Danubio",
    "Dnieper": "Dniéper", "Dniester": "Dniéster", "Elbe": "Elba", "Euphrates": "Éufrates", "Iguaçu": "Iguazú",
    "Indus": "Indo", "Irrawaddy": "Irawadi", "Irtysh": "Irtish", "Javari": "Yavarí", "Jubba": "Juba",
    "Juruá": "Yuruá", "Kolyma": "Kolimá", "Loire": "Loira", "Lower Tunguska": "Tunguska Inferior",
    "Mississippi": "Misisipi", "Missouri": "Misuri", "Niger": "Níger", "Nile": "Nilo",
    "North Saskatchewan": "Saskatchewan Norte", "Northern Dvina": "Dviná Septentrional",
    "Northern Salado": "Salado del Norte", "Ob": "Obi", "Oder": "Óder", "Pearl": "de las Perlas",
    "Padma": "Ganges",
    "Red": "Rojo", "Rhine": "Rin", "Rhone": "Ródano", "Rio Grande": "Bravo", "Saint Lawrence": "San Lorenzo",
    "Salween": "Saluén", "Seine": "Sena", "Seversky Donets": "Donets", "Stony Tunguska": "Tunguska Pedregoso",
    "Syr Darya": "Sir Daria", "Tagus": "Tajo", "Thames": "Támesis", "Vistula": "Vístula",
    "White Nile": "Nilo Blanco", "Yangtze": "Yangtsé", "Yellow": "Amarillo", "Yenisey": "Yeniséi",
    "Yukon": "Yukón", "Zambezi": "Zambeze",
}  # fmt: skip
_PLACES = {
    "USA": "Estados Unidos",
    "western U.S.": "oeste de Estados Unidos",
    "Asia": "Asia",
    "Texas": "Texas",
}


def river(text: str) -> Subject | None:
    """A chain such as "Nile–White Nile–Kagera" goes by its first river; the length is the whole system's."""
    first, *tributaries = re.split(r"\s*(?:[–—]|(?<! [ae]l)-)\s*", re.sub(r"\s*\(.*?\)", "", text))
    name = re.sub(r" River$", "", first.partition("/")[0].strip())
    if not name or name.startswith(("Upper ", "Alto ")):  # A stretch of another row's river.
        return None
    name = re.sub(r"^R[ií]o ", "", _RIVERS.get(name, name))
    # Brackets hold either another name, which goes, or the place that tells a river from its namesakes.
    aside = "".join(re.findall(r"\((.*?)\)", text)[:1])
    place = known_country(aside)
    note = _PLACES.get(aside) or (place.name if place else "")
    article = "el sistema fluvial del río" if tributaries else "el río"
    return Subject(name, article, note=note, kind=article)


def mountain(text: str) -> Subject | None:
    name = re.sub(r"^(Mount|Mt\.?|Monte|Pico) ", "", re.split(r" ?[/(;,]", text)[0].strip())
    return Subject(name, "el") if name else None
