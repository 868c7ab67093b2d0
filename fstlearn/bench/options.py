"""Names with options, such as isl:k=2, and checks on the numbers that a benchmark is given."""

import json
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from numbers import Integral
from typing import Any, TypeVar

from fstlearn.base import limits
from fstlearn.base.errors import FstlearnError, suggest

Item = TypeVar("Item")

_TRUTH_VALUES = {"true": True, "yes": True, "false": False, "no": False}


def split_options(text: str) -> tuple[str, dict[str, Any]]:
    """Return the name and the options of "name:option=value,option=value"."""
    name, _, listed = text.partition(":")
    options: dict[str, Any] = {}
    for item in filter(None, listed.split(",")):
        option, equals, value = map(str.strip, item.partition("="))
        if not equals:
            raise FstlearnError(f"{item!r} in {text!r} has no value. Write it as {option}=VALUE.")
        options[option.replace("-", "_")] = _typed(value)
    return name, options


def _typed(value: str) -> object:
    """Return a number or a truth value as such, and any other text as it is."""
    if value.lower() in _TRUTH_VALUES:
        return _TRUTH_VALUES[value.lower()]
    with suppress(ValueError):
        if isinstance(typed := json.loads(value), int | float):
            return typed
    return value


def check_options(owner: str, options: Iterable[str], accepted: list[str]) -> None:
    """Refuse an option that is not among those accepted."""
    for option in options:
        if option not in accepted:
            raise unknown(f"option of {owner}", option, accepted)


def distinctly_named(items: Iterable[tuple[str, Item]]) -> dict[str, Item]:
    """Drop repeated items, and number those that share a name: lambda, lambda-2."""
    named: dict[str, Item] = {}
    for stem, item in items:
        name, number = stem, 1
        while named.setdefault(name, item) != item:
            number += 1
            name = f"{stem}-{number}"
    return named


def unknown(kind: str, name: object, known: Iterable[str]) -> FstlearnError:
    """Return the error for a name that is not one of those known."""
    names = list(known)
    advice = suggest(str(name), names) or f" Use one of {', '.join(names)}."
    return FstlearnError(f"Unknown {kind}: {name!r:.60}.{advice}")


def check_whole(name: str, value: object, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise FstlearnError(f"{name} must be a whole number, {least} or more, not {value!r:.40}.")


def check_truth(name: str, value: object) -> None:
    """Refuse text such as "off", which would count as true."""
    if value not in (True, False):
        raise FstlearnError(f"{name} must be true or false, not {value!r:.40}.")


def as_seeds(seeds: int | Iterable[int]) -> list[int]:
    """Return distinct seeds, given them or their number."""
    if not isinstance(seeds, Iterable):
        check_whole("The number of seeds", seeds)
        seeds = range(seeds)
    listed = list(islice(seeds, limits.SEEDS + 1))
    if not 1 <= len(listed) <= limits.SEEDS:
        raise FstlearnError(f"Give from 1 to {limits.SEEDS:,} seeds.")
    for seed in listed:
        check_whole("A seed", seed, 0)
    return list(dict.fromkeys(map(int, listed)))
