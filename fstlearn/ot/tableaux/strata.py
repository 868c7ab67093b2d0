"""Rankings and weights as users write them, checked against a list of constraints."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise, product
from typing import Any, TypeGuard

from fstlearn.base.errors import FstlearnError, suggest

Strata = tuple[tuple[str, ...], ...]
RankingLike = str | Iterable[str | Iterable[str]]
WeightsLike = str | Mapping[str, float]
GrammarLike = RankingLike | WeightsLike

_SEPARATOR = r">>|≫|»|[,{}\s]"
_ENDS_IN_WEIGHT = re.compile(r"=\s*[-+.\d][-+.\deE]*\s*$")


def as_strata(ranking: RankingLike, constraints: Sequence[str]) -> Strata:
    """Return the strata of "A, B >> C", ["A", "B", "C"] or [["A", "B"], "C"], highest first.

    Every constraint must be named exactly once.
    """
    levels = _split_ranking(ranking, constraints) if isinstance(ranking, str) else ranking
    if not isinstance(levels, Iterable) or isinstance(levels, Set):
        raise FstlearnError(f"{ranking!r} is not a ranking. List the constraints, highest first.")
    groups = (level if is_list(level) else (level,) for level in levels)
    named = (tuple(constraint_named(name, constraints) for name in group) for group in groups)
    strata = tuple(stratum for stratum in named if stratum)
    _check_each_once([name for stratum in strata for name in stratum], constraints, "ranking")
    return strata


def is_list(value: object) -> TypeGuard[Iterable[Any]]:
    """Say whether a value holds several items. Text is one item."""
    return isinstance(value, Iterable) and not isinstance(value, str)


def as_weights(weights: WeightsLike, constraints: Sequence[str]) -> dict[str, float]:
    """Return the weights of "A=2, B=1" or {"A": 2, "B": 1}, in the order of `constraints`."""
    items = _split_weights(weights) if isinstance(weights, str) else weights.items()
    checked = [(constraint_named(name, constraints), _weight(name, value)) for name, value in items]
    _check_each_once([name for name, _ in checked], constraints, "list of weights")
    by_name = dict(checked)
    return {name: by_name[name] for name in constraints}


def as_grammar(grammar: GrammarLike, constraints: Sequence[str]) -> Strata | dict[str, float]:
    """Return the weights of a mapping or of text such as "A=2", and else the strata."""
    if isinstance(grammar, Mapping) or (
        isinstance(grammar, str) and _ENDS_IN_WEIGHT.search(grammar)
    ):
        return as_weights(grammar, constraints)
    return as_strata(grammar, constraints)


def as_partial_order(
    rankings: Iterable[tuple[str, str]], constraints: Sequence[str]
) -> tuple[tuple[str, str], ...]:
    """Return distinct pairs (higher, lower) of known constraints, refusing a cycle."""
    pairs = [
        (constraint_named(higher, constraints), constraint_named(lower, constraints))
        for higher, lower in rankings
    ]
    order: TopologicalSorter[str] = TopologicalSorter()
    for higher, lower in pairs:
        order.add(lower, higher)
    try:
        order.prepare()
    except CycleError as error:
        cycle = " >> ".join(error.args[1])
        raise FstlearnError(f"The fixed rankings form a cycle, {cycle}. Drop one.") from error
    return tuple(dict.fromkeys(pairs))


def dominations(ranking: str, constraints: Sequence[str]) -> list[tuple[str, str]]:
    """Return the pairs (higher, lower) of a partial ranking such as "A, B >> C >> D"."""
    strata = _split_ranking(ranking, constraints)
    if len(strata) < 2 or not all(strata):
        raise FstlearnError(f"Cannot read the ranking {ranking!r}. Write it as 'A >> B'.")
    named = [[constraint_named(name, constraints) for name in stratum] for stratum in strata]
    return [pair for higher, lower in pairwise(named) for pair in product(higher, lower)]


def format_strata(strata: Iterable[Iterable[str]]) -> str:
    """Write strata as `as_strata` reads them."""
    return " >> ".join(", ".join(stratum) for stratum in strata)


def constraint_named(name: object, constraints: Sequence[str]) -> str:
    """Return the constraint with this name, or raise an error that suggests the nearest."""
    wanted = unicodedata.normalize("NFC", str(name))
    if wanted not in constraints:
        hint = suggest(wanted, constraints) or f" The constraints are {', '.join(constraints)}."
        raise FstlearnError(f"There is no constraint named {name!r}.{hint}")
    return wanted


def one_of(choice: str, choices: Collection[str], what: str) -> str:
    """Return an option's value in lower case, or raise an error that lists the choices."""
    if str(choice).lower() not in choices:
        raise FstlearnError(f"Unknown {what} {choice!r}. Choose from {', '.join(choices)}.")
    return str(choice).lower()


def _split_ranking(text: str, constraints: Sequence[str]) -> list[list[str]]:
    # Names such as "*str/i,u" and "*No Onset" hold separators, so known names are tried first.
    known = "|".join(map(re.escape, sorted(constraints, key=len, reverse=True)))
    token = rf"(?P<name>(?:{known})(?={_SEPARATOR}|$)|(?:(?!{_SEPARATOR}).)+)|>>|≫|»"
    strata: list[list[str]] = [[]]
    for match in re.finditer(token, unicodedata.normalize("NFC", text)):
        if match["name"] and (match["name"] != ">" or ">" in constraints):
            strata[-1].append(match["name"])
        else:
            strata.append([])
    return strata


def _split_weights(text: str) -> list[tuple[str, str]]:
    item = r"\s*(.+?)\s*=\s*([-+.\d][-+.\deE]*)\s*(?:,|(?<=\s)|$)"
    if re.sub(item, "", text).strip():
        raise FstlearnError(f"Cannot read the weights {text!r}. Write them as 'Max=2, Dep=1.5'.")
    return re.findall(item, text)


def _weight(name: str, value: str | float) -> float:
    try:
        weight = float(value)
    except (TypeError, ValueError):
        weight = math.nan
    if not math.isfinite(weight):
        raise FstlearnError(f"The weight of {name} is {value!r}. Give a finite number.")
    return weight


def _check_each_once(names: Sequence[str], constraints: Sequence[str], what: str) -> None:
    counts = Counter(names)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise FstlearnError(f"The {what} names {repeated[0]} more than once. Keep one.")
    if missing := [name for name in constraints if name not in counts]:
        raise FstlearnError(f"The {what} leaves out {', '.join(missing)}. Name every constraint.")
