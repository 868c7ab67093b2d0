"""Checks on the values that users give for options."""

from numbers import Integral

from fstlearn.base.errors import FstlearnError


def whole_number(option: str, value: int) -> int:
    """Return the value of an option that must be 0, 1, 2 and so on."""
    if not isinstance(value, Integral) or value < 0:
        raise FstlearnError(f"{option} is {value!r}. Give a whole number that is 0 or more.")
    return int(value)
