"""Describe where a value stands so that it can be found on a later visit, and find it again.

A locator only proposes a place. Whether the value there may be published is for its identity to say.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from extraction.candidates.candidate import Candidate, Flag, Form
from extraction.candidates.coerce import candidates_for, identity
from extraction.candidates.row_order import period
from extraction.checks import Request
from extraction.recipes import rows, spans
from extraction.recipes.format import Locator
from extraction.recipes.masking import YEAR, digest, key, masked, name_of, signature, stems, undated
from extraction.recipes.qualifiers import figures_round, numbered, whole_figures
from extraction.recipes.survey import Survey, paths
from extraction.recipes.wording import (
    has_true_label,
    label_of,
    label_text,
    own_text,
    position_of,
    shape_of,
    sort_of,
)
from extraction.schema import Field, Kind, Unit

_FIGURES = {Form.PLAIN, Form.TIMED, Form.PART, Form.FALL}
"""A figure passes from one of these to another as its value changes."""
_MARKUP = ("classes", "tags", "tag")
_ROLES = Flag.LOWEST | Flag.HIGHEST | Flag.START | Flag.END | Flag.HOME_SCORE | Flag.AWAY_SCORE


def _setting(candidate: Candidate, survey: Survey) -> str:
    assert candidate.line is not None
    if survey.is_aside(candidate.line):
        return "aside"
    return "card" if not candidate.cell and survey.listed_in(candidate) else ""


def _beside(step: int) -> Callable[[Candidate, Survey], str]:
    def trait(candidate: Candidate, survey: Survey) -> str:
        line = survey.page_text.line_at(candidate.start if step < 0 else candidate.end - 1)
        other = survey.neighbour(line, step)
        return "" if other is None else "heading" if other.text == survey.heading else line_digest(other.text)

    return trait


def _figures_in_line(candidate: Candidate) -> str:
    """How many it has beside the value."""
    return str(len(re.findall(r"\d[\d.,:]*", f"{candidate.before} {candidate.after}")))


def line_digest(text: str) -> str:
    return digest(key(masked(text[:200])))


TRAITS: dict[str, Callable[[Candidate, Survey], str]] = {
    "heading": lambda c, survey: "yes" if c.line is survey.page_text.main_heading else "",
    "setting": _setting,
    "shape": lambda c, _: shape_of(c),
    "position": position_of,
    "role": lambda c, _: (c.flags & _ROLES).name or "",
    "names": lambda c, _: key(undated(f"{c.column} {label_text(c)}")),
    "text": lambda c, survey: digest(key(own_text(c, survey))),
    "title": lambda c, survey: name_of(next(iter(survey.titles(c)), "")).replace("#", "").strip(),
    "titles": lambda c, survey: digest(key(" ".join(survey.titles(c)))),
    "numbered": lambda c, survey: digest(key(numbered(survey.written_titles(c)))),
    "row": lambda c, _: digest(key(undated(c.row))),
    "classes": lambda c, _: paths(c.element)[1],
    "tags": lambda c, _: paths(c.element)[0],
    "before": _beside(-1),
    "after": _beside(1),
    "tag": lambda c, _: str(c.element.tag),
}
"""What may tell like places apart, the most meaningful first."""


def pool(locator: Locator, field: Field, unit: Unit, survey: Survey) -> list[Candidate]:
    """The candidates of the locator's kind."""
    if locator.cut:
        return spans.cut_out(locator.cut, survey)
    is_span = locator.form in set(Form) and Form(locator.form).is_span
    return [
        c
        for c in candidates_for(survey.document, field, unit, is_span)
        if (c.kind, c.key, c.is_old) == (locator.kind, locator.key, locator.old)
        and (c.form == locator.form or (c.kind is Kind.NUMBER and {c.form, locator.form} <= _FIGURES))
    ]


def describe(
    candidate: Candidate,
    request: Request,
    unit: Unit,
    others: Sequence[Candidate],
    survey: Survey,
    earlier: Locator | None = None,
) -> Locator:
    """The locator that finds this candidate on its own page. `others` are the other fields' values.

    A row stays chosen as an `earlier` locator chose it, if that still leads to it.
    """
    bare = Locator(candidate.kind.value, candidate.form.value, candidate.is_old, candidate.key)
    found = pool(bare, request.field, unit, survey)
    if candidate.line is None:
        return replace(bare, twins=[index_of(candidate, found), len(found)] if len(found) > 1 else [])
    if index_of(candidate, found) < 0:
        bare = replace(bare, cut=spans.cut_of(candidate, survey))
        found = pool(bare, request.field, unit, survey)
    traits = {name: trait(candidate, survey) for name, trait in TRAITS.items()}
    bare = replace(bare, traits=traits | {"figures": _figures_in_line(candidate)})
    if candidate.number:
        bare = replace(bare, figures=sorted(whole_figures(request.text) & figures_round(candidate)))
    tried = [_named(bare, candidate, request, others, survey), bare]
    if earlier and (earlier.row or earlier.standing):
        column = "*" if earlier.column == "*" else tried[0].column
        label = tried[0].label if earlier.label else ""
        how = {name: getattr(earlier, name) for name in ("row", "standing", "anchored", "in_series")}
        tried.insert(0, replace(tried[0], label=label, column=column, **how))
    if _label_is_enough(tried[0], candidate, request, found):
        tried.insert(0, replace(tried[0], row=[], column="", in_series=False))
    for locator in tried:
        matches = next(_matches(locator, found, survey), [])
        if (index := index_of(candidate, matches)) >= 0:
            return _told_apart(replace(locator, among=[index, len(matches)]), candidate, matches, survey)
    return bare


def _named(
    bare: Locator, candidate: Candidate, request: Request, others: Sequence[Candidate], survey: Survey
) -> Locator:
    row, standing = rows.choose_row(candidate, request, others, survey)
    label = label_text(candidate)
    is_asked = candidate.kind is not Kind.TEXT and not stems(label).isdisjoint(stems(request.own_words))
    is_a_value = any(other.quote in label for other in others if other.kind is Kind.TEXT)
    is_row_name = standing and label in rows.row_names(candidate)
    named = (has_true_label(candidate, survey) or (is_asked and len(label) <= 40)) and label != survey.heading
    record = survey.listed_in(candidate)
    periods = survey.row_order.latest_headers(record.group) if record and candidate.cell else set()
    column = (
        name_of(candidate.column) if (record and len(record.group.records) > 1) or candidate.number else ""
    )
    if periods and period(candidate.column, survey.document.order):
        column = "*" if standing == "latest" else signature(candidate.column)
    return replace(
        bare,
        label=label_of(candidate) if named and not is_a_value and not is_row_name else "",
        column=column,
        row=[name for name in row if name],
        standing=standing,
        anchored=rows.is_anchored(candidate, standing, survey),
        in_series=not standing and rows.runs_on(row, request),
        years=sorted(set(YEAR.findall(request.text)) & set(YEAR.findall(_all_names(candidate)))),
    )


def _label_is_enough(
    locator: Locator, candidate: Candidate, request: Request, found: list[Candidate]
) -> bool:
    """Boxes that only happen to line up give a labelled value a row and a column that mean nothing."""
    is_in_a_table = candidate.column and next(candidate.element.iterancestors("table"), None) is not None
    if not locator.label or locator.standing or is_in_a_table:
        return False
    is_asked = not (stems(" ".join(locator.row)) - stems(locator.label)).isdisjoint(stems(request.text))
    has_a_subject = candidate.cell is None and candidate.number and candidate.number.currency
    alike = (c for c in found if c.label == candidate.label)
    return not (is_asked or has_a_subject) and all(
        identity(c.value) == identity(candidate.value) for c in alike
    )


def _all_names(candidate: Candidate) -> str:
    return f"{candidate.label} {candidate.column} {candidate.row} {candidate.section}"


def _told_apart(locator: Locator, candidate: Candidate, matches: list[Candidate], survey: Survey) -> Locator:
    needs = []
    for name, trait in TRAITS.items():
        if len(matches) > 1:
            alike = [match for match in matches if trait(match, survey) == locator.traits[name]]
            needs += [name] if len(alike) < len(matches) else []
            matches = alike
    twins = [index_of(candidate, matches), len(matches)] if len(matches) > 1 else []
    return replace(locator, needs=needs, twins=twins)


def index_of(candidate: Candidate, among: Sequence[Candidate]) -> int:
    place = (candidate.element, candidate.key, candidate.start, candidate.end)
    return next((at for at, c in enumerate(among) if (c.element, c.key, c.start, c.end) == place), -1)


def find(locator: Locator, found: list[Candidate], survey: Survey) -> Candidate | None:
    """The one place among the pool that answers to the locator by its names, or else by its markup."""
    if locator.key:
        return _only(locator, found)
    for matches in _matches(locator, found, survey):
        if place := _narrowed(locator, matches, survey):
            return place
    return None


def are_fewer(locator: Locator, found: list[Candidate], survey: Survey) -> bool:
    """Whether some of the like places that it was told from are gone."""
    return bool(locator.among) and len(next(_matches(locator, found, survey), [])) < locator.among[1]


def _matches(locator: Locator, found: list[Candidate], survey: Survey) -> Iterator[list[Candidate]]:
    if locator.is_named:
        yield [c for c in found if not _other_names(locator, c, survey) and _is_placed(locator, c, survey)]
    elif locator.traits.get("heading"):
        yield [c for c in found if c.line is survey.page_text.main_heading]
    classes = locator.traits.get("classes", "")
    if not locator.is_named:
        yield [c for c in found if paths(c.element)[1] == classes and _is_placed(locator, c, survey)]
        # A wrapper more or less changes the outer classes, and leaves the inner ones.
        inner = classes.split("/")[:2]
        if any(not name.endswith(".") for name in inner):
            alike = (c for c in found if paths(c.element)[1].split("/")[:2] == inner)
            yield [c for c in alike if _is_placed(locator, c, survey)]


def _other_names(locator: Locator, candidate: Candidate, survey: Survey) -> list[str]:
    """Which of the locator's names the candidate lacks."""
    columns = (name_of(candidate.column), signature(candidate.column))
    is_column = bool(candidate.column) if locator.column == "*" else locator.column in ("", *columns)
    lacking = [] if is_column else ["column"]
    if locator.label and locator.label not in (label_of(candidate), name_of(candidate.label)):
        lacking.append("label")
    if locator.row and len(lacking) < 2:
        names = {way for name in rows.row_names(candidate) for way in rows.spellings(name, candidate)}
        lacking += [] if names.issuperset(locator.row) else ["row"]
    return lacking


def _is_placed(locator: Locator, candidate: Candidate, survey: Survey) -> bool:
    if locator.standing and not rows.stands(candidate, locator.standing, survey):
        return False
    if locator.anchored and not rows.is_anchored(candidate, locator.standing, survey):
        return False
    if not set(locator.years) <= set(YEAR.findall(_all_names(candidate))):
        return False
    # When a value is missing, the next term comes to stand under its label.
    if "dt" in paths(candidate.element)[0].split("/")[:2] and "dt" not in locator.traits.get("tags", "dt"):
        return False
    then, now = locator.traits.get("setting", ""), _setting(candidate, survey)
    return now in ("", then) or (now == "card" and (locator.is_named or then == "aside"))


def _narrowed(locator: Locator, matches: list[Candidate], survey: Survey) -> Candidate | None:
    left = matches
    for name in (name for name in TRAITS if name in locator.traits):
        if name not in locator.needs and len(left) <= (locator.twins[1] if locator.twins else 1):
            continue
        alike = [match for match in left if TRAITS[name](match, survey) == locator.traits[name]]
        if not alike and name in locator.needs:
            # With every like place still there, its turn among them is the best that is left.
            is_whole = locator.among and len(matches) == locator.among[1]
            return matches[locator.among[0]] if is_whole and survey.is_same_page else None
        left = alike or left
    return _only(locator, left)


def _only(locator: Locator, places: list[Candidate]) -> Candidate | None:
    if locator.twins:
        # With one twin gone, there is no telling which is left.
        return places[locator.twins[0]] if len(places) == locator.twins[1] else None
    return places[0] if len({identity(place.value) for place in places}) == 1 else None


def lookalikes(locator: Locator, found: list[Candidate], survey: Survey) -> list[Candidate]:
    """Where the value may have gone: under a name much like its own, or between the same lines."""
    if locator.key:
        return []
    if locator.is_named:
        alike = [c for c in found if _is_renamed(locator, c, survey) and _is_placed(locator, c, survey)]
        return [place] if (place := _narrowed(replace(locator, needs=[], among=[]), alike, survey)) else []
    traits = locator.traits
    # Its tag may change or its class, but with both gone it may be any other figure.
    own = traits.get("classes", "").partition("/")[0].partition(".")[2]
    tagged = (
        c
        for c in found
        if c.element.tag == traits.get("tag")
        or (own and paths(c.element)[1].partition("/")[0].endswith(f".{own}"))
    )
    # What told it from like places still must, unless that was only markup.
    telling = ["before", "after", "text", *(name for name in locator.needs if name not in _MARKUP)]
    alike = [c for c in tagged if all(TRAITS[name](c, survey) == traits.get(name) for name in telling)]
    # With the end of "1:30 - 4:00" gone, the start has the same masked words round it.
    alike = [c for c in alike if traits.get("figures") in (None, _figures_in_line(c))]
    return alike[:1] if len({identity(c.value) for c in alike}) == 1 else alike


def relabelled(locator: Locator, field: Field, unit: Unit, survey: Survey) -> list[Candidate]:
    """The text after the same label, set apart in another way or in another part of a sibling page."""
    if not locator.label or locator.kind != Kind.TEXT or locator.row or locator.column or locator.standing:
        return []
    texts = (c for c in candidates_for(survey.document, field, unit, False) if c.line and c.label)
    named = [c for c in texts if label_of(c) == locator.label and has_true_label(c, survey)]
    main = [c for c in named if _is_placed(locator, c, survey)]
    shaped = [c for c in named if not survey.is_same_page and sort_of(c.quote) != "words"]
    return (
        [place] if (place := _only(replace(locator, twins=[]), main or shaped)) and not locator.needs else []
    )


def _is_renamed(locator: Locator, candidate: Candidate, survey: Survey) -> bool:
    lacking = _other_names(locator, candidate, survey)
    then = {"label": locator.label, "column": locator.column, "row": " ".join(locator.row)}
    now = {"label": label_text(candidate), "column": candidate.column, "row": candidate.row}
    return bool(lacking) and all(
        2 * len(stems(then[name]) & stems(now[name])) >= len(stems(then[name])) > 0 for name in lacking
    )


def namesakes(locator: Locator, found: list[Candidate], survey: Survey) -> list[Candidate]:
    """All the places that have the locator's names."""
    return next(_matches(locator, found, survey)) if locator.is_named else []
