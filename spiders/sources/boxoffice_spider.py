"""Box Office Mojo's charts: of all time, of a year and of a day."""

from functools import partial

from spiders.ranking import Measure, Ranking, RankingSpider
from spiders.sources import boxofficemojo as mojo


def takings(column: str, where: str, of_year: bool = False, optional: bool = False) -> Measure:
    film, films = ("{name} ({chart})", "película de {chart}") if of_year else ("{name}", "película")
    return Measure(
        column=column,
        unit="dólares",
        numeric=f"¿Cuántos dólares recaudó {film} {where}?",
        binary=f"¿Qué {films} recaudó más {where}: {{a}} o {{b}}?",
        tolerance_percent=15,
        optional=optional,
    )


chart = partial(Ranking, subject=("Title", "Release Group", "Release"), translate=mojo.film, locale="en")
# Without the `note` of the other questions, which is the answer.
PREMIERE = Measure(
    column="Year",
    unit="año",
    numeric="¿En qué año se estrenó {name}?",
    binary="¿Qué película se estrenó antes: {a} o {b}?",
    lower_wins=True,
    tolerance=1,
)


class BoxOfficeSpider(RankingSpider):
    name = "boxoffice"
    category = "CINEMA"
    start_urls = [
        "https://www.boxofficemojo.com/chart/ww_top_lifetime_gross/",
        "https://www.boxofficemojo.com/year/world/2023/",
        "https://www.boxofficemojo.com/year/world/2024/",
    ]
    rankings = [
        chart(
            note="Year",
            measures=[
                takings("Worldwide Lifetime Gross", "en todo el mundo"),
                takings("Domestic Lifetime Gross", f"en {mojo.DOMESTIC}", optional=True),
            ],
        ),
        chart(
            note="Year", describe=mojo.describe_lifetime, measures=[takings("Lifetime Gross", "en {market}")]
        ),
        chart(measures=[PREMIERE]),
        chart(
            describe=mojo.describe_world_year,
            measures=[
                takings("Worldwide", "en todo el mundo", of_year=True),
                takings("Domestic", f"en {mojo.DOMESTIC}", of_year=True, optional=True),
            ],
        ),
        chart(
            describe=mojo.describe_year, measures=[takings("Gross", "en {market} en la taquilla de {chart}")]
        ),
        chart(describe=mojo.describe_day, measures=[takings("Daily", "en {market} el {day}")]),
    ]
