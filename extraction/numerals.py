"""Numbers in text, as exact decimals.

Most spellings explain themselves (`1.234,56`, `0,125`, `1 234`). One separator before three digits
(`9.776`) does not: it is read by a `Convention`, and without one the number carries its `ambiguity`.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal

from extraction.languages import check_locale, cldr, split_tag
from extraction.magnitudes import CURRENCY, CURRENCY_NAME, POINT_CURRENCIES, read_multiplier

MAX_DIGITS = 40

_GAP = r"[ \xa0\u202f\u2009]"
_GROUP_MARKS = " \xa0\u202f\u2009\u2007'’ʼ٬"
_MINUS = "-−–‐‑﹣－"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWER = str.maketrans(_RAISED + "⁻−", "0123456789--")
_TOKEN = re.compile(
    r"(?P<skip>\d{4}-\d\d-\d\d(?!\d)|\d\d?([/-])\d\d?\2(?:\d{4}|\d\d)(?![.,]?\d)|\d\d?:\d\d(?::\d\d)?(?![.,]?\d))"
    rf"|[1-9]\d{{0,2}}(?P<mark>[{_GROUP_MARKS}])\d{{3}}(?:(?P=mark)\d{{3}}){{0,12}}(?:[.,٫]\d+)?(?![.,]?\d)"
    r"|\d+(?:[.,٫]\d+)*"
    r"|(?<![^\s($€£+−-])\.\d+(?![.,]?\d)"
)
_PREFIX = re.compile(
    rf"(?P<bound>[<>≤≥~≈]{_GAP}?)?(?P<sign>(?<![\w%)])[{_MINUS}+]|−{_GAP}?)?"
    rf"(?:(?P<currency>{CURRENCY}){_GAP}?(?P<late_sign>(?<![^\W_])[{_MINUS}+])?)?\Z"
)
_SUFFIX = re.compile(
    rf"{_GAP}?(?:(?P<percent>[%％٪]|(?i:percent|per cent|por ciento|por cento|prozent)\b)"
    rf"|(?P<currency>{CURRENCY}(?!\d)|{CURRENCY_NAME}))"
)
_EXPONENT = re.compile(
    rf"[eE]([-+−]?\d\d?)(?!\w)|{_GAP}?[×x·*]{_GAP}?10(?:\^([-−]?\d\d?)(?!\d)|(⁻?[{_RAISED}]{{1,2}}))"
)
_CENTS = re.compile(
    rf"[.,]?(?P<currency>{_GAP}?[€$£])?(?P<cents>[{_RAISED}]{{2}}|(?<=\d€)\d\d)(?![\d{_RAISED}])"
)
_NO_CENTS = re.compile(r"[.,][-–—]{1,2}(?!\w)")
_FRACTION = re.compile(rf"{_GAP}?([¼½¾⅛⅜⅝⅞])")
_GROUPED = re.compile(r"\d{1,3}(?:_\d{3})+|\d{1,2}(?:_\d\d)+_\d{3}")  # Western, or Indian.
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_BRACKETED = re.compile(rf"\s*(?P<currency>{CURRENCY})?{_GAP}?\((?P<inside>[^()]{{1,60}})\)\s*")
_AMOUNT = re.compile(r"[($€£ ]{0,4}\d[\d., \xa0]{0,30}[)%€ ]{0,4}")
_OTHER = {".": ",", ",": "."}
_NAMES = {".": "point", ",": "comma"}


class NumberError(ValueError):
    """The text is not one number."""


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
    def unscaled(self) -> Decimal:
        """The value without its multiplier, for a field that is asked for in millions."""
        return _shift(self.value, -self.power)


def find_numbers(text: str, convention: Convention | None = None) -> list[Number]:
    """Every number in the text, in order. Dates in digits, times and codes such as `M185` are left out."""
    convention = convention or Convention()
    if (bracketed := _BRACKETED.fullmatch(text)) and (negative := _read_bracketed(bracketed, convention)):
        return [negative]
    numbers: list[Number] = []
    taken = 0
    for token in _TOKEN.finditer(text):
        if token["skip"] or token.start() < taken:
            continue
        if number := _read(text, token, taken, convention):
            numbers.append(number)
            taken = number.end
    return numbers


def parse_number(text: str, convention: Convention | None = None) -> Number:
    """The one number in a cell or a typed value. Check its `ambiguity` before trusting it."""
    numbers = find_numbers(text, convention)
    if len(numbers) != 1:
        raise NumberError(f"{text[:80]!r} holds {len(numbers) or 'no'} numbers, where one was expected.")
    return numbers[0]


def infer_convention(
    texts: str | Iterable[str] = (),
    *,
    language: str | None = None,
    locale: str | None = None,
    within: Convention | None = None,
) -> Convention:
    """Settle the decimal separator: by the user's `locale`, else by the texts' numbers, else by `language`.

    For one table or column, pass the page's convention as `within`: it holds unless these texts know better.
    """
    if within and within.source == "locale":
        locale = within.language
    language = locale or language or (within.language if within else None)
    cells = [texts] if isinstance(texts, str) else list(texts)
    votes, in_prices = _survey({line for text in cells for line in text.splitlines()})
    accounting = _is_ledger(cells)
    if locale:
        check_locale(locale)
        return Convention(_decimal_of(locale), locale, "locale", accounting)
    source = "numbers" if max(votes.values()) >= 1 else "language"
    if within and source == "language":
        return replace(within, accounting=accounting)
    if usual := _decimal_of(language):
        votes[usual] += 0.3 if within else 1
    loser, winner = sorted(votes, key=votes.__getitem__)
    group = _OTHER.get(usual or "")
    if group in in_prices or (within and not within.thousands_in_prices):
        group = None
    if votes[winner] < 1:
        return Convention(None, language, "nothing", accounting)
    if votes[winner] < 3 * votes[loser]:
        return Convention(None, language, "conflict", accounting, group)
    return Convention(winner, language, source, accounting, group)


def _survey(lines: set[str]) -> tuple[dict[str, float], set[str]]:
    """Votes for each decimal separator, each spelling once; and the separators seen in likely amounts."""
    weights: dict[tuple[str, str], float] = {}
    in_prices: set[str] = set()
    for line in lines:
        for number in find_numbers(line) if "." in line or "," in line else ():
            if vote := _vote(number, alone=number.text == line.strip()):
                separator, weight = vote
                weights[separator, number.digits] = max(weight, weights.get((separator, number.digits), 0))
                if weight > 1 and (number.currency or not re.fullmatch(r"\d+[.,]\d", number.digits)):
                    in_prices.add(separator)
    votes = {".": 0.0, ",": 0.0}
    for (separator, _), weight in weights.items():
        votes[separator] += weight
    return votes, in_prices


def _is_ledger(cells: list[str]) -> bool:
    """Whether these are cells of amounts, a few of them in brackets and none with a minus sign."""
    amounts = [cell for cell in cells if _AMOUNT.fullmatch(cell)]
    bracketed = sum("(" in cell for cell in amounts)
    is_signed = any(re.match(rf"\W*[{_MINUS}]\W?\d", cell[:8]) for cell in cells)
    return 2 <= bracketed <= len(amounts) / 2 and len(amounts) >= 0.6 * len(cells) and not is_signed


def _vote(number: Number, alone: bool) -> tuple[str, float] | None:
    marks = re.findall("[.,]", number.digits)
    if not marks or _TWO_WAYS.fullmatch(number.digits):
        return None
    if len(marks) > 1:
        only_groups = marks[0] == marks[-1]
        return (_OTHER[marks[0]] if only_groups else marks[-1]), 4
    if number.currency or number.percent or number.power:
        return marks[0], 3
    if len(number.digits.rpartition(marks[0])[2]) > 2:
        return marks[0], 3
    if alone:
        return marks[0], 1.5
    # In running text `5.4` and `10.30` are as often a model, a section or a time, in any language.
    return marks[0], 1 if marks[0] == "," else 0.1


def _decimal_of(tag: str | None) -> str | None:
    known = cldr(tag)
    return str(known.number_symbols["latn"]["decimal"]) if known else None


def _read(text: str, token: re.Match[str], taken: int, convention: Convention) -> Number | None:
    digits, (start, end) = token[0], token.span()
    prefix = _PREFIX.search(text, max(taken, start - 10), start)
    assert prefix is not None  # Every part of it is optional.
    currency = prefix["currency"]
    if len(digits) > 2 * MAX_DIGITS or (not prefix[0] and _continues_a_word(text, start)):
        return None
    if (value := _read_digits(digits)) is None:
        return None
    whole = value.as_tuple().exponent == 0 or bool(_TWO_WAYS.fullmatch(digits))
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

    language = split_tag(convention.language)[0]
    if "." in digits and convention.decimal == "." and re.match(r"B\b", text[end : end + 2]):
        language = "en"  # `21.18B` is written the English way, whatever the words round it.
    if exponent := _EXPONENT.match(text, end):
        shift, power = int("".join(exponent.groups("")).translate(_LOWER)), 0
        end, doubt = exponent.end(), None
    else:
        power, end, doubt = read_multiplier(text, end, language, bool(currency))
        shift = power
    suffix = _SUFFIX.match(text, end)
    if suffix and not (currency and suffix["currency"]):
        currency, end = currency or suffix["currency"], suffix.end()

    alternative = None
    if not grouped and _TWO_WAYS.fullmatch(digits):
        value, alternative, open_question = _choose(digits, currency, convention)
        doubt = open_question or doubt
    elif token["mark"] == " " and language == "en" and not currency and digits != text.strip():
        doubt = f"{digits!r} may be one number or several"
    sign = (prefix["sign"] or prefix["late_sign"] or "+")[0]
    if sign == "+" and text[end : end + 2] in ("-", "−") and prefix.start() == 0 and not digits.isdigit():
        sign, end = "-", end + 1  # A ledger's `1.234,56-`.
    negative = sign != "+"
    return Number(
        value=_shift(value, shift, negative),
        text=text[prefix.start() : end],
        start=prefix.start(),
        end=end,
        digits=digits,
        power=power,
        currency=currency,
        percent=bool(suffix and suffix["percent"]),
        approximate=bool(prefix["bound"]),
        ambiguity=doubt,
        alternative=None if alternative is None else _shift(alternative, shift, negative),
    )


def _continues_a_word(text: str, start: int) -> bool:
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


def _read_bracketed(match: re.Match[str], convention: Convention) -> Number | None:
    """A whole text such as `(1,234.50)`, which in accounts is negative."""
    inside = match["inside"].strip()
    numbers = find_numbers(inside, convention)
    if len(numbers) != 1 or (number := numbers[0]).text != inside or inside[0] in _MINUS + "+":
        return None
    certain = convention.accounting or bool(match["currency"])
    if not certain and number.digits.isdigit() and not number.currency:
        return None  # A year or a count.
    text = match[0].strip()
    start = match[0].index(text)
    number = replace(number, text=text, start=start, end=start + len(text))
    doubt = None if certain else f"the brackets in {text!r} may mean a negative amount or an aside"
    other = number.alternative.copy_negate() if number.alternative else None
    return replace(
        number,
        value=number.value.copy_negate(),
        currency=match["currency"] or number.currency,
        ambiguity=number.ambiguity or doubt,
        alternative=other or (number.value if doubt else None),
    )


def _shift(value: Decimal, power: int, negate: bool = False) -> Decimal:
    """Move the decimal point. Arithmetic would round to the context's 28 digits."""
    sign, digits, exponent = value.as_tuple()
    moved = Decimal((int(bool(sign) != negate and any(digits)), digits, int(exponent) + power))
    return Decimal(format(moved, "f"))
