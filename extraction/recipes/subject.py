"""What a page is about, and whether it is still the page that was accepted."""

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from extraction.candidates.from_metadata import embedded_values
from extraction.recipes.controls import controls_of, moved, with_varying
from extraction.recipes.format import Subject
from extraction.recipes.masking import YEAR, digest, fits, generalised, key, undated, without_amounts
from extraction.recipes.survey import Survey

_MOST_SUBJECTS = 20
_NAMES = {
    "address": "the page's address",
    "product": "the product that the page declares",
    "code": "the SKU that the page declares",
    "heading": "the page's heading",
    "title": "the page's title",
    "version": "the number in the page's name",
}
_SESSION = re.compile(r";[^/]*|/\([A-Z]\(\w+\)\)")
_VERSION = re.compile(r"([^\W\d_]+[ -]?)(\d{1,2}(?:[.,]\d{1,2}){1,2})(?![.,]?\d| ?[%$€£°])")
_SHORT_LINE = 40


def subject_of(survey: Survey) -> Subject:
    page = survey.page
    declared = {c.key: c.quote for c in reversed(embedded_values(survey.page_text.root))}
    texts = {
        "product": declared.get("Product.name", ""),
        "heading": survey.heading,
        "title": survey.page_text.title,
    }
    parts = {name: without_amounts(text[:300]).replace("*", "") for name, text in texts.items()}
    # A page's heading rolls on with the year, but a wine of another vintage is another product.
    parts["product"] = " ".join([parts["product"], *YEAR.findall(texts["product"][:300])])
    parts["code"] = declared.get("Product.sku", "")[:60].replace("*", "")
    parts["version"] = _versions(" | ".join(text[:300] for text in texts.values()), survey)
    if page.url and page.requested_url:
        parts = {"address": _redirect(page.requested_url, page.url), **parts}
    requested = digest(_plain(page.requested_url), 16) if page.requested_url else ""
    return Subject(requested, parts, controls_of(survey.page_text))


def _versions(names: str, survey: Survey) -> str:
    """The 2.5 of "Runner 2.5". A title that quotes a price has it from the page, where it stands alone."""

    def is_quoted(word: str, figure: str) -> bool:
        lines = (line.text for line in survey.page_text.lines if len(line.text) <= _SHORT_LINE)
        return any(figure in text and (word + figure).casefold() not in text.casefold() for text in lines)

    found = _VERSION.findall(undated(names))
    return " ".join(sorted({figure for word, figure in found if not is_quoted(word, figure)}))


def _plain(url: str) -> str:
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower().removeprefix("www.")
    return f"{host}{_SESSION.sub('', parts.path).rstrip('/')}?{parts.query}".rstrip("?")


def _redirect(requested: str, final: str) -> str:
    """Where the request led, if elsewhere. Parameters that the site adds, as for a session, are left out."""
    asked, given = (dict(parse_qsl(urlsplit(url).query)) for url in (requested, final))
    changed = "".join(
        f" {name}={digest(given[name], 4)}" for name in asked if given.get(name, asked[name]) != asked[name]
    )
    place, start = (_plain(url).partition("?")[0] for url in (final, requested))
    return (
        "the one asked for" if place == start and not changed else undated(place).replace("*", "") + changed
    )


def change_of_subject(accepted: Sequence[Subject], now: Subject) -> str:
    """Empty if the page has one of the accepted subjects."""
    return " and ".join(min((_changes(then, now) for then in accepted), key=len, default=[])[:2])


def _changes(then: Subject, now: Subject) -> list[str]:
    changes = [(_NAMES[name], then.parts[name], now.parts[name]) for name in _changed(then, now)]
    choices = moved(then.controls, now.controls)
    changes += [("what is chosen on the page", old.chosen, new.chosen) for old, new in choices]
    return [f"{what} was `{old}` and is now `{new}`" for what, old, new in changes]


def _changed(then: Subject, now: Subject) -> list[str]:
    # A shop that starts or stops declaring its product has not changed it.
    shared = (name for name in now.parts if name in then.parts)
    optional = ("product", "code", "version")
    known = (name for name in shared if name not in optional or (then.parts[name] and now.parts[name]))
    changed = (name for name in known if not fits(now.parts[name], then.parts[name]))
    return [name for name in changed if name != "title" or _pieces(then) != _pieces(now)]


def _pieces(subject: Subject) -> set[str]:
    """A title's pieces may change places, and a count of unread messages may come before them."""
    title = subject.parts["title"].removeprefix("(#) ")
    # "London - Paris" is not "Paris - London", so the heading must be whole in one piece.
    pieces = set(map(key, re.split(r" [|·»–—-] ", title)))
    return pieces if key(subject.parts["heading"]) in pieces and len(pieces) <= 2 else {key(title)}


def with_subject(accepted: Sequence[Subject], now: Subject) -> list[Subject]:
    """The accepted subjects and one more.

    A title that changed under the same heading varies. Anything else names another thing, and is taken to
    vary only when it has changed twice: one successor to a product must not let in every other product.
    """
    own = [subject for subject in accepted if subject.requested == now.requested]
    if own and not change_of_subject(own, now):
        return list(accepted)
    if own:
        changed = _changed(own[0], now)
        again = [name for name in changed if len(own) > 1 and all(name in _changed(s, now) for s in own)]
        varying = changed if changed == ["title"] and now.parts["heading"] else again
        parts = {name: text for name, text in own[0].parts.items() if "*" in text and name not in changed}
        parts |= {name: generalised(own[0].parts[name], now.parts[name]) for name in varying}
        controls = with_varying([subject.controls for subject in own], now.controls)
        now = replace(now, parts=now.parts | parts, controls=controls)
    return [now, *accepted][:_MOST_SUBJECTS]
