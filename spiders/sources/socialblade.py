"""What is particular to SocialBlade: telling which platform a list is about."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from spiders.ranking import Document, Measure, Ranking, Sheet

_PLATFORM = re.compile(r"\b(youtube|tiktok|twitch|instagram|facebook|twitter)", re.IGNORECASE)


def ranking(platform: str, *measures: Measure) -> Ranking:
    def sheets(document: Document) -> Iterator[Sheet]:
        if document.text.lstrip().startswith("["):
            yield from _exported(document, platform)
        else:
            yield from (s for s in document.tables if _platform(document, s) in (platform.lower(), None))

    def describe(document: Document, sheet: Sheet) -> dict[str, str] | None:
        # With no other sign, "subscribers" is YouTube's word; "followers" could be anyone's.
        unknown = sheet.element is not None and not _platform(document, sheet)
        return None if unknown and platform != "YouTube" else {"platform": platform}

    subject = ("name", "username", "display name", "channel", "user", "creator", "nombre", "canal")
    return Ranking(subject=subject, measures=measures, sheets=sheets, describe=describe, locale="en")


def _platform(document: Document, sheet: Sheet) -> str | None:
    """By where the rows link to, since every page's menu names every platform; else by URL or title."""
    assert sheet.element is not None
    links = Counter(_named(link) for link in sheet.element.xpath(".//td//a/@href"))
    signs = [name for name, _ in links.most_common()] + [
        _named(t) for t in [document.url or "", *document.titles]
    ]
    return next(filter(None, signs), None)


def _named(text: str) -> str | None:
    match = _PLATFORM.search(text)
    return match[1].lower() if match else None


def _exported(document: Document, platform: str) -> Iterator[Sheet]:
    """The lists as a scraper's JSON export has them: {name, subscribers, platform} for each account."""
    try:
        accounts = [a for a in json.loads(document.text) if a["platform"].lower() == platform.lower()]
        rows = [[str(account["name"] or ""), str(account["subscribers"] or "")] for account in accounts]
    except (ValueError, KeyError, TypeError, AttributeError):
        return
    if rows:
        yield Sheet([("name",), ("subscribers" if platform == "YouTube" else "followers",)], rows)
