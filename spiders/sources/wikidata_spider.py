"""Today's countries from the Wikidata Query Service: population, area and capital."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from spiders.ranking import Document, Measure, Ranking, RankingSpider, columns
from spiders.ranking.countries import country
from spiders.ranking.questions import ask_which
from spiders.sources import sparql

ENDPOINT = "https://query.wikidata.org/sparql"
# psn: gives the area in square metres, whatever unit it was entered in.
QUERY = """
SELECT ?country ?countryLabel ?iso2 ?population ?area ?capitalLabel WHERE {
  ?country wdt:P31 wd:Q3624078; wdt:P297 ?iso2.
  FILTER NOT EXISTS { ?country wdt:P576 ?dissolved. }
  OPTIONAL { ?country wdt:P1082 ?population. }
  OPTIONAL { ?country p:P2046 [ a wikibase:BestRank; psn:P2046/wikibase:quantityAmount ?m2 ]. }
  OPTIONAL { ?country wdt:P36 ?capital. }
  BIND(?m2 / 1000000 AS ?area)
  SERVICE wikibase:label { bd:serviceParam wikibase:language "es,mul,en". }
}
"""
MEASURES = [
    Measure(
        column=("population", "poblacion"),
        unit="habitantes",
        numeric="¿Cuál es la población de {name}, según Wikidata?",
        binary="¿Qué país tiene más habitantes, según Wikidata: {a} o {b}?",
        optional=True,
    ),
    Measure(
        column=("area", "superficie"),
        unit="km²",
        numeric="¿Cuál es la superficie, en km², de {name}, según Wikidata?",
        binary="¿Qué país es más extenso, según Wikidata: {a} o {b}?",
        optional=True,
    ),
]


class WikidataSpider(RankingSpider):
    name = "wikidata"
    category = "GEO"
    target_url = ENDPOINT
    start_urls = [f"{ENDPOINT}?{urlencode({'format': 'json', 'query': ' '.join(QUERY.split())})}"]
    custom_settings = {
        # The service is an API offered to programs, with rules of its own; its robots.txt keeps
        # indexing crawlers off /sparql. A run is this one query.
        "ROBOTSTXT_OBEY": False,
        "DEFAULT_REQUEST_HEADERS": {"Accept": "application/sparql-results+json"},
        "DOWNLOAD_TIMEOUT": 75,  # Past the service's own 60 s, so that we hear why it gave up.
        "RETRY_TIMES": 1,  # A client has 60 s of query time a minute, and errors are counted too.
    }
    rankings = [
        Ranking(sheets=sparql.countries, subject="country", translate=country, measures=MEASURES, locale="en")
    ]

    def questions(self, document: Document) -> Iterator[dict[str, Any]]:
        yield from super().questions(document)
        sheet = next(sparql.countries(document))
        for place in columns.find("capitalLabel", sheet):
            named = ((country(row[0]), sparql.city(row[place])) for row in sheet.rows)
            capitals = {subject: city for subject, city in named if subject and city}
            yield from ask_which("¿Cuál es la capital de {name}: {a} o {b}?", capitals)

    def source_url(self, document: Document) -> str:
        return ENDPOINT
