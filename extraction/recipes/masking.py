"""Text with what is expected to change taken out, so that two visits can be compared."""

import hashlib
import re
from functools import lru_cache

from extraction.text.calendar import month_number, weekday_number
from extraction.text.dates import find_dates
from extraction.text.recipe_words import has, words
from extraction.text.strings import fold, plain_words

DATE = "<date>"
YEAR = re.compile(r"(?<![\w.,])(?:19\d|20[0-4])\d(?![.,]?\w)")
_TIME = re.compile(
    r"(?i)(?:(?<![\d:])\d\d?[:h]\d\d(?::\d\d)?(?: ?[ap]\.? ?m\b\.?)?|\b\d\d? ?[ap]m\b)"
    r"(?-i: \(?(?:[A-Z]{1,3}T|UTC)\b\)?)?"  # The zone's name changes twice a year.
)
_DAY_AND_MONTH = re.compile(r"(?<![\w.,])\d\d?(?:st|nd|rd|th|\.)?[ -](?:de )?([^\W\d_]{3,12})\.?")
_MONTH_AND_DAY = re.compile(
    r"\b([^\W\d_]{3,12})\.?[ /-](?:del? )?(?:\d\d?(?:st|nd|rd|th)?\b(?![.,]\d)|<date>)"
)
_DATES = re.compile(r"<date>(?:\W{0,3}(?:(?:de|del|at|a las?) )?<date>)+")
_ON_A_DAY = re.compile(r"\b[^\W\d_]{1,2} <date>")
_AMOUNT = re.compile(r"(?<![\w.,])\d+(?:[.,'’\xa0\u202f]\d+)+|(?<=[$€£¥])\d+|\b\d+(?= ?[%$€£])|(?<=^\()\d+")
_FIGURE = re.compile(r"\d+(?:(?:[.,'’\xa0\u202f]| (?=\d{3}\b))\d+)*(?:(?:st|nd|rd|th)\b)?")
_SPAN_OF_TIME = re.compile(r"# ?([^\W\d_]+)")
_FOOTNOTE = re.compile(r"\[\w{1,2}\]|[⁰¹⁴-⁹]+|(?<![a-z])[²³]+")
_WORD = re.compile(r"[^\W\d_]+")
_TOKEN = re.compile(
    r"<date>|[^\W\d_]+|\d+|[$¢-¥֏؋৳฿៛₠-₿%‰#/°<>≤≥~≈±\[*]|(?<=[\w#])\+(?![\w#])|(?<=\b[a-z])-(?!\w)|(?<=\bab)-"
)


@lru_cache(maxsize=8192)
def undated(text: str) -> str:
    """A name without its dates and times. Its other figures, as in "Petrol 95", are a part of it."""
    if not any(map(str.isdigit, text)):
        return text
    for day in reversed(find_dates(text)):
        text = f"{text[: day.start]}{DATE}{text[day.end :]}"
    text = YEAR.sub(DATE, _TIME.sub(DATE, text))
    for pattern in (_DAY_AND_MONTH, _MONTH_AND_DAY):
        text = pattern.sub(lambda match: DATE if month_number(match[1]) else match[0], text)
    return _DATES.sub(DATE, text)


def without_amounts(text: str) -> str:
    """A title without its dates, prices and decimals. A model's number stays."""
    masked = _AMOUNT.sub(lambda m: m[0] if _is_a_size(m) else "#", _unclocked(undated(text)))
    return " ".join(masked.split())


def _is_a_size(amount: re.Match[str]) -> bool:
    return bool(
        re.match(r"(?i) ?(?:[mc]?l|k?g|[mc]?m|oz|lb|lit|[gt]b|in\b|\")", amount.string[amount.end() :])
    )


@lru_cache(maxsize=8192)
def masked(text: str) -> str:
    """Text without any date or figure."""
    text = _FIGURE.sub("#", _unclocked(undated(_FOOTNOTE.sub("", text))))
    return " ".join(text.replace("*", "").split())


@lru_cache(maxsize=8192)
def masked_note(text: str) -> str:
    """`masked`, and "5 minutes ago" is as "2 hours ago", and "for May" as "for June"."""

    def is_time(word: str) -> bool:
        return not words("time_unit").isdisjoint([fold(word), fold(word).removesuffix("s")])

    text = _SPAN_OF_TIME.sub(lambda match: "#" if is_time(match[1]) else match[0], masked(text))
    # "Today" over a price is a name that "Yesterday" must not pass for. The day of a delivery is none.
    return _ON_A_DAY.sub(DATE, timeless(text)) if has(text, "delivery") else timeless(text, clock=False)


def timeless(text: str, *, clock: bool = True) -> str:
    """Text without the names of months and weekdays; with `clock`, nor "today" and the like."""

    def is_a_day(word: str) -> bool:
        # The short names of twenty languages are too often other words.
        is_named = (len(word) > 3 or word == "May") and (
            month_number(word) or weekday_number(word) is not None
        )
        return bool(is_named) or (clock and fold(word) in words("clock"))

    return _DATES.sub(DATE, _WORD.sub(lambda word: DATE if is_a_day(word[0]) else word[0], text))


def _unclocked(text: str) -> str:
    def is_clock(word: str) -> bool:
        # Alone, "Yesterday" is a name that "Today" must not pass for.
        return DATE in text and (weekday_number(word) is not None or fold(word) in words("clock"))

    return _DATES.sub(DATE, _WORD.sub(lambda word: DATE if is_clock(word[0]) else word[0], text))


@lru_cache(maxsize=8192)
def key(text: str) -> str:
    """Equal for texts that differ only in case, accents, punctuation or an English plural."""
    tokens = _TOKEN.findall(fold(text.replace("GBp", "GBX")))
    return " ".join(token.removesuffix("s") if len(token) > 3 else token for token in tokens if token != "*")


def without_multipliers(text: str) -> str:
    """Of masked text: `$#bn` and `$# million` are both `$#`."""
    text = _WORD.sub(lambda word: "" if fold(word[0]) in words("scale") else word[0], text)
    return re.sub(r"(?<=#)[KkMBT]\b|(?<=[$€£]#)[mb]\b", "", text)


def signature(text: str) -> str:
    """A name's words and whole figures."""
    return " ".join(plain_words(text))


@lru_cache(maxsize=8192)
def name_of(text: str) -> str:
    return signature(undated(text).replace(DATE, " "))


def digest(text: str, length: int = 8) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:length]


def stems(text: str) -> set[str]:
    """Enough of each word to meet its inflections and many of its translations."""
    return {word[:4] for word in plain_words(text) if len(word) > 2 and not word.isdigit()}


def telling_stems(text: str) -> set[str]:
    return stems(" ".join(word for word in plain_words(text) if word not in words("filler")))


def generalised(one: str, other: str) -> str:
    """The words that two texts begin and end with, and `*` for what lies between."""
    ours, theirs = one.split(), other.split()
    start = end = 0
    while start < min(len(ours), len(theirs)) and ours[start] == theirs[start]:
        start += 1
    while end < min(len(ours), len(theirs)) - start and ours[-1 - end] == theirs[-1 - end]:
        end += 1
    return " ".join([*ours[:start], "*", *ours[len(ours) - end :]])


def fits(text: str, pattern: str) -> bool:
    before, star, after = pattern.partition("*")
    if not star:
        return key(text) == key(pattern)
    tokens, first, last = (key(part).split() for part in (text, before, after))
    return tokens[: len(first)] == first and tokens[len(tokens) - len(last) :] == last
