"""Worldometer's and Wikipedia's lists of countries, rivers and mountains, in English or Spanish."""

import re
from dataclasses import replace

from spiders.ranking import Measure, Ranking, RankingSpider
from spiders.ranking.countries import country
from spiders.sources import geography
from spiders.sources.landmarks import mountain, river

KM2 = r"(in |en )?km2( mi2| sq mi)?"
POPULATION = Measure(
    column=(
        "Population",
        re.compile(r"population (total|numbers)|(proyeccion .*)?poblacion( total)?|habitantes"),
    ),
    unit="habitantes",
    numeric="¿Cuál es la población de {name}{source}?",
    binary="¿Qué país o territorio tiene más habitantes{source}: {a} o {b}?",
    whole=True,
    optional=True,
)
COUNTRY_MEASURES = [
    replace(
        POPULATION,
        numeric="¿Cuál era la población de {name} en {year}{source}?",
        binary="¿Qué país o territorio tenía más habitantes en {year}{source}: {a} o {b}?",
    ),
    POPULATION,
    Measure(
        column=(
            "Total area (km²)",
            re.compile(rf"(tot(al)? area|area|superficie)( total)? {KM2}|total {KM2}"),
        ),
        unit="km²",
        numeric="¿Cuál es la superficie total, en km², de {name}{source}?",
        binary="¿Qué país o territorio es más extenso{source}: {a} o {b}?",
        optional=True,
    ),
    Measure(
        column=(
            "Land area (km²)",
            re.compile(rf"(land( area)?|(superficie|area) (terrestre|de tierra)) {KM2}"),
        ),
        unit="km²",
        numeric="¿Cuál es la superficie terrestre, en km², de {name}{source}?",
        binary="¿Qué país o territorio tiene más superficie terrestre{source}: {a} o {b}?",
        optional=True,
    ),
    Measure(
        column=("Density (/km²)", re.compile(r"(population )?densi(ty|dad)( \w+){0,3} km2")),
        unit="habitantes por km²",
        numeric="¿Cuántos habitantes por km² hay en {name}{source}?",
        binary="¿Qué país o territorio tiene más densidad de población{source}: {a} o {b}?",
        tolerance_percent=15,
        optional=True,
    ),
]
LENGTH = Measure(
    column=("Length (km)", "Length in km", "Longitud (km)", "Longitud en km"),
    unit="km",
    numeric="¿Cuántos kilómetros de longitud tiene {name}{source}?",
    binary="¿Cuál es más largo{source}: {a} o {b}?",
)
HEIGHT = Measure(
    column=(
        "Height (m)",
        re.compile(r"(height|elevation|altitud|altura)( rounded)? (m|metres|msnm|m s n m)"),
    ),
    unit="m",
    numeric="¿Cuántos metros de altitud tiene {name}{source}?",
    binary="¿Qué montaña es más alta{source}: {a} o {b}?",
    tolerance_percent=2,
)


class GeoSpider(RankingSpider):
    name = "geo"
    category = "GEO"
    start_urls = [
        "https://www.worldometers.info/world-population/population-by-country/",
        "https://en.wikipedia.org/wiki/List_of_countries_and_dependencies_by_area",
        "https://en.wikipedia.org/wiki/List_of_countries_and_dependencies_by_population_density",
        "https://en.wikipedia.org/wiki/List_of_countries_by_population_(United_Nations)",
        "https://en.wikipedia.org/wiki/List_of_river_systems_by_length",
    ]
    rankings = [
        Ranking(
            sheets=geography.country_tables,
            subject="Country",
            translate=country,
            describe=geography.describe_countries,
            measures=COUNTRY_MEASURES,
        ),
        Ranking(
            subject=("River", "Río", "Sistema fluvial"),
            translate=river,
            describe=geography.describe,
            measures=[LENGTH],
        ),
        Ranking(
            subject=("Mountain", "Mountain name(s)", "Montaña"),
            translate=mountain,
            describe=geography.describe,
            measures=[HEIGHT],
        ),
    ]
