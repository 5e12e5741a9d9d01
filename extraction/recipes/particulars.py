"""What a page says of a figure from further off: labelled facts in its box, footnotes and warnings."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from extraction.candidates.candidate import Candidate
from extraction.markup.page_text import Line, has_words
from extraction.recipes.masking import DATE, fits, generalised, key, masked_note
from extraction.recipes.notes import box_round, is_routine
from extraction.recipes.survey import Survey
from extraction.recipes.wording import home_of

_FACT, _FOOTNOTE, _NOTICE = "about ", "footnote", "notice"
"""How their aspects' names begin."""
_LONGEST, _MOST, _UNDER_THE_HEADING = 70, 16, 6
_TERMS = ("dt", "th")
_CODE = re.compile(r"[A-Z]{1,4}-?\d[\dA-Z]{5,}")
_MARK = re.compile(r"[*†‡]+|(?<![a-z])[¹²³⁴-⁹]|\[\w\]")
_PLAIN_DIGITS = str.maketrans("¹²³⁴⁵⁶⁷⁸⁹", "123456789")


def particulars_of(candidate: Candidate, survey: Survey) -> dict[str, str]:
    if candidate.line is None:
        return {}
    notes = [*_footnotes(candidate, survey), *closing_remarks(candidate, survey)]
    return _facts(candidate, survey) | {_FOOTNOTE: " ".join(dict.fromkeys(notes)), _NOTICE: survey.notices}


def _facts(candidate: Candidate, survey: Survey) -> dict[str, str]:
    """`Condition: New`. A name that stands twice belongs to a list of other things."""
    page_text, home, heading = survey.page_text, home_of(candidate), survey.page_text.main_heading
    lines = page_text.lines[heading.index + 1 : heading.index + 1 + _UNDER_THE_HEADING] if heading else []
    own = candidate.line.index if candidate.line else 0
    lines += [line for line in page_text.lines_in(box_round(home, survey)) if abs(line.index - own) <= 30]
    others = (line for line in dict.fromkeys(lines) if not home[0] <= line.start < home[1])
    found = [fact for line in others if (fact := _fact(line, survey))]
    count = Counter(name for name, _ in found)
    told = ((_FACT + name, said) for name, said in found if said and count[name] == 1)
    return dict(islice(told, _MOST))


def _fact(line: Line, survey: Survey) -> tuple[str, str] | None:
    """Its name, and what it says: nothing, if that is a figure or a date, which are expected to change."""
    if line.level or len(line.text) > _LONGEST or survey.is_link(line) or survey.is_aside(line):
        return None
    if any(record.group.has_headers for record in survey.records_at(line)):
        return None
    name, colon, said = line.text.partition(": ")
    over = survey.page_text.lines[line.index - 1]
    if line.element.tag in _TERMS:
        return None
    if line.index and (over.element.tag in _TERMS or over.text.endswith(":")):
        name, said = over.text, line.text
    elif not colon and not line.text.endswith((".", "!")):
        words = line.text.split()
        name, said = " ".join(words[:2]), " ".join(words[2:])
    if not has_words(name) or any(map(str.isdigit, name)):
        return None
    text = masked_note(said)
    is_worded = has_words(text.replace(DATE, "")) and "#" not in text and not is_routine(line.text)
    return key(name), said if _CODE.fullmatch(said) else text if is_worded and not is_routine(text) else ""


def _footnotes(candidate: Candidate, survey: Survey) -> Iterator[str]:
    """The line that a mark on the value, or on one of its names, leads to."""
    assert candidate.line is not None
    page_text = survey.page_text
    named = f"{page_text.text_of(home_of(candidate))[:200]} {candidate.column} {candidate.row}"
    for mark in dict.fromkeys(_MARK.findall(named)):
        sign = re.escape(mark.strip("[]").translate(_PLAIN_DIGITS))
        lead = re.compile(rf"(?:{re.escape(mark)}|\({sign}\)|{sign}[.):])(?! ?[*†‡\d]) ?(.{{8,240}})")
        notes = (lead.match(line.text) for line in page_text.lines[candidate.line.index + 1 :])
        if note := next(filter(None, notes), None):
            yield masked_note(note[1])


def closing_remarks(candidate: Candidate, survey: Survey) -> Iterator[str]:
    """A last row that runs across the whole table."""
    table = next(candidate.element.iterancestors("table"), None) if candidate.column else None
    rows = [] if table is None else table.xpath("(tr | tbody/tr)[last()][not(*[2])] | tfoot/tr[not(*[2])]")
    for row in (row for row in rows if row in survey.page_text.spans):
        for line in survey.page_text.lines_in(survey.page_text.spans[row])[:3]:
            text = masked_note(line.text[:240]).replace(DATE, "")
            if has_words(text) and not (is_routine(text) or survey.is_link(line) or survey.is_advert(line)):
                yield text.strip()


def _kept(aspects: Mapping[str, str]) -> list[str]:
    return [name for name in aspects if name.startswith((_FACT, _FOOTNOTE))]


def change_of_particulars(then: Mapping[str, str], now: Mapping[str, str]) -> str:
    """A fact that only comes or goes says nothing."""
    known = then.get(_NOTICE, now.get(_NOTICE, "")).split("\n")
    if fresh := [
        notice for notice in now.get(_NOTICE, "").splitlines() if key(notice) not in map(key, known)
    ]:
        return f"the page now warns: `{fresh[0]}`"
    for name in _kept(then):
        if name in now and not fits(now[name], then[name]):
            what = "its footnote" if name == _FOOTNOTE else f"what follows `{name.removeprefix(_FACT)}`"
            old, new = (f"`{text}`" if text else "not given" for text in (then[name], now[name]))
            return f"{what} was {old} and is now {new}"
    return ""


def varying_particulars(then: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """Those that have changed between two accepted readings, with `*` for what changes."""
    both = (name for name in _kept(then) if then[name] and now.get(name))
    return {
        name: then[name] if fits(now[name], then[name]) else generalised(then[name], now[name])
        for name in both
    }


def without_lines(aspects: Mapping[str, str], lines: Sequence[Line]) -> dict[str, str]:
    """Without the facts that these lines state."""
    texts = [key(text) for line in lines for text in (line.text, masked_note(line.text))]
    stated = {n for n in _kept(aspects) if aspects[n] and any(key(aspects[n]) in text for text in texts)}
    return {name: text for name, text in aspects.items() if name not in stated}
