"""Invented pages in many layouts and languages, with model-labelled answers.

In `data/pages/`, `=== id language title` opens a page's body, `?` a prompt about it, and each `-` line gives
a field as `name type value`, with its spelling on the page after `|`. A list's value is JSON. A furnished
body is set among a site's usual menus and news, whose figures are decoys.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import simplejson

_FURNITURE = {
    "en": (
        "Home",
        "Contact us",
        "Free delivery on orders over $50",
        "Call 0800 123 456",
        "Latest news",
        "Annual report shows 12% growth",
        "All rights reserved",
    ),
    "es": (
        "Inicio",
        "Contacto",
        "Envío gratis desde 49 €",
        "Llámanos al 900 123 456",
        "Últimas noticias",
        "El informe anual recoge un alza del 12%",
        "Todos los derechos reservados",
    ),
    "pt": (
        "Início",
        "Fale conosco",
        "Frete grátis acima de R$ 199",
        "Ligue 0800 123 456",
        "Últimas notícias",
        "Relatório anual mostra alta de 12%",
        "Todos os direitos reservados",
    ),
    "it": (
        "Home",
        "Contatti",
        "Spedizione gratuita da 49 €",
        "Chiama 800 123 456",
        "Ultime notizie",
        "Il rapporto annuale segna un +12%",
        "Tutti i diritti riservati",
    ),
    "fr": (
        "Accueil",
        "Contact",
        "Livraison offerte dès 49 €",
        "Appelez le 0800 123 456",
        "Actualités",
        "Le rapport annuel note une hausse de 12 %",
        "Tous droits réservés",
    ),
    "de": (
        "Start",
        "Kontakt",
        "Versandkostenfrei ab 49 €",
        "Hotline 0800 123 456",
        "Neuigkeiten",
        "Jahresbericht zeigt 12 % Wachstum",
        "Alle Rechte vorbehalten",
    ),
}
_TYPES = {"n": "number", "i": "integer", "s": "string", "b": "boolean"}


def cases(paths: Iterable[Path], *, furnished: bool) -> Iterator[dict[str, Any]]:
    for path in sorted(paths):
        for entry in re.split(r"^=== ", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
            page, *tasks = re.split(r"^\? ", entry, flags=re.MULTILINE)
            header, body = page.split("\n", 1)
            name, language, title = header.split(" ", 2)
            body = _furnish(language, body) if furnished else body
            html = f'<html lang="{language}"><head><title>{title}</title></head><body>{body}</body></html>'
            for number, task in enumerate(tasks, 1):
                yield {"id": f"{name}-{number}", "site": name, "html": html, **_task(task)}


def _task(text: str) -> dict[str, Any]:
    prompt, *lines = text.strip().splitlines()
    properties, expected, seen_as = {}, {}, {}
    for line in lines:
        name, kind, rest = line.removeprefix("- ").split(" ", 2)
        value, _, seen = rest.partition(" | ")
        properties[name] = _schema(kind)
        expected[name] = (
            value if kind in "sd" and value != "null" else simplejson.loads(value, use_decimal=True)
        )
        if kind in "nisd" and value != "null":
            seen_as[name] = seen or value
    schema = {"type": "object", "properties": properties}
    return {"prompt": prompt, "schema": schema, "expected": expected, "seen_as": seen_as}


def _schema(kind: str) -> dict[str, Any]:
    """`n`, `i`, `s`, `b` or `d`; `[i]` for a list of them; `[name:s,rate:n]` for a list of records."""
    if not kind.startswith("["):
        return {"type": "string", "format": "date"} if kind == "d" else {"type": _TYPES[kind]}
    if ":" not in kind:
        return {"type": "array", "items": _schema(kind[1:-1])}
    columns = {name: _schema(of) for name, of in (column.split(":") for column in kind[1:-1].split(","))}
    return {"type": "array", "items": {"type": "object", "properties": columns}}


def _furnish(language: str, body: str) -> str:
    home, contact, offer, phone, news, story, rights = _FURNITURE.get(language[:2], _FURNITURE["en"])
    stories = "".join(
        f'<li><a href="#">{story}</a> <small>{day}.03.2024</small></li>' for day in (14, 21, 27)
    )
    return (
        f'<div class="top"><span>{offer}</span> <span>{phone}</span></div>'
        f'<ul class="nav"><li><a href="/">{home}</a></li><li><a href="/c">{contact}</a></li></ul>'
        f'<div id="content">{body}</div><div class="box"><h4>{news}</h4><ul>{stories}</ul></div>'
        f"<footer>© 1998-2024. {rights}. {phone}</footer>"
    )
