"""Plain pages on any subject: labelled facts, lists under headings, and things with a price or a rank."""

import random
from datetime import timedelta
from decimal import Decimal

from training import senses
from training.generated.request import Answer, Request
from training.generated.site import Site
from training.generated.topics import Term, term
from training.generated.words import WORDS

_MEANINGS = [
    words
    for block in senses.blocks("common")
    for sense in block
    if len(words := [word for word in sense[:24] if word[0].isalpha()]) > 2
]
_THINGS = term("product / item | producto / artículo | produto | produit | Produkt | prodotto")
_NAME = term("name | nombre | nome | nom | Name | nome")
_PRICE = term("price | precio | preço | prix | Preis | prezzo")
_RANKED = term("team | equipo | equipe | équipe | Mannschaft | squadra")
_POINTS = term("points | puntos | pontos | points | Punkte | punti")
_PLACES = {
    0: term("first / at the top | primero / líder | primeiro | premier | erster | primo"),
    1: term("second | segundo | segundo | deuxième | zweiter | secondo"),
    2: term("third | tercero | terceiro | troisième | dritter | terzo"),
    -1: term("last / at the bottom | último / colista | último | dernier | letzter | ultimo"),
}
_CHEAPEST = term("cheapest | más barato | mais barato | le moins cher | günstigste | più economico")
_RECORDS = (
    ("table", "<tr><td>{0}</td><td>{1}</td></tr>"),
    ("div", "<div class=card><h3><a href=#>{0}</a></h3><p>{1}</p><button>{2}</button></div>"),
    ("div", "<a class=tile href=#><div>{2}</div><div class=name>{0}</div><div>{1}</div></a>"),
    ("div", "<article><h2>{0}</h2><span class=price>{1}</span></article>"),
    ("dl", "<dt>{0}</dt><dd>{1}</dd>"),
    ("ul", "<li><span>{0}</span> <b>{1}</b></li>"),
    ("ul", "<li>{0}: {1}</li>"),
    ("ul", "<li>{0} - {1}</li>"),
    ("ol", "<li>{0} {1}</li>"),
)


def _labels(chance: random.Random, count: int) -> list[tuple[str, Term]]:
    """Each as the page words it, and as a request does: mostly the same, or else by a synonym."""
    pairs = []
    for words in chance.sample(_MEANINGS, count):
        own = chance.choice(words)
        asked = own if chance.random() < 0.7 else chance.choice(words)
        pairs.append((own.replace("_", " ").capitalize(), term(asked.replace("_", " "))))
    return pairs


def _words(site: Site) -> str:
    first, second = (site.values.choice(words[:2]) for words in site.values.sample(_MEANINGS, 2))
    return f"{first} {second}".replace("_", " ").capitalize()


def _fact(site: Site, kind: str) -> tuple[Answer, str]:
    chance = site.values
    if kind == "date":
        day = site.today + timedelta(chance.randrange(-300, 300))
        return day, site.day(day)
    if kind == "boolean":
        truth = chance.random() < 0.5
        return truth, site.say("yes" if truth else "no")
    if kind == "string":
        code = f"{chance.choice('ABKXZ')}{chance.choice(['', '+', '-', f'-{chance.randrange(9000)}'])}"
        version = f"{site.name(str(chance.random()))} {chance.randrange(20)}"
        text = chance.choice([code, version, _words(site), _words(site), f"“{_words(site)}”"])
        return text, text
    value = site.amount(
        chance.choice([3, 60, 900]), 0 if kind == "integer" else chance.choice([1, 2, 4]), 0.9
    )
    return value, site.number(value) + chance.choice(["", "", " %", " kg", " €", " m"])


def facts(site: Site) -> str:
    chance, request = site.values, Request(site)
    *labels, missing = _labels(chance, chance.randint(2, 8))
    pairs = []
    known: list[tuple[Term, Answer, str]] = [(missing[1], None, chance.choice(["number", "string", "date"]))]
    for label, asked in labels:
        kind = chance.choice(["number", "number", "integer", "string", "string", "date", "boolean"])
        answer, shown = _fact(site, kind)
        if kind in ("number", "date") and chance.random() < 0.15:
            # A value that is struck out no longer holds, whether or not another follows it.
            old = f"<{chance.choice(['s', 'del'])}>{_fact(site, kind)[1]}</s></del>"
            answer, shown = chance.choice([(answer, f"{old} {shown}"), (None, f"{old} *")])
        pairs.append((label, shown))
        known.append((asked, answer, kind))
    for asked, answer, kind in chance.sample(known, min(len(known), chance.randint(1, 3))):
        request.add(request.word(asked), request.key(asked), answer, kind)
    request.finish()
    lines = "".join(f"<p>{label}: {shown}</p>" for label, shown in pairs)
    return site.frame(
        site.name("title"), f"<h1>{_words(site)}</h1>{chance.choice([lines, site.pairs(pairs)])}"
    )


def plain_lists(site: Site) -> str:
    chance, request = site.values, Request(site)
    *labels, missing = _labels(chance, chance.randint(2, 4))
    body, known = "", [(missing[1], None, "string")] * (chance.random() < 0.4)
    for label, asked in labels:
        kind, count = chance.choice(["string", "string", "integer"]), chance.randint(2, 7)
        amounts = [chance.choice(["", "", f"{chance.randint(1, 9)} ", "150 g "]) for _ in range(count)]
        texts = [amount + _words(site) for amount in amounts]
        items: list[str] | list[int] = (
            texts if kind == "string" else sorted(chance.sample(range(1, 60), count))
        )
        box, item, joint = chance.choice(
            [("ul", "<li>{}</li>", "")] * 3
            + [("p", "{}", "<br>"), ("p", "{}", ", "), ("p", "<a>{}</a>", ", ")]
        )
        heading = chance.choice([f"<h2>{label}</h2>", f"<h3>{label}</h3>", f"<p><b>{label}:</b></p>"])
        body += f"<div>{heading}<{box}>{joint.join(map(item.format, items))}</{box}></div>"
        known.append((asked, items, kind))  # type: ignore[arg-type]
    asked, answer, kind = chance.choice(known)
    request.add(request.word(asked), key := request.key(asked), None)
    request.finish()
    site.properties[key], site.expected[key] = {"type": "array", "items": {"type": kind}}, answer
    return site.frame(site.name("title"), f"<h1>{site.name('title')}</h1>{body}")


def priced_things(site: Site) -> str:
    chance, request = site.values, Request(site)
    prices = {_words(site): site.amount(60, 2, 0.9) for _ in range(chance.randint(3, 8))}

    def shown(price: Decimal) -> str:
        return f"<del>{site.money(price + 15)}</del> " * (chance.random() < 0.15) + site.money(price)

    rows = [(name, shown(price), site.say("cart")) for name, price in prices.items()]
    box, record = chance.choice(_RECORDS)
    body = f"<{box}>{''.join(record.format(*row) for row in rows)}</{box}>"
    if chance.random() < 0.25:
        body = site.table([_THINGS[site.language][0], _PRICE[site.language][0]], [row[:2] for row in rows])
    name, price, manner = request.key(chance.choice([_NAME, _THINGS])), request.key(_PRICE), chance.random()
    if manner < 0.6:
        columns = {name: {"type": "string"}, price: {"type": "number"}}
        key = f"{request.key(_THINGS)}s"
        site.properties[key] = {"type": "array", "items": {"type": "object", "properties": columns}}
        site.expected[key] = [{name: thing, price: amount} for thing, amount in prices.items()]
        site.prompt = request.word("every").format(request.word(_THINGS), request.word(_PRICE))
    elif manner < 0.8:
        cheapest = min(prices, key=lambda thing: prices[thing])
        request.add(f"{request.word(_CHEAPEST)} {request.word(_THINGS)}", name, cheapest, "string")
        request.add(request.word(_PRICE), price, prices[cheapest])
        request.finish()
    else:
        thing = chance.choice([*prices, _words(site)])
        request.add(f"{request.word(_PRICE)} {request.word('of')} {thing}", price, prices.get(thing))
        request.finish()
    return site.frame(site.name("shop"), f"<h1>{_words(site)}</h1>{body}")


def ranks(site: Site) -> str:
    chance, request = site.values, Request(site)
    names = list(dict.fromkeys(site.name(f"team {at}") for at in range(chance.randint(5, 9))))
    points = sorted(chance.sample(range(10, 90), len(names)), reverse=True)
    rows = [[str(at + 1), name, str(points[at])] for at, name in enumerate(names)]
    if chance.random() < 0.25:
        chance.shuffle(rows)
    at = chance.choice([0, *_PLACES])
    request.add(
        f"{request.word(_RANKED)} {request.word(_PLACES[at])}", request.key(_RANKED), names[at], "string"
    )
    if chance.random() < 0.6:
        request.add(request.word(_POINTS), request.key(_POINTS), points[at], "integer")
    request.finish()
    return site.frame(
        site.name("league"), site.table(["#", *(t[site.language][0] for t in (_RANKED, _POINTS))], rows)
    )


def only_a_mention(site: Site) -> str:
    """The figure has not loaded, and all that is left is a sentence about another time."""
    request, [(label, asked)] = Request(site), _labels(site.values, 1)
    subject = f"{label} {_PRICE[site.language][0]}"
    sentence = site.values.choice(WORDS["long ago"][site.language])
    sentence = sentence.format(subject.lower(), site.money(site.amount(800, 2, 0.9)))
    request.add(f"{request.word(asked)} {request.word(_PRICE)}", request.key(asked, _PRICE), None)
    request.finish()
    return site.frame(subject, f'<h1>{subject}</h1><div class="widget"></div><p>{sentence}</p>')
