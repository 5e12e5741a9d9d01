"""A SPARQL reply about countries, as one row for each country."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from babel import Locale

from spiders.errors import UnusablePage
from spiders.ranking import Document, Sheet
from spiders.ranking.countries import country_by_code, known_country
from spiders.ranking.spanish import fold

_ENTITIES = ("country", "pais", "item")


def countries(document: Document) -> Iterator[Sheet]:
    """The first column is "country", a name that CLDR knows; the rest are the reply's variables.

    A property with several values multiplies a country's bindings. Such a cell is left empty, since
    Bolivia has no one capital and two censuses give no one answer.
    """
    variables, bindings = _parse(document.text)
    entity = next((name for name in _ENTITIES if f"{name}Label" in variables), None)
    if entity is None:
        raise UnusablePage(
            f"the reply has no variable 'countryLabel'; it has {', '.join(map(repr, variables))}"
        )
    label = f"{entity}Label"
    values: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for binding in bindings:
        for variable, value in binding.items():
            values[binding.get(entity) or binding.get(label, "")][variable].add(value)
    single = [
        {name: min(seen) for name, seen in known.items() if len(seen) == 1} for known in values.values()
    ]
    claimed = {known_country(row.get(label, "")) for row in single}
    others = [variable for variable in variables if variable not in (entity, label)]
    rows = []
    for row in single:
        by_code = country_by_code(row.get("iso2", ""))
        # Neither a known name nor a code of its own: a state that is no more, or a realm of several.
        if subject := known_country(row.get(label, "")) or (None if by_code in claimed else by_code):
            rows.append([subject.name, *(row.get(variable, "") for variable in others)])
    yield Sheet([(name,) for name in ("country", *others)], rows)


def city(label: str) -> str | None:
    """In Spanish, where CLDR names a time zone after it. None for a label that is only an item's id."""
    if re.fullmatch(r"Q\d+|https?://.*|", label):
        return None
    name = re.sub(r"^City of | (City|District)$", "", label)
    return _cities().get(fold(name), name)


@cache
def _cities() -> dict[str, str]:
    zones = Locale("es").time_zones.items()
    spanish = {fold(zone.rpartition("/")[2].replace("_", " ")): names.get("city") for zone, names in zones}
    usual = {"beijing": "Pekín", "new delhi": "Nueva Delhi", "bern": "Berna", "cairo": "El Cairo"}
    return {english: name for english, name in spanish.items() if name} | usual


def _parse(text: str) -> tuple[list[str], list[dict[str, str]]]:
    try:
        reply = json.loads(text)
        bindings = reply["results"]["bindings"]
        rows = [{variable: str(term["value"]) for variable, term in binding.items()} for binding in bindings]
        return list(reply["head"]["vars"]), rows
    except (ValueError, KeyError, TypeError, AttributeError):
        # Past its time limit the service stops in mid-reply, with HTTP 200 and a Java stack trace.
        cause = (
            "the query ran past the service's 60 s"
            if "TimeoutException" in text
            else "it is cut short, or not JSON with `head` and `results`"
        )
        raise UnusablePage(f"the reply is not a SPARQL result: {cause}") from None
