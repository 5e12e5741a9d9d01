"""Reading one number: its digits, and the sign, currency, cents and multiplier round them."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from decimal import Decimal

from extraction.numerals.words import CURRENCY, CURRENCY_NAME, POINT_CURRENCIES, read_multiplier
from extraction.text.locales import split_tag

MAX_DIGITS = 40
GAP = r"[ \xa0\u202f\u2009]"
_GROUP_MARKS = " \xa0\u202f\u2009\u2007'’ʼ´٬"
MINUS = "-−–‐‑﹣－"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWER = str.maketrans(_RAISED + "⁻−", "0123456789--")
_NOT_ZERO = r"(?![0٠۰०০๐０])\d"
TOKEN = re.compile(
    r"(?P<skip>\d{4}-\d\d-\d\d(?!\d)|\d\d?([/-])\d\d?\2(?:\d{4}|\d\d)(?![.,]?\d)|\d\d?:\d\d(?::\d\d)?(?![.,]?\d)"
    r"|#¡?[^\W\d]{2,8}/0!|Err:5\d\d)"  # A spreadsheet's errors, in any language.
    r"|(?P<millions>[1-9]\d{0,2}['’´]\d{3}[.,]\d{3}(?:[.,]\d+)?(?![.,]?\d))"
    rf"|{_NOT_ZERO}\d{{0,2}}(?P<mark>[{_GROUP_MARKS}])\d{{3}}(?:(?P=mark)\d{{3}}){{0,12}}(?:[.,٫]\d+)?(?![.,]?\d)"
    r"|\d+(?:[.,٫]\d+)*"
    r"|(?<![^\s($€£+−-])\.\d+(?![.,]?\d)"
)
_PREFIX = re.compile(
    rf"(?P<bound>[<>≤≥~≈]{GAP}?)?(?P<sign>(?<![\w%)])[{MINUS}+]|−{GAP}?)?"
    rf"(?:(?P<currency>{CURRENCY})(?(sign)\.?){GAP}?(?P<late_sign>(?<![^\W_])[{MINUS}+])?)?\Z"
)
_SUFFIX = re.compile(
    rf"{GAP}?(?:(?P<percent>[%％٪]|(?i:percent|per cent|por ciento|por cento|prozent)\b)"
    rf"|(?P<currency>{CURRENCY}(?!\d)|{CURRENCY_NAME}))"
)
_EXPONENT = re.compile(
    rf"[eE]([-+−]?\d\d?)(?!\w)|{GAP}?[×x·*]{GAP}?10(?:\^([-−]?\d\d?)(?!\d)|(⁻?[{_RAISED}]{{1,2}}))"
)
_CENTS = re.compile(
    rf"[.,]?(?P<currency>{GAP}?[€$£])?(?P<cents>[{_RAISED}]{{2}}|(?<=\d€)\d\d)(?![\d{_RAISED}])"
)
_NO_CENTS = re.compile(r"[.,][-–—]{1,2}(?!\w)")
_FRACTION = re.compile(rf"{GAP}?([¼½¾⅛⅜⅝⅞])")
_GROUPED = re.compile(r"\d{1,3}(?:_\d{3})+|\d{1,2}(?:_\d\d)+_\d{3}")  # Western, or Indian.
TWO_WAYS = re.compile(rf"{_NOT_ZERO}\d{{0,2}}([.,])\d{{3}}")
_ANY_TWO_WAYS = re.compile(rf"(?<![\d.,]){TWO_WAYS.pattern}(?![.,]?\d)")
_NAMES = {".": "point", ",": "comma"}


@dataclass(frozen=True)
class Convention:
    """How a page, a table or a column writes its numbers."""

    decimal: str | None = None
    """`.` or `,`, or None where nothing settles it."""
    language: str | None = None
    source: str = "nothing"
    """What settled it: `locale`, `numbers` or `language`; else `nothing`, or `conflict` if they disagree."""
    accounting: bool = False
    """Brackets round an amount mean that it is negative."""
    thousands_in_prices: str | None = None
    """The language's group separator, if no price gainsays it: shops write `$3.499` beside size `9.5`."""


@dataclass(frozen=True, slots=True)
class Number:
    """A number found in a text. `text[start:end]` spans its sign, currency and multiplier too."""

    value: Decimal
    text: str
    start: int
    end: int
    digits: str
    """The figure alone, as written: `105,60` in `105,60 Mill. £`."""
    power: int = 0
    """The multiplier's power of ten, already applied to `value`."""
    currency: str | None = None
    percent: bool = False
    """`6,2 %` has the value 6.2."""
    approximate: bool = False
    """Written as a bound or an estimate: `<0.1`, `~40`."""
    ambiguity: str | None = None
    """Why `value` is only the likelier reading, in words for the user."""
    alternative: Decimal | None = None

    @property
    def has_decimals(self) -> bool:
        return "." in str(self.value)

    @property
    def unscaled(self) -> Decimal:
        """The value without its multiplier, for a field that is asked for in millions."""
        return shift(self.value, -self.power)


def needs_convention(text: str) -> bool:
    """Whether it has a figure such as `9.776`, whose separator may mark decimals or thousands."""
    return _ANY_TWO_WAYS.search(text) is not None


def read_number(text: str, token: re.Match[str], taken: int, convention: Convention) -> Number | None:
    digits, (start, end) = token[0], token.span()
    prefix = _PREFIX.search(text, max(taken, start - 10), start)
    assert prefix is not None  # Every part of it is optional.
    currency = prefix["currency"]
    if len(digits) > 2 * MAX_DIGITS or (not prefix[0] and _continues_a_word(text, start, digits)):
        return None
    language = split_tag(convention.language)[0]
    figure = digits
    if token["millions"] and (language == "es" or len(re.findall("[.,]", digits)) == 2):
        figure = re.sub("['’´]", re.findall("[.,]", digits)[0], digits)  # Latin America's `1'250,000`.
    if (value := _read_digits(figure)) is None:
        return None
    whole = value.as_tuple().exponent == 0 or bool(TWO_WAYS.fullmatch(digits))
    grouped = False
    if whole and (cents := _CENTS.match(text, end)):
        currency = currency or (cents["currency"] or "").strip() or None
        if digits == "10" and not currency and not _SUFFIX.match(text, cents.end()):
            return None  # A power of ten, or 10 and some cents: nothing tells which.
        value = Decimal(f"{_only_digits(digits)}.{cents['cents'].translate(_LOWER)}")
        end, grouped = cents.end(), True
    elif whole and (dash := _NO_CENTS.match(text, end)):
        value, end, grouped = Decimal(_only_digits(digits)), dash.end(), True
    elif digits.isdigit() and (fraction := _FRACTION.match(text, end)):
        value, end = Decimal(digits + str(unicodedata.numeric(fraction[1]))[1:]), fraction.end()

    if "." in digits and convention.decimal == "." and re.match(r"B\b", text[end : end + 2]):
        language = "en"  # `21.18B` is written the English way, whatever the words round it.
    if exponent := _EXPONENT.match(text, end):
        places, power = int("".join(exponent.groups("")).translate(_LOWER)), 0
        end, doubt = exponent.end(), None
    else:
        power, end, doubt = read_multiplier(text, end, language, bool(currency))
        places = power
    suffix = _SUFFIX.match(text, end)
    if suffix and not (currency and suffix["currency"]):
        currency, end = currency or suffix["currency"], suffix.end()

    alternative = None
    if not grouped and TWO_WAYS.fullmatch(digits):
        value, alternative, open_question = _choose(digits, currency, convention)
        if language == "es" and currency == "€" and not prefix["currency"] and convention.decimal == ",":
            # Of the Spanish-speaking countries, only Spain writes the euro sign after the figure.
            value, alternative, open_question = _choose(digits, "€", replace(convention, language="es-ES"))
        doubt = open_question or doubt
    elif token["mark"] == " " and language == "en" and not currency and digits != text.strip():
        doubt = f"{digits!r} may be one number or several"
    elif token["millions"] and figure == digits and language not in ("de", "fr", "it"):
        doubt = f"the apostrophe in {digits!r} may mark thousands or millions; set a locale"
    sign = (prefix["sign"] or prefix["late_sign"] or "+")[0]
    if sign == "+" and text[end : end + 2] in ("-", "−") and prefix.start() == 0 and not digits.isdigit():
        sign, end = "-", end + 1  # A ledger's `1.234,56-`.
    negative = sign != "+"
    return Number(
        value=shift(value, places, negative),
        text=text[prefix.start() : end],
        start=prefix.start(),
        end=end,
        digits=digits,
        power=power,
        currency=currency,
        percent=bool(suffix and suffix["percent"]),
        approximate=bool(prefix["bound"]),
        ambiguity=doubt,
        alternative=None if alternative is None else shift(alternative, places, negative),
    )


def _continues_a_word(text: str, start: int, digits: str) -> bool:
    if not digits.isdigit() and re.search(r"(?<!\w)[QRL]\Z", text[max(0, start - 2) : start]):
        return False  # Quetzales, rand and lempiras.
    before = text[start - 1 : start]
    # Scripts from U+0E00 on (Thai, Chinese, Japanese) leave no space before a number.
    return before == "_" or (before.isalpha() and before < "\u0e00" and before not in "ºª")


def _only_digits(digits: str) -> str:
    return re.sub(r"\D", "", digits)


def _read_digits(digits: str) -> Decimal | None:
    """The figure's value, taking a lone separator as decimal. None if it is no number (`30.06.2018`)."""
    if len(_only_digits(digits)) > MAX_DIGITS:
        return None
    digits = re.sub(f"[{_GROUP_MARKS}]", "", digits).replace("٫", ".")
    marks = re.findall("[.,]", digits)
    if len(marks) <= 1:
        return Decimal(digits.replace(",", "."))
    whole, fraction = (digits, "") if marks[0] == marks[-1] else digits.rsplit(marks[-1], 1)
    if whole.startswith("0") or not _GROUPED.fullmatch(whole.replace(marks[0], "_")):
        return None
    return Decimal(f"{_only_digits(whole)}.{fraction}")


def _choose(
    digits: str, currency: str | None, convention: Convention
) -> tuple[Decimal, Decimal | None, str | None]:
    """Read `9.776`: the value, and where that is a guess, the other reading and the reason."""
    mark = digits[-4]
    thousands, fraction = Decimal(_only_digits(digits)), Decimal(digits.replace(",", "."))
    value, other = (fraction, thousands) if mark == convention.decimal else (thousands, fraction)
    language, region = split_tag(convention.language)
    is_price = currency and currency not in POINT_CURRENCIES
    if is_price and mark == convention.thousands_in_prices:
        return thousands, None, None
    if convention.decimal is None and convention.source == "conflict":
        why = "the page's other numbers and its language do not agree on the decimal separator"
    elif convention.decimal is None:
        why = "no other number and no language shows the decimal separator"
    elif convention.source != "language":
        return value, None, None
    elif language == "es" and convention.decimal == "," and currency in POINT_CURRENCIES:
        why = "the currency's country writes a decimal point, and the page's language a comma"
    elif language == "es" and not region and mark == ",":
        why = "Spanish has a decimal comma in some countries and a decimal point in others"
    elif value is fraction and currency and digits.endswith("00"):
        why = f"the page's language has a decimal {_NAMES[mark]}, but prices seldom have three decimals"
    else:
        return value, None, None
    return value, other, f"{digits!r} may be {value} or {other}: {why}; set a locale"


def shift(value: Decimal, power: int, negate: bool = False) -> Decimal:
    """Move the decimal point. Arithmetic would round to the context's 28 digits."""
    sign, digits, exponent = value.as_tuple()
    moved = Decimal((int(bool(sign) != negate and any(digits)), digits, int(exponent) + power))
    return Decimal(format(moved, "f"))
