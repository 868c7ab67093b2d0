"""Numbers as they are typed in tables."""

import math
import re

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")
_NUMERAL = re.compile(r"[-+−]?[.,]?\d([\d.,]| (?=\d{3}))*([eE][-+]?\d+)? ?%?")


def is_numeral(text: str) -> bool:
    """Say whether a cell is meant as a number, even one that `parse_number` would refuse."""
    return _NUMERAL.fullmatch(text) is not None


def parse_number(text: str) -> float:
    """Return the value of a cell, or NaN. Blank is 0, and so is NA, which R writes for blank."""
    if text in ("", "NA"):
        return 0.0
    text = text.replace("−", "-")
    if not _NUMBER.fullmatch(text) or _MAYBE_THOUSANDS.fullmatch(text):
        return math.nan
    value = float(text.replace(",", "."))
    return value if math.isfinite(value) else math.nan


def why_not_a_number(text: str) -> str:
    """Say what is wrong with a cell that `parse_number` refuses, and what to write."""
    if _MAYBE_THOUSANDS.fullmatch(text):
        whole, decimal = text.replace(",", ""), text.replace(",", ".")
        return f"{text!r} could be {whole} or {decimal}. Write the one that you mean."
    return f"{text!r} is not a number. Write one in plain digits, as in 1200 or 0.5."
