"""Text that is no candidate, but that a person can point to: a part of a line, or a few lines together."""

import re
from collections.abc import Iterator
from dataclasses import replace

from extraction.candidates.candidate import Candidate, Form
from extraction.recipes.survey import Survey
from extraction.schema import Kind
from extraction.text import Span

_TOKEN = re.compile(r"\d+|[^\W\d]+|\S")
_LONGEST = 600
_GUESSES = (Form.CAPITALISED, Form.NUMBERED, Form.CLAUSE)
LINES = "\n"
"""As both ends of a cut: all of an element that has several lines."""


def text_at(span: Span, survey: Survey) -> Candidate:
    page_text = survey.page_text
    line, text = page_text.line_at(span[0]), page_text.text_of(span)
    bare = Candidate(Kind.TEXT, text, text, page_text.holder(*span), line, *span)
    whole = survey.line_texts.get(line)
    if whole is None:
        return replace(bare, records=survey.records_at(line))
    setting = {name: getattr(whole, name) for name in ("row", "column", "section", "records", "cell")}
    return replace(bare, **setting)


def find_text(typed: str, survey: Survey) -> Iterator[Candidate]:
    """Each place where the page has these very words."""
    pattern = r"\s*".join(map(re.escape, _TOKEN.findall(typed)))
    edges = r"(?<![0-9A-Za-zÀ-ɏ])", r"(?![0-9A-Za-zÀ-ɏ])"
    for match in re.finditer(f"{edges[0]}{pattern}{edges[1]}", survey.page_text.text, re.IGNORECASE):
        if cut_of(candidate := text_at(match.span(), survey), survey):
            yield candidate


def firmly_cut(candidate: Candidate, survey: Survey) -> Candidate:
    """A run of capitals was all of "Odd Hours", and is only a part of "No Law in the Land"."""
    is_a_guess = candidate.kind is Kind.TEXT and candidate.form in _GUESSES and candidate.line is not None
    if not is_a_guess or candidate.value != candidate.quote or not cut_of(candidate, survey):
        return candidate
    return text_at((candidate.start, candidate.end), survey)


def cut_of(candidate: Candidate, survey: Survey) -> list[str]:
    """The fewest words on each side that cut this text out of its line. Empty if none do."""
    line = candidate.line
    assert line is not None
    if candidate.end > line.end:
        is_whole = survey.page_text.spans[candidate.element] == (candidate.start, candidate.end)
        return [LINES, LINES] if is_whole and len(candidate.quote) <= _LONGEST else []
    span = (candidate.start - line.start, candidate.end - line.start)
    before, after = _TOKEN.findall(line.text[: span[0]]), _TOKEN.findall(line.text[span[1] :])
    for left, right in sorted(((a, b) for a in range(1, 6) for b in range(1, 6)), key=sum):
        cut = [re.sub(r"\d+", "0", " ".join(tokens)) for tokens in (before[-left:], after[:right])]
        if (match := _pattern(cut).search(line.text)) and match.span(1) == span:
            return cut
    return []


def _pattern(cut: list[str]) -> re.Pattern[str]:
    def side(words: str) -> str:
        tokens = (r"\d+" if token == "0" else re.escape(token) for token in words.split())
        return r"\s*".join(
            rf"\b{token}\b" if token.isalpha() and token.isascii() else token for token in tokens
        )

    return re.compile(rf"{side(cut[0]) or '^'}\s*(\S.{{0,{_LONGEST}}}?)\s*{side(cut[1]) or '$'}")


def cut_out(cut: list[str], survey: Survey) -> list[Candidate]:
    """Every text on the page that lies between these words."""
    page_text = survey.page_text
    if cut[0] == LINES:
        spans = (span for span in dict.fromkeys(page_text.spans.values()) if span[1] - span[0] <= _LONGEST)
        return [text_at(span, survey) for span in sorted(spans) if "\n" in page_text.text[span[0] : span[1]]]
    pattern = _pattern(cut)
    found = ((line, pattern.search(line.text)) for line in page_text.lines if len(line.text) <= 5000)
    return [text_at((line.start + m.start(1), line.start + m.end(1)), survey) for line, m in found if m]
