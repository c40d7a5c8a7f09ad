"""Writes a cell's value as its number format shows it. Dates always come year first."""

import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

_TOKEN = re.compile(
    r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(general|[#0?,.]+|.)', re.I
)
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_", re.IGNORECASE)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def unescape(text: str) -> str:
    """XLSX writes control characters as `_x000D_`."""
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), text) if "_x" in text else text


def cell_text(value: object, number_format: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, datetime):
        return _date(value, re.sub(r'"[^"]*"|\[[^\]]*\]', "", number_format.lower()))
    if isinstance(value, time):
        return value.isoformat("seconds" if value.second else "minutes")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}".removesuffix(":00")
    return str(value)


def _date(moment: datetime, codes: str) -> str:
    day = moment.date().isoformat()
    if "h" in codes:
        clock = cell_text(moment.time(), "")
        return f"{day} {clock}" if "d" in codes or "y" in codes else clock
    if "d" in codes and "m" in codes and "y" not in codes:
        return day[5:]
    return day[:7] if "y" in codes and "d" not in codes else day


def _number(value: float, number_format: str) -> str:
    # Excel keeps 15 digits, which hides the binary error in 0.1 + 0.2.
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    sections = number_format.split(";")
    has_own_sign = value < 0 and len(sections) > 1
    tokens = _tokens(sections[has_own_sign])
    digits = [
        text
        for text, is_code in tokens
        if is_code and text.strip(",.#0?") == "" and text.strip(",.")
    ]
    codes = {text.lower() for text, is_code in tokens if is_code}
    if codes & {"e", "/"} or "[<" in number_format or "[>" in number_format:
        return f"{number:f}"
    if "general" in codes:
        shown = [f"{abs(number):f}"]
    elif len(digits) == 1:
        shown = [_digits(abs(number) * (100 if "%" in codes else 1), digits[0])]
    elif digits and not "".join(digits).strip("0#"):
        shown = _groups(f"{abs(number):.0f}", digits)
    else:
        return f"{number:f}"
    text = "".join(
        shown.pop(0) if is_code and (text in digits or text.lower() == "general") else text
        for text, is_code in tokens
    ).strip()
    # A format may show that a number is negative by its colour alone.
    return f"-{text}" if value < 0 and not (has_own_sign and re.search(r"[-(]", text)) else text


@lru_cache(maxsize=256)
def _tokens(section: str) -> list[tuple[str, bool]]:
    """Each with whether it is a code, as opposed to quoted text."""
    return [("".join(parts), bool(parts[-1])) for parts in _TOKEN.findall(section)]


def _digits(number: Decimal, pattern: str) -> str:
    digits = pattern.rstrip(",")
    number /= 1000 ** (len(pattern) - len(digits))  # Each comma at the end stands for thousands.
    whole, _, fraction = digits.partition(".")
    rounded = _ROUNDING.quantize(number, Decimal(10) ** -len(fraction))
    before, _, after = format(rounded, ",f" if "," in whole else "f").partition(".")
    after = after.rstrip("0").ljust(fraction.count("0"), "0")
    return before.zfill(whole.count("0")) + (f".{after}" if after else "")


def _groups(number: str, patterns: list[str]) -> list[str]:
    """For formats such as 000-0000-0000."""
    number = number.zfill("".join(patterns).count("0"))
    groups: list[str] = []
    for pattern in reversed(patterns[1:]):
        groups.insert(0, number[-len(pattern) :])
        number = number[: -len(pattern)]
    return [number, *groups]
