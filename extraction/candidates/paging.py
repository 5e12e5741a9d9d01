"""Whether a list is only one page of several."""

import re

from lxml.html import HtmlElement

from extraction.formats.document import FILE
from extraction.markup.page_text import PageText
from extraction.markup.paging import next_in_file, page_count, row_counts
from extraction.tables.records import RecordGroup
from extraction.text.page_words import entries
from extraction.text.strings import plain_words

_ABOVE, _BELOW, _PAGER = 200, 200, 80
"""Characters: how far from the list a count of its rows, or a link to more, may stand."""


def more_pages(group: RecordGroup, page_text: PageText) -> str | None:
    """The page's own words that show that the list goes on elsewhere, or None."""
    if page_text.root.get(FILE) and next_in_file(page_text.root):
        return "the file names a next page: raise max_pages"
    (start, end), text = group.span, page_text.text
    for near in (text[max(0, start - _ABOVE) : start], text[end : end + _BELOW]):
        if pages := page_count(near):
            return pages
        for words, shown, total in row_counts(near):
            # A count that is not this list's own, such as a range of years, says nothing about it.
            if 0 < shown <= total and abs(shown - len(group.records)) <= max(1, shown // 5):
                return words if total > max(shown, len(group.records)) else None
    following = page_text.elements_in((end + 1, end + _PAGER)) if end + 1 < len(text) else []
    for element in dict.fromkeys(following):
        control = (
            element if element.tag in ("a", "button") else next(element.iterancestors("a", "button"), None)
        )
        if control is not None and page_text.spans[control][0] >= end and _leads_on(control, page_text):
            return page_text.text_of(page_text.spans[control])
    return None


def _leads_on(control: HtmlElement, page_text: PageText) -> bool:
    for node in (control, control.getparent()):
        if node is not None and (
            node.get("disabled") is not None
            or node.get("aria-disabled") == "true"
            or "disabled" in node.get("class", "")
        ):
            return False
    text = page_text.text_of(page_text.spans[control])
    words = " ".join(plain_words(text))
    if words in entries("next_page") or (len(text) <= 12 and "next" in control.get("rel", "").split()):
        return True
    return text == "2" and bool(re.search(r"(?i)(?:pag\w*|\bp)[=/-]2\b", control.get("href", "")))
