"""Reading the numbers in a text as people write them."""

import re
from array import array
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice

_SCALES = {"thousand": 3, "million": 6, "billion": 9, "trillion": 12}
_SHORT_SCALES = {"k": 3, "K": 3, "m": 6, "M": 6, "B": 9, "bn": 9}
_CURRENCY = "$€£¥₹₩"
_NUMERAL = re.compile(
    rf"""
    (?=[.\d])
    (?P<digits> (?<![\w.)]) \.\d++
        | [1-9]\d{{0,2}} (?: (?:\ \d{{3}}){{2,6}} | \ 0\d\d ) (?!\d) (?:[.,]\d++)?
        | \d++ (?: [.,]\d++ | ['’\u00a0\u2009\u202f]\d{{3}}(?!\d) )*+ )
    (?: [eE] (?P<exponent>[-+]?\d{{1,3}}) \b
        | (?:\ (?P<part>\d{{1,2}}))? / (?P<divisor>[1-9]\d{{0,8}}) (?![\d/]|[.,]\d) )?
    (?: \ (?P<scale>(?i:{"|".join(_SCALES)})) \b
        | (?P<short>{"|".join(_SHORT_SCALES)}) \b
        | (?P<percent> \s?\\?[%％] | \ per\ ?cent\b ) )?
    """,
    re.VERBOSE,
)
_POINT_STYLE = re.compile(r"(?:[1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+|\d*)(?:\.\d+)?")
_COMMA_STYLE = re.compile(r"(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)(?:,\d+)?")
_GROUPING = re.compile("['’ \u00a0\u2009\u202f]")
_LATEX_FRACTION = re.compile(r"(?<!\d)\\[dt]?frac\{(\d+)\}\{(\d+)\}")
# What stands right before a numeral. A hyphen that hangs on a word or a number joins; it is no minus.
_MINUS = re.compile(rf"(?:(?<![A-Za-z\d%°)\]{_CURRENCY}–-])[-–]|(?<![\d)])−|(?<!\d)[{_CURRENCY}]-)\\?[{_CURRENCY}]?\Z")
_RANGE_START = re.compile(r"\d%? [-–]\W?\Z")
_IN_A_NAME = re.compile(r"(?:[A-Za-z]\^?|[A-Za-z]\^\{|[^\W_]_+)\Z")
_CURRENCY_CODE = re.compile(r"\b(?:USD|EUR|GBP|CHF|JPY|INR|CAD|AUD|CNY|Rs|kr)\Z|\dx\Z")
_BULLET = re.compile(r"^ *-(?:[^\W\d]|\W?\d[\d.,]* [^\W\d])", re.MULTILINE)
_TIME_OR_DATE = re.compile(r"(?:\d:\d++|\d([-/.])\d\d?\1\d++)\D*+\Z")


class Percentage(Decimal):
    """A number that was written with a per cent sign: 70 for 70%."""


def numbers_in(text: str, count: int = 1, *, from_end: bool = True, decimal_comma: bool = False) -> list[Decimal]:
    """The last or first numbers of a text, in the text's order. `decimal_comma` settles what 1,234 and 1.234 mean."""
    if "{" in text:
        text = _LATEX_FRACTION.sub(r"\1/\2", text.replace("{,}", ","))
    # Only their places are kept, as a match takes some 200 bytes and an answer may be one long table.
    starts, step = array("L", (numeral.start() for numeral in _NUMERAL.finditer(text))), -1 if from_end else 1
    numerals = filter(None, (_NUMERAL.match(text, start) for start in starts[::step]))
    values = (value for numeral in numerals for value in _values(numeral, decimal_comma)[::step])
    return list(islice(values, count))[::step]


def ends_in_time_or_date(text: str) -> bool:
    """Its last digits are then only a part of the value, as in 3:30 or 2027-01-31."""
    return bool(_TIME_OR_DATE.search(text))


def show(number: Decimal) -> str:
    text = f"{number:f}"
    text = text.rstrip("0").removesuffix(".") if "." in text else text
    return f"{text}%" if isinstance(number, Percentage) else text


def _values(numeral: re.Match[str], decimal_comma: bool) -> list[Decimal]:
    text, start = numeral.string, numeral.start()
    near = max(0, start - 5)
    if _IN_A_NAME.search(text, near, start) and not _CURRENCY_CODE.search(text, near, start):
        return []  # As in CO2 and m^2.
    values = list(_read(_GROUPING.sub("", numeral["digits"]), decimal_comma))
    if divisor := numeral["divisor"]:
        part = numeral["part"]
        values[-1] = values[-1] + Decimal(part) / Decimal(divisor) if part else values[-1] / Decimal(divisor)
    power = int(numeral["exponent"] or 0) + _SCALES.get((numeral["scale"] or "").lower(), 0)
    if numeral["short"] and start and text[start - 1] in _CURRENCY:  # Without one, 5m may be metres.
        power += _SHORT_SCALES[numeral["short"]]
    if power:
        values[-1] = values[-1].scaleb(power)
    minus = _MINUS.search(text, near, start)
    if minus and values[0] and not _RANGE_START.search(text, near, start) and not _is_bullet(text, minus.start()):
        values[0] = values[0].copy_negate()
    if numeral["percent"]:
        values[-1] = Percentage(values[-1])
    return values


def _read(digits: str, decimal_comma: bool) -> Iterator[Decimal]:
    is_point_style, is_comma_style = _POINT_STYLE.fullmatch(digits), _COMMA_STYLE.fullmatch(digits)
    if is_comma_style and (decimal_comma or not is_point_style):
        yield Decimal(digits.replace(".", "").replace(",", "."))
    elif is_point_style:
        yield Decimal(digits.replace(",", ""))
    else:  # A list such as 1,2,3, or a date such as 3.4.2020.
        for part in digits.split("," if "," in digits else "."):
            yield from _read(part, decimal_comma)


def _is_bullet(text: str, hyphen: int) -> bool:
    """Whether it starts one of several lines such as “-3 pears”."""
    starts_item = _BULLET.match(text, text.rfind("\n", 0, hyphen) + 1)
    return bool(starts_item and starts_item[0].lstrip() == text[hyphen : starts_item.end()]) and (
        len(list(islice(_BULLET.finditer(text), 2))) > 1
    )
