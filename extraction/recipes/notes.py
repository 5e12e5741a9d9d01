"""The headings over a value and the lines near it, which may say what its figure means."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile

from extraction.candidates.candidate import Candidate
from extraction.checks.measures import measures_in
from extraction.markup.page_text import Line, has_words
from extraction.recipes.format import Identity, Note
from extraction.recipes.masking import DATE, digest, fits, generalised, key, masked, masked_note, undated
from extraction.recipes.qualifiers import bases_in
from extraction.recipes.sales import only_tells_of_the_sale
from extraction.recipes.survey import Survey, paths
from extraction.recipes.wording import has_true_label, home_of
from extraction.tables.records import Record, picture_name
from extraction.text import Span
from extraction.text.recipe_words import has, words
from extraction.text.strings import plain_words

_BEFORE, _AFTER, _WIDE = 3, 2, 14
"""How many lines on each side are notes, and how many are remembered."""
_BOX, _ROWS = 600, 60
_LONGEST = 240
_LISTS = frozenset(["table", "tbody", "ul", "ol", "dl"])
_ROW = "row "


@dataclass(frozen=True)
class Surroundings:
    notes: list[Note]
    seen: list[str]
    lines: list[Line]
    """The lines near it, those that only give another figure included."""


def note_digest(text: str) -> str:
    return digest(key(text), 6)


def surroundings(candidate: Candidate, survey: Survey, *, with_row: bool = True) -> Surroundings:
    page_text = survey.page_text
    if candidate.line is None:
        return _under_the_heading(survey)
    home = home_of(candidate)
    record = _own_record(candidate, survey)
    block = record.group.span if record else home
    first, last = page_text.line_at(block[0]).index, page_text.line_at(block[1] - 1).index
    box = box_round(block, survey)
    before = page_text.lines[max(0, first - _WIDE) : first][::-1]
    after = page_text.lines[last + 1 : last + 1 + _WIDE]
    near = [
        *islice(_walk(before, box, candidate, survey), _BEFORE),
        *islice(_walk(after, box, candidate, survey), _AFTER),
    ]
    inside = page_text.lines_in(record.span)[:30] if record else []
    if record and with_row and not record.cells:
        others = (line for line in inside if not home[0] <= line.start < home[1])
        near += islice(
            (line for line in others if not (_leads_away(line, survey) or survey.is_advert(line))), 6
        )
    notes = [
        Note(title, "title", True) for title in survey.titles(candidate) if has_words(title.replace(DATE, ""))
    ]
    notes += [note_of(line) for line in near if _is_note(line, candidate, survey)]
    notes += _row_notes(candidate, record, survey) if record and with_row else []
    notes += _picture_notes(candidate, survey) if with_row else []
    fellows = record.group.records[:_ROWS] if record else []
    names = [name_in_list(page_text.line_at(fellow.span[0])) for fellow in fellows if fellow is not record]
    lines = [masked_note(line.text[:_LONGEST]) for line in (*before, *after, *inside)]
    # A table's title may be made of two lines, and an advert may come between them and it.
    over = [line for line in before[:8] if not survey.is_advert(line)]
    lines += [masked_note(f"{one.text} {other.text}"[:_LONGEST]) for other, one in pairwise(over[:6])]
    lines += [
        masked(text) for text in (*(line.text[:_LONGEST] for line in over), *survey.eclipsed(candidate))
    ]
    seen = {note_digest(text) for text in (*lines, *names, *(note.text for note in notes))}
    return Surroundings(
        list({key(note.text): note for note in reversed(notes)}.values())[::-1], sorted(seen), near
    )


def name_in_list(line: Line) -> str:
    return f"listed {undated(line.text[:60])}"


def was_there(candidate: Candidate, then: Identity, survey: Survey) -> bool:
    """Whether its row or line stood beside the value, and so is not the value under a new name."""
    if candidate.line is None:
        return False
    if record := _own_record(candidate, survey):
        return note_digest(name_in_list(survey.page_text.line_at(record.span[0]))) in then.seen
    return has_words(candidate.line.text) and note_digest(note_of(candidate.line).text) in then.seen


def note_of(line: Line) -> Note:
    return Note(masked_note(line.text[:_LONGEST]), paths(line.element)[0].partition("/")[0])


def _under_the_heading(survey: Survey) -> Surroundings:
    """Embedded data goes stale unnoticed, so the page's first words, buttons included, must vouch for it."""
    heading = survey.page_text.main_heading
    start = heading.index + 1 if heading else 0
    lines = [line for line in survey.page_text.lines[start : start + _WIDE] if not survey.is_advert(line)]
    # A link with a figure in it is an offer or a count of comments, and those come and go.
    own = [line for line in lines if not (survey.is_link(line) and any(map(str.isdigit, line.text)))]
    notes = [note_of(line) for line in own[:5] if has_words(line.text) and len(line.text) <= 60]
    return Surroundings(notes, sorted({note_digest(note_of(line).text) for line in lines}), [])


def _own_record(candidate: Candidate, survey: Survey) -> Record | None:
    """Its row or card, unless that is only a part of the page's layout."""
    records = (r for r in candidate.records if r.span[1] - r.span[0] <= _BOX and _is_a_list(r, survey))
    return next(records, None)


def _is_a_list(record: Record, survey: Survey) -> bool:
    return bool(record.cells) or record.group.element.tag in _LISTS or survey.is_listing(record.group)


def box_round(block: Span, survey: Survey) -> Span:
    """The largest small box round a block; at the least, the first that holds more than it."""
    spans = survey.page_text.widening(survey.page_text.holder(*block))
    larger = [span for span in spans if span[1] - span[0] > block[1] - block[0]]
    small = [span for span in larger if span[1] - span[0] <= block[1] - block[0] + _BOX]
    return small[-1] if small else larger[0] if larger else block


def _walk(lines: Sequence[Line], box: Span, candidate: Candidate, survey: Survey) -> Iterator[Line]:
    assert candidate.line is not None
    is_aside = survey.page_text.is_marginal(candidate.line.element)
    for line in lines:
        is_marginal = survey.page_text.is_marginal(line.element) and line.element.tag != "option"
        if survey.is_advert(line) or (is_marginal and not is_aside) or _is_in_another_aside(line, candidate):
            continue
        table = next(line.element.iterancestors("table"), None)
        in_another_table = table is not None and table not in candidate.element.iterancestors("table")
        if line.level or in_another_table or not box[0] <= line.start < box[1]:
            return
        others = (r for r in survey.records_at(line)[:1] if r not in candidate.records)
        if not _leads_away(line, survey) and not any(_is_a_list(record, survey) for record in others):
            yield line


def _is_in_another_aside(line: Line, candidate: Candidate) -> bool:
    aside = next(line.element.iterancestors("aside"), None)
    return aside is not None and aside not in (candidate.element, *candidate.element.iterancestors("aside"))


def _leads_away(line: Line, survey: Survey) -> bool:
    """Links come and go. The chosen option of a menu, and a linked "excl. VAT", speak of the value."""
    return survey.is_link(line) and line.element.tag != "option" and not has(line.text[:_LONGEST], "tax")


def line_over(candidate: Candidate, survey: Survey) -> str:
    """The nearest words before it, masked."""
    line = candidate.line
    for _ in range(_BEFORE):
        line = line and survey.neighbour(line, -1)
        if line and has_words(line.text) and not any(map(str.isdigit, line.text)):
            return note_of(line).text
    return ""


def _is_note(line: Line, candidate: Candidate, survey: Survey) -> bool:
    """A few words and a figure are another value, and such lines come and go."""
    text = masked_note(line.text[:_LONGEST]).replace(DATE, "")
    if len(line.text) > _LONGEST or not (has_words(text) or ("#" not in text and measures_in(text))):
        return False
    if candidate.number and (is_routine(text) or only_tells_of_the_sale(line, candidate, survey)):
        return False
    if key(line.text) == key(candidate.label) and has_true_label(candidate, survey):
        return False
    states_a_lot = any(term.startswith("per ") for term in measures_in(line.text))
    is_a_condition = states_a_lot or has(text, "tax") or ("#" in text and _is_only_a_basis(line.text))
    return "#" not in text or len(re.findall(r"[^\W\d]{2,}", text)) > 4 or is_a_condition


def is_routine(text: str) -> bool:
    """ "In stock", "Only # left", "Last updated", but not "No stock"."""
    said = set(plain_words(text)) - {"#"}
    is_denied = bool(said & {"no", "sin"}) and has(text, "availability")
    return bool(said) and said <= words("routine") and not is_denied and not measures_in(text)


def _is_only_a_basis(text: str) -> bool:
    """ "For 12 months" is said of the value, while "$4 for 2 cups" is another value."""
    return bool(bases_in(text)) and masked_note(text).count("#") == 1


def _row_notes(candidate: Candidate, record: Record, survey: Survey) -> list[Note]:
    texts = (
        (cell, survey.page_text.text_of(cell.span)) for cell in record.cells if cell is not candidate.cell
    )
    return [
        Note(masked_note(text), _ROW + cell.header)
        for cell, text in texts
        if has_words(text) and len(text) <= 60 and not any(map(str.isdigit, text))
    ]


def _picture_notes(candidate: Candidate, survey: Survey) -> list[Note]:
    """A flag or a logo may be all the name that a figure has."""
    if not candidate.number or candidate.column or has_true_label(candidate, survey):
        return []
    spans, home = survey.page_text.spans, home_of(candidate)
    boxes = takewhile(
        lambda box: spans[box][0] >= home[0] and spans[box][1] <= home[1],
        (candidate.element, *candidate.element.iterancestors()),
    )
    name = next(filter(None, map(picture_name, boxes)), "")
    return [Note(masked_note(name), "picture")] if has_words(name) and not any(map(str.isdigit, name)) else []


def changed_notes(then: Identity, now: Identity) -> tuple[list[Note], list[Note]]:
    """The notes that are gone, and those that are new."""
    gone = [note for note in then.notes if note_digest(note.text) not in now.seen]
    titles = {key(note.text) for note in then.notes if note.is_title}
    free, new = list(then.varying), []
    for note in now.notes:
        is_new = note_digest(note.text) not in then.seen
        # A heading that stood near the value and now stands over it says something new about it.
        if note.is_title and key(note.text) not in titles and note_digest(note.text) in then.seen:
            kept = {key(other.text) for other in now.notes if other.is_title}
            is_new = not titles <= kept
        slot = next((s for s in free if s.markup == note.markup and fits(note.text, s.text)), None)
        if is_new and slot:
            free.remove(slot)
        elif is_new:
            new.append(note)
    return gone, new


def change_of_notes(then: Identity, now: Identity) -> str:
    gone, new = changed_notes(then, now)
    if not gone and not new:
        return ""
    what = "the heading over it" if (new or gone)[0].is_title else "the text near it"
    if gone and new:
        return f"{what} was `{gone[0].text}` and is now `{new[0].text}`"
    return f"{what} now says `{new[0].text}`" if new else f"{what} no longer says `{gone[0].text}`"


def varying_notes(then: Identity, now: Identity) -> list[Note]:
    """Where one note gave way to another between two accepted readings. A heading is a name, and stays."""
    gone, new = changed_notes(then, now)
    found = list(then.varying)
    for note in new:
        if not note.is_title and (old := next((o for o in gone if o.markup == note.markup), None)):
            gone.remove(old)
            found.append(Note(generalised(old.text, note.text), note.markup))
    return found
