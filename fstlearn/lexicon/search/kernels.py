"""The search's inner loops, compiled by Numba: applying rules to words, and pricing the result.

A word is held in a row of a scratch array, with the edge label 0 before and after it. A rule
writes from one row to the other.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.jit import compiled, inlined

Bytes = NDArray[np.uint8]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]

# The columns of a rule. A place takes two, its offset and tier; a test takes a third, its class.
TARGET, INSERTS, SKIPS_BOUNDARY, DIRECTION, CHANGE, SOURCE = 0, 1, 2, 3, 4, 5
RELATION, FIRST, SECOND, END, TESTS = 7, 8, 10, 12, 13
# The first table of pairs says how large a change from one label to another is.
CHANGE_SIZES = 0


class Rules(NamedTuple):
    """Rules as rows of numbers, which index `classes` and `pairs`.

    For a change, pairs[change, target, source] is what to write, where 0 is nothing. For an
    agreement, pairs[relation, first, second] says whether it holds. The last two labels are the
    boundary and the one that nothing matches.
    """

    rows: Integers
    classes: Bytes
    pairs: Bytes


class Words(NamedTuple):
    """Word i is labels[starts[i] : starts[i + 1]]."""

    labels: Bytes
    starts: Integers


class Trials(NamedTuple):
    """Underlying words, the surface form that each should have, and the price of missing it."""

    underlying: Words
    surface: Words
    change_bits: Floats
    edit_bits: Floats
    exception_bits: float
    width: int


class Choices(NamedTuple):
    """Each morpheme has a run of candidate forms, and each candidate a run of trials."""

    first_candidate: Integers
    first_trial: Integers
    bits: Floats


@inlined
def _look(scratch: Bytes, classes: Bytes, row: int, at: int, offset: int, tier: int) -> int:
    """Return the label `offset` steps along a tier, of which the first step may land on `at`."""
    step, left = (1, offset) if offset > 0 else (-1, -offset)
    while True:
        label = np.int64(scratch[row, at])
        if label == 0:
            return 0 if left == 1 else classes.shape[1] - 1
        left -= classes[tier, label]
        if left == 0:
            return int(label)
        at += step


@inlined
def _seen(scratch: Bytes, classes: Bytes, site: tuple[Any, ...], offset: int, tier: int) -> int:
    """Return the label at a place. A site is a row and index for each side, and the target."""
    if offset == 0:
        return int(site[4])
    row, at = (site[0], site[1]) if offset < 0 else (site[2], site[3])
    return _look(scratch, classes, row, at, offset, tier)


@inlined
def _reverse(scratch: Bytes, row: int, length: int) -> None:
    for at in range(1, length // 2 + 1):
        mirror = length + 1 - at
        scratch[row, at], scratch[row, mirror] = scratch[row, mirror], scratch[row, at]


@compiled
def _run(
    scratch: Bytes, length: int, grammar: Integers, rows: Integers, classes: Bytes, pairs: Bytes
) -> tuple[int, int, int]:
    """Apply rules to the word in row 0. Return its row, its length and how much it changed."""
    boundary, row, changes = classes.shape[1] - 2, 0, 0
    for rule in grammar:
        if rule < 0:
            break
        inserts, direction, target = rows[rule, INSERTS], rows[rule, DIRECTION], rows[rule, TARGET]
        if direction < 0:
            _reverse(scratch, row, length)
        other, written = 1 - row, 0
        for at in range(1, length + 1 + inserts):
            label = np.int64(scratch[row, at])
            result = 0 if inserts else label
            if inserts:
                following = scratch[row, at - 1 if direction < 0 else at]
                applies = written + length - at < scratch.shape[1] - 4
                applies &= following != boundary or not rows[rule, SKIPS_BOUNDARY]
            else:
                applies = classes[target, label] != 0
            if applies:
                left, behind = (other, written) if direction else (row, at - 1)
                site = (left, behind, row, at + 1 - inserts, result)
                for test in range(TESTS, rows[rule, END], 3):
                    seen = _seen(scratch, classes, site, rows[rule, test], rows[rule, test + 1])
                    if not classes[rows[rule, test + 2], seen]:
                        applies = False
                        break
                if applies and rows[rule, RELATION] >= 0:
                    first = _seen(scratch, classes, site, rows[rule, FIRST], rows[rule, FIRST + 1])
                    seen = _seen(scratch, classes, site, rows[rule, SECOND], rows[rule, SECOND + 1])
                    applies = pairs[rows[rule, RELATION], first, seen] != 0
                if applies:
                    seen = _seen(scratch, classes, site, rows[rule, SOURCE], rows[rule, SOURCE + 1])
                    changed = np.int64(pairs[rows[rule, CHANGE], result, seen])
                    changes += pairs[CHANGE_SIZES, result, changed]
                    result = changed
            if result and not (result == boundary and scratch[other, written] == boundary):
                written += 1
                scratch[other, written] = result
            if inserts and label:
                written += 1
                scratch[other, written] = label
        row, length = other, written
        scratch[row, length + 1] = 0
        if direction < 0:
            _reverse(scratch, row, length)
    return row, length, changes


@inlined
def _load(scratch: Bytes, labels: Bytes, start: int, end: int) -> int:
    for at in range(start, end):
        scratch[0, at - start + 1] = labels[at]
    scratch[0, end - start + 1] = 0
    return end - start


@compiled
def _distance(
    scratch: Bytes,
    row: int,
    length: int,
    surface: Bytes,
    start: int,
    end: int,
    edits: Floats,
    table: Floats,
) -> float:
    """Return the least cost of the edits from a word, less its boundaries, to a surface form."""
    low, high = 1, 1
    for at in range(1, length + 1):
        scratch[row, high] = scratch[row, at]
        high += scratch[row, at] != len(edits) - 2
    while low < high and start < end and scratch[row, low] == surface[start]:
        low, start = low + 1, start + 1
    while low < high and start < end and scratch[row, high - 1] == surface[end - 1]:
        high, end = high - 1, end - 1
    table[0] = 0.0
    for column in range(end - start):
        table[column + 1] = table[column] + edits[0, surface[start + column]]
    for at in range(low, high):
        label, diagonal = scratch[row, at], table[0]
        table[0] += edits[label, 0]
        for column in range(end - start):
            wanted, above = surface[start + column], table[column + 1]
            gap = min(above + edits[label, 0], table[column] + edits[0, wanted])
            table[column + 1] = min(diagonal + edits[label, wanted], gap)
            diagonal = above
    return float(table[end - start])


@inlined
def _price(
    scratch: Bytes,
    table: Floats,
    length: int,
    grammar: Integers,
    rules: Rules,
    trials: Trials,
    trial: int,
) -> float:
    """Return the bits that a trial costs, given its underlying form in the scratch array."""
    row, length, changes = _run(scratch, length, grammar, rules.rows, rules.classes, rules.pairs)
    start, end = trials.surface.starts[trial], trials.surface.starts[trial + 1]
    bits = _distance(
        scratch, row, length, trials.surface.labels, start, end, trials.edit_bits, table
    )
    return float(
        bits
        + (bits > 0) * trials.exception_bits
        + (changes + (bits > 0)) * trials.change_bits[trial]
    )


@compiled
def score(
    grammars: Integers, limits: Floats, rules: Rules, trials: Trials, choices: Choices
) -> tuple[Floats, Integers, int]:
    """Return each grammar's cost with every morpheme at its best candidate, and those candidates.

    A grammar is abandoned, at infinite cost, once it has used its limit. Last comes the work done.
    """
    scratch, table = np.zeros((2, trials.width), np.uint8), np.zeros(trials.width)
    labels, starts = trials.underlying
    count, work = len(choices.first_candidate) - 1, 0
    totals, chosen = np.zeros(len(grammars)), np.zeros((len(grammars), count), np.int64)
    for index in range(len(grammars)):
        grammar = grammars[index]
        for morpheme in range(count):
            best = limits[index] - totals[index]
            least = np.inf
            for candidate in range(
                choices.first_candidate[morpheme], choices.first_candidate[morpheme + 1]
            ):
                bits = choices.bits[candidate]
                for trial in range(
                    choices.first_trial[candidate], choices.first_trial[candidate + 1]
                ):
                    if bits >= best:
                        break
                    length = _load(scratch, labels, starts[trial], starts[trial + 1])
                    bits += _price(scratch, table, length, grammar, rules, trials, trial)
                    work += length
                if bits < best:
                    least, best, chosen[index, morpheme] = bits, bits - 1e-9, candidate
            totals[index] += least
            if least == np.inf:
                break
    return totals, chosen, work


@compiled
def derive(grammar: Integers, rules: Rules, words: Words, width: int) -> Words:
    """Return what some rules make of each word. Boundaries stay."""
    scratch, count = np.zeros((2, width), np.uint8), len(words.starts) - 1
    labels, starts = np.zeros(count * width, np.uint8), np.zeros(count + 1, np.int64)
    for word in range(count):
        length = _load(scratch, words.labels, words.starts[word], words.starts[word + 1])
        row, length, _ = _run(scratch, length, grammar, rules.rows, rules.classes, rules.pairs)
        starts[word + 1] = starts[word] + length
        for at in range(length):
            labels[starts[word] + at] = scratch[row, at + 1]
    return Words(labels[: starts[count]], starts)


@compiled
def try_sites(
    rule: int, later: Integers, rules: Rules, trials: Trials, chosen: Integers, places: Integers
) -> tuple[Integers, Floats, Bytes]:
    """Make a rule's change at one site at a time, and then apply the later rules.

    Return for each site its trial, what that trial then costs, and the label at each of `places`.
    """
    scratch, table = np.zeros((3, trials.width), np.uint8), np.zeros(trials.width)
    labels, starts = trials.underlying
    rows, classes, pairs = rules
    most, count = len(labels) + len(starts), 0
    owners, costs = np.empty(most, np.int64), np.empty(most)
    around = np.empty((most, len(places)), np.uint8)
    inserts, boundary = rows[rule, INSERTS], classes.shape[1] - 2
    for trial in chosen:
        length = _load(scratch, labels, starts[trial], starts[trial + 1])
        for at in range(length + 2):
            scratch[2, at] = scratch[0, at]
        for at in range(1, length + 1 + inserts):
            label = 0 if inserts else np.int64(scratch[2, at])
            site = (2, at - 1, 2, at + 1 - inserts, label)
            seen = _seen(scratch, classes, site, rows[rule, SOURCE], rows[rule, SOURCE + 1])
            result = pairs[rows[rule, CHANGE], label, seen]
            if result == label or scratch[2, at] == boundary or length > trials.width - 5:
                continue
            shift = inserts - (result == 0)
            for index in range(1, length + 2 + shift):
                scratch[0, index] = scratch[2, index if index < at else index - shift]
            if result:
                scratch[0, at] = result
            owners[count] = trial
            costs[count] = _price(scratch, table, length + shift, later, rules, trials, trial)
            for place in range(len(places)):
                around[count, place] = _seen(
                    scratch, classes, site, places[place, 0], places[place, 1]
                )
            count += 1
    return owners[:count], costs[:count], around[:count]
