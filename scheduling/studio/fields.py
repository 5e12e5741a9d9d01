"""Changing the fields of a result by pointing at its page. It needs no reader."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from django.utils.translation import gettext as _

from extraction.candidates.candidate import Candidate
from extraction.correction import Choice, CorrectionError, correct
from extraction.recipes.pointing import places_at
from extraction.result import Alternative, Evidence, Result, Status
from extraction.schema import Field, Kind, Unit, fields_of, nest, schema_of
from extraction.text import Span
from extraction.text.strings import plain_words
from scheduling.rules.values import flatten
from scheduling.studio.page import SavedPage

_MOST_KEPT = 8
#: A box is a whole element, and a paragraph may hold this many figures.
_MOST_OFFERED = 60
#: With more letters beside it, a figure may as well be part of a name.
_LETTERS_OF_A_LABEL = 8
_NAMES = {Kind.NUMBER: "value", Kind.DATE: "date", Kind.TEXT: "text", Kind.LIST: "rows"}


@dataclass(frozen=True)
class Offer:
    value: Any
    label: str
    place: str
    kind: str = ""


class Ambiguous(Exception):
    """A click could mean several values."""

    def __init__(self, offers: Sequence[Offer]) -> None:
        self.offers = offers


def fields(result: Result) -> list[Field]:
    return list(fields_of(result.schema)) if result.schema else []


def named(result: Result, name: str) -> Field:
    if field := next((field for field in fields(result) if field.name == name), None):
        return field
    raise CorrectionError(f"There is no field {name!r}.")


def point(page: SavedPage, result: Result, field: Field, node: int | None, place: str = "") -> Result:
    """Give a field, new or not, the value at `place`; or else the one in that element, or just round it."""
    places = [place]
    if not place and node is not None:
        element = page.elements[node]
        near = [element, *element.iterancestors()][:3]
        sizes = {one: page.text.spans.get(one, (0, 0)) for one in near}
        near = [one for one in near if one is element or sizes[one][1] - sizes[one][0] <= 80]
        places = [one.getroottree().getpath(one) for one in near]
    alone = replace(
        result, schema=schema_of([field]), recipe=None, teaching={"requests": requests_of(result)}
    )
    for candidate in places:
        try:
            taught = correct(page.page, alone, {field.name: Choice(place=candidate)}, visited=page.visited)
        except CorrectionError as error:
            if error.places:
                listed = [Offer(one.value, one.label, one.place) for one in error.places]
                raise Ambiguous(
                    listed if field.columns else _all_at(page, field, candidate) or listed
                ) from None
        else:
            return _with(result, field, taught)
    message = _("%(field)s: there is no value of its type there.")
    raise CorrectionError(message % {"field": field.name}, field.name)


def add_value(page: SavedPage, result: Result, node: int, place: str = "") -> Result:
    """A new field for what was clicked, with its name and type from the page. `place` is that of an offer."""
    element, span = page.elements[node], span_of(page, node)
    text, figures = page.text.text_of(span), _figures(page, span)
    offers = [
        Offer(_plain(one), one.code or one.caption, one.place, one.kind) for one in figures[:_MOST_OFFERED]
    ]
    whole = Offer(text[:200], "", element.getroottree().getpath(element), Kind.TEXT)
    if place or not figures:
        offer = next((offer for offer in offers if offer.place == place), whole)
    elif len(figures) == 1 and _is_mostly(figures[0], text):
        offer = offers[0]
    else:
        raise Ambiguous([*offers, whole])
    line = page.text.line_at(span[0])
    own = page.survey.line_texts.get(line)
    label = offer.label if offer is not whole else "title" if line.level else own.caption if own else ""
    kind = Kind(offer.kind)
    field = Field((name_for(label, kind, list(result.data)),), kind)
    return point(page, result, field, None, offer.place)


def retype(page: SavedPage, result: Result, field: Field, kind: Kind, place: str = "") -> Result:
    """Read what stands in the field's place as another type. `place` is that of an offer."""
    evidence, new = result.evidence.get(field.name), replace(field, kind=kind, limits=())
    if (node := page.node_of(evidence.place if evidence else "")) is None:
        raise CorrectionError(_("Pick a value on the page for this field first."))
    return point(page, forgetting(result, field), new, node, place)


def forgetting(result: Result, field: Field, request: dict[str, Any] | None = None) -> Result:
    """Without the units and the other candidates of a field whose shape is about to change."""
    requests = {name: asked for name, asked in requests_of(result).items() if name != field.name}
    evidence = {name: found for name, found in result.evidence.items() if name != field.name}
    return replace(
        result,
        evidence=evidence,
        teaching={"requests": requests | ({field.name: request} if request else {})},
    )


def check_name(new: Field, others: Sequence[Field]) -> None:
    if not re.fullmatch(r"[^.{}]{1,60}", new.path[-1]) or any(
        other.path[: len(new.path)] == new.path for other in others
    ):
        raise CorrectionError(_("A field needs a name of its own, of up to 60 characters and with no dot."))


def rename(result: Result, field: Field, name: str) -> Result:
    new = replace(field, path=(*field.path[:-1], name))
    check_name(new, fields(result))

    def moved(by_name: dict[str, Any]) -> dict[str, Any]:
        return {new.name if key == field.name else key: value for key, value in by_name.items()}

    listed = [new if other.name == field.name else other for other in fields(result)]
    requests = moved(requests_of(result))
    return _built(result, listed, moved(flatten(result.data)), moved(result.evidence), requests)


def remove(result: Result, field: Field) -> Result:
    listed = [other for other in fields(result) if other.name != field.name]
    return _built(result, listed, flatten(result.data), result.evidence, requests_of(result))


def _all_at(page: SavedPage, field: Field, path: str) -> list[Offer]:
    """A refusal names only the first few."""
    found = {one.candidate.start: one for one in reversed(places_at(path, field, Unit(), page.survey))}
    return [Offer(one.value, one.candidate.caption, one.place) for one in found.values()][::-1][
        :_MOST_OFFERED
    ]


def _with(result: Result, field: Field, taught: Result) -> Result:
    """What the field had before stays on offer."""
    name, values, evidence = field.name, flatten(result.data), taught.evidence[field.name]
    if old := result.evidence.get(name):
        was = Alternative(values.get(name), old.quote, old.label, old.place, old.context, old.confidence)
        others = (other for other in (was, *old.alternatives) if other.place not in ("", evidence.place))
        evidence = replace(evidence, alternatives=tuple(others)[:_MOST_KEPT])
    listed = list(({other.name: other for other in fields(result)} | {name: field}).values())
    requests = requests_of(result) | requests_of(taught)
    return _built(result, listed, values | flatten(taught.data), result.evidence | {name: evidence}, requests)


def _built(
    result: Result,
    listed: list[Field],
    values: dict[str, Any],
    evidence: dict[str, Evidence],
    requests: dict[str, Any],
) -> Result:
    """With no recipe, since the one that it had may lead to a place that has just been refused."""
    schema, names = schema_of(listed) if listed else None, {field.name for field in listed}
    if schema:
        fields_of(schema)  # There is a limit to their number.
    return replace(
        result,
        status=Status.UNSURE,
        schema=schema,
        data=nest((field, values.get(field.name)) for field in listed),
        evidence={name: found for name, found in evidence.items() if name in names},
        teaching={"requests": {name: asked for name, asked in requests.items() if name in names}},
        recipe=None,
    )


def requests_of(result: Result) -> dict[str, Any]:
    """What each field counts in, and which of a list's rows it takes."""
    return dict((result.teaching or {}).get("requests", {}))


def span_of(page: SavedPage, node: int) -> Span:
    if (span := page.text.spans.get(page.elements[node])) is None:
        raise CorrectionError(_("There is no text there."))
    return span


def kind_at(page: SavedPage, span: Span) -> Kind:
    figures = _figures(page, span) if span[0] < span[1] else []
    is_figure = len(figures) == 1 and _is_mostly(figures[0], page.text.text_of(span))
    return figures[0].kind if is_figure else Kind.TEXT


def _figures(page: SavedPage, span: Span) -> list[Candidate]:
    """A figure may be split over several elements, and only one of them clicked."""
    from_line = page.survey.document.figures_in((page.text.line_at(span[0]).start, span[1]))
    touched = [figure for figure in from_line if figure.end > span[0]]
    return list({figure.start: figure for figure in reversed(touched)}.values())[::-1]


def _is_mostly(figure: Candidate, text: str) -> bool:
    beside = text.rpartition(": ")[2].replace(figure.quote, "")
    return text in figure.quote or sum(map(str.isalpha, beside)) <= _LETTERS_OF_A_LABEL


def _plain(figure: Candidate) -> Any:
    return figure.value.isoformat() if isinstance(figure.value, date) else figure.value


def name_for(label: str, kind: Kind, taken: Sequence[str]) -> str:
    words = [word for word in plain_words(label) if not word.isdigit()]
    stem = "_".join(words[:4])[:40] or _NAMES[kind]
    return next(
        name for n in range(1, len(taken) + 2) if (name := f"{stem}_{n}" if n > 1 else stem) not in taken
    )
