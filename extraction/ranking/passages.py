"""A value in its setting, as a line of text for the encoder and the language model."""

from extraction.query.field_query import POWERS
from extraction.query.grammar import content_words
from extraction.ranking.places import Zone
from extraction.ranking.pools import Pool
from extraction.ranking.signals import row_tags
from extraction.text.strings import first_words, plain_words

_CELLS, _ECHOES = 3, 5


def setting(pool: Pool, place: int, *, wide: bool = False) -> str:
    """The value with the labels that lead to it, and the other cells of its row that the request names."""
    texts = (pool.places.text(place, zone) for zone in list(Zone)[:7])
    value, label, row, column, section, after, before = texts
    power, amount = pool.query.unit.power, pool.values[pool.numbers[place]]
    if power and not pool.query.within and _digits(str(amount)) not in _digits(value):
        after = f"({amount} {POWERS[power]}) {after}"  # As it would be published.
    near = _last(before, 90 if wide else 60)
    if label not in near:
        near = f"{_last(label, 50)}: {_last(before, 30)}"
    row = first_words(row, 70)
    if column:
        asked = _asked(pool) - set(plain_words(f"{row} {column} {value}"))
        cells = pool.places.text(place, Zone.BOX).split(" | ")
        named = [cell for cell in cells if len(cell) < 40 and not asked.isdisjoint(plain_words(cell))]
        row = " · ".join(filter(None, [row, *named[:_CELLS]]))
    path = [first_words(section, 60), row, first_words(column, 50), near.strip()]
    path = [part for at, part in enumerate(path) if part and part not in "\n".join(path[at + 1 :])]
    return f"{' > '.join(path)} [[{first_words(value, 90)}]] {first_words(after, 55 if wide else 30)}".strip()


def passage(pool: Pool, place: int) -> str:
    """The setting, and then whatever else is near, for as long as the encoder reads."""
    places, shown = pool.places, setting(pool, place)
    # A request often names what only the page's title, or a heading far above, has.
    wider = [places.text(place, zone) for zone in (Zone.BOX, Zone.HEADINGS, Zone.LEAD)]
    asked = _asked(pool) - set(plain_words(shown))
    echoes = dict.fromkeys(w for w in plain_words(" ".join([*wider, places.page.subject])) if w in asked)
    markup = [word for word in places.text(place, Zone.MARKUP).split() if word.isalpha() and len(word) > 2]
    around = [
        " ".join(list(echoes)[:_ECHOES]),
        *row_tags(places.signals[place]),
        first_words(" ".join(markup), 36),
    ]
    if places.text(place, Zone.COLUMN):
        around += [_last(places.text(place, Zone.LEAD).strip("| "), 50)]
    else:
        around += [_last(places.text(place, Zone.ABOVE), 40), first_words(places.text(place, Zone.BELOW), 25)]
    return " | ".join([shown, *(text for text in around if text not in shown)])


def _asked(pool: Pool) -> set[str]:
    query = pool.query
    return set(content_words(" ".join([*query.name, query.field.description, query.clause, query.shared])))


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _last(text: str, length: int) -> str:
    return text if len(text) <= length else text[-length:].split(" ", 1)[-1]
