"""The inner loops, compiled by Numba: applying rules to words, and pricing the result.

A word is held in a row of a scratch array, with the edge label 0 before and after it. A rule
writes from one row to the other.
"""

from typing import Any, NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.base.jit import allocation_free, compiled, inlined
from fstlearn.induction.inventory import BOUNDARY_LABEL, LabelArray
from fstlearn.segments import PackedWords, alignment

# The columns of a rule. A place takes three: its offset, its tier, and whether it is in the output.
TARGET, INSERTS, SKIPS_BOUNDARY, WRITTEN_SIDE, END, CHANGE, SOURCE = range(7)
CONDITIONS = SOURCE + 3
# The columns of a condition, after those of its place. Only an agreement has codes.
CLASS, CODES, PARTNER = range(3, 6)
CONDITION_WIDTH = PARTNER + 3


class RuleArrays(NamedTuple):
    """Rules as rows of numbers, which index `vectors`, each of which has an entry for every label.

    A class or a tier is a vector of 0 and 1. An agreement's vector has equal codes, other than 0,
    for labels that agree. A change's has, for each source, the number of the vector that gives
    each target's result. `change_sizes` and `edit_costs` compare two labels.
    """

    rows: Indices
    vectors: LabelArray
    change_sizes: LabelArray
    edit_costs: LabelArray


class Trials(NamedTuple):
    """Inputs and the output that each should have, as the arrays of two `PackedWords`.

    `change_bits` is what each trial pays for every feature that rules change in it.
    """

    inputs: LabelArray
    input_offsets: Indices
    outputs: LabelArray
    output_offsets: Indices
    change_bits: Floats

    @classmethod
    def of(cls, inputs: PackedWords, outputs: PackedWords, change_bits: Floats) -> "Trials":
        """Return a trial for each pair of words."""
        return cls(inputs.labels, inputs.offsets, outputs.labels, outputs.offsets, change_bits)


class Choices(NamedTuple):
    """Each choice is among a run of candidates, each with a cost and a run of trials."""

    first_candidate: Indices
    first_trial: Indices
    bits: Floats


class ErrorPrices(NamedTuple):
    """What a trial costs if the rules miss it: a sum, and more for each edit, by its size."""

    exception: float
    gap: float


# The row that is read, the index there left of the site and right of it, and the index in the
# other row of the last label written.
_Position = tuple[int, int, int, int]

_least_cost = inlined(alignment.least_cost)
_GAP_COST = alignment.GAP_COST


@compiled
def _scratch(rows: int, offsets: Indices) -> LabelArray:
    """Return rows in which the longest word can double in length."""
    return np.zeros((rows, 2 * _longest(offsets) + 16), np.int32)


@compiled
def _longest(offsets: Indices) -> int:
    longest = 0
    for word in range(len(offsets) - 1):
        longest = max(longest, offsets[word + 1] - offsets[word])
    return longest


@inlined
def _seen(
    scratch: LabelArray, vectors: LabelArray, at: _Position, rows: Indices, rule: int, column: int
) -> int:
    """Return the label at the place that starts at one column of a rule."""
    row, left, right, written = at
    offset, tier = rows[rule, column], rows[rule, column + 1]
    if offset == 0:
        return int(scratch[row, left + 1]) if right > left + 1 else 0
    step, index, steps = (1, right, offset) if offset > 0 else (-1, left, -offset)
    if rows[rule, column + 2]:
        row, index = 1 - row, written
    while True:
        label = scratch[row, index]
        if label == 0:
            return 0 if steps == 1 else vectors.shape[1] - 1
        steps -= vectors[tier, label]
        if steps == 0:
            return int(label)
        index += step


@inlined
def _holds(
    scratch: LabelArray, vectors: LabelArray, at: _Position, rows: Indices, rule: int
) -> bool:
    for column in range(CONDITIONS, rows[rule, END], CONDITION_WIDTH):
        label = _seen(scratch, vectors, at, rows, rule, column)
        if not vectors[rows[rule, column + CLASS], label]:
            return False
        codes = rows[rule, column + CODES]
        if codes >= 0:
            partner = _seen(scratch, vectors, at, rows, rule, column + PARTNER)
            if vectors[codes, label] == 0 or vectors[codes, label] != vectors[codes, partner]:
                return False
    return True


@allocation_free
def _result(
    scratch: LabelArray, vectors: LabelArray, at: _Position, rows: Indices, rule: int, target: Any
) -> int:
    source = _seen(scratch, vectors, at, rows, rule, SOURCE)
    return int(vectors[vectors[rows[rule, CHANGE], source], target])


@allocation_free
def _look_around(
    scratch: LabelArray, vectors: LabelArray, at: _Position, places: Indices, seen: LabelArray
) -> None:
    for place in range(len(places)):
        seen[place] = _seen(scratch, vectors, at, places, place, 0)


@inlined
def _reverse(scratch: LabelArray, row: int, length: int) -> None:
    for at in range(1, length // 2 + 1):
        mirror = length + 1 - at
        scratch[row, at], scratch[row, mirror] = scratch[row, mirror], scratch[row, at]


@allocation_free
def _run(
    scratch: LabelArray,
    length: int,
    grammar: Indices,
    rows: Indices,
    vectors: LabelArray,
    change_sizes: LabelArray,
) -> tuple[int, int, int]:
    """Apply rules to the word in row 0. Return its row, its length and how much it changed."""
    row, changes = 0, 0
    for rule in grammar:
        if rule < 0:
            break
        inserts, is_reversed = rows[rule, INSERTS], rows[rule, WRITTEN_SIDE] > 0
        if is_reversed:
            _reverse(scratch, row, length)
        other, written = 1 - row, 0
        for index in range(1, length + 1 + inserts):
            label = np.int64(scratch[row, index])
            result = 0 if inserts else label
            if inserts:
                following = scratch[row, index - 1 if is_reversed else index]
                applies = written + length - index < scratch.shape[1] - 4
                applies &= following != BOUNDARY_LABEL or not rows[rule, SKIPS_BOUNDARY]
            else:
                applies = vectors[rows[rule, TARGET], label] != 0
            at = (row, index - 1, index + 1 - inserts, written)
            if applies and _holds(scratch, vectors, at, rows, rule):
                changed = _result(scratch, vectors, at, rows, rule, result)
                changes += change_sizes[result, changed]
                result = changed
            if result and not (result == BOUNDARY_LABEL == scratch[other, written]):
                written += 1
                scratch[other, written] = result
            if inserts and label:
                written += 1
                scratch[other, written] = label
        row, length = other, written
        scratch[row, length + 1] = 0
        if is_reversed:
            _reverse(scratch, row, length)
    return row, length, changes


@allocation_free
def _load(scratch: LabelArray, row: int, labels: LabelArray, start: int, end: int) -> int:
    for at in range(start, end):
        scratch[row, at - start + 1] = labels[at]
    scratch[row, end - start + 1] = 0
    return end - start


@allocation_free
def _price(
    scratch: LabelArray,
    table: LabelArray,
    length: int,
    grammar: Indices,
    rules: RuleArrays,
    trials: Trials,
    trial: int,
    prices: ErrorPrices,
) -> float:
    """Return the bits that a trial costs, given its input in row 0. Boundaries cost nothing."""
    row, length, changes = _run(
        scratch, length, grammar, rules.rows, rules.vectors, rules.change_sizes
    )
    end = 1
    for at in range(1, length + 1):
        scratch[row, end] = scratch[row, at]
        end += scratch[row, at] != BOUNDARY_LABEL
    wanted = trials.outputs[trials.output_offsets[trial] : trials.output_offsets[trial + 1]]
    cost = _least_cost(scratch[row, 1:end], wanted, rules.edit_costs, table)
    bits = cost * prices.gap / _GAP_COST + (cost > 0) * prices.exception
    return float(bits + (changes + (cost > 0)) * trials.change_bits[trial])


@compiled
def score(
    grammars: Indices,
    limits: Floats,
    rules: RuleArrays,
    trials: Trials,
    choices: Choices,
    prices: ErrorPrices,
) -> tuple[Floats, Indices, int]:
    """Return each grammar's cost with the best candidate of every choice, and those candidates.

    A grammar is a row of rule numbers, padded with -1. It is abandoned, at infinite cost, once it
    has used its limit. Last comes the number of labels read.
    """
    labels, starts = trials.inputs, trials.input_offsets
    scratch, table = _scratch(2, starts), np.zeros(_longest(trials.output_offsets) + 1, np.int32)
    count, work = len(choices.first_candidate) - 1, 0
    totals, chosen = np.zeros(len(grammars)), np.zeros((len(grammars), count), np.int64)
    for index in range(len(grammars)):
        grammar = grammars[index]
        for choice in range(count):
            best = limits[index] - totals[index]
            least = np.inf
            for candidate in range(
                choices.first_candidate[choice], choices.first_candidate[choice + 1]
            ):
                bits = choices.bits[candidate]
                for trial in range(
                    choices.first_trial[candidate], choices.first_trial[candidate + 1]
                ):
                    if bits >= best:
                        break
                    length = _load(scratch, 0, labels, starts[trial], starts[trial + 1])
                    bits += _price(scratch, table, length, grammar, rules, trials, trial, prices)
                    work += length
                if bits < best:
                    least, best, chosen[index, choice] = bits, bits - 1e-9, candidate
            totals[index] += least
            if least == np.inf:
                break
    return totals, chosen, work


@compiled
def derive(
    grammar: Indices, rules: RuleArrays, labels: LabelArray, offsets: Indices
) -> tuple[LabelArray, Indices]:
    """Return what some rules make of each word, as labels and offsets. Boundaries stay."""
    scratch, count = _scratch(2, offsets), len(offsets) - 1
    derived, starts = np.empty(count * scratch.shape[1], np.int32), np.zeros(count + 1, np.int64)
    for word in range(count):
        length = _load(scratch, 0, labels, offsets[word], offsets[word + 1])
        row, length, _ = _run(
            scratch, length, grammar, rules.rows, rules.vectors, rules.change_sizes
        )
        starts[word + 1] = starts[word] + length
        for at in range(length):
            derived[starts[word] + at] = scratch[row, at + 1]
    return derived[: starts[count]], starts


@compiled
def try_sites(
    rule: int,
    later: Indices,
    rules: RuleArrays,
    trials: Trials,
    chosen: Indices,
    before: Floats,
    prices: ErrorPrices,
    places: Indices,
) -> tuple[Indices, Floats, LabelArray, int]:
    """Make a rule's change at one site at a time in some trials, and then apply the later rules.

    For each site at which that makes over a bit's difference to the cost `before`, return its
    trial, its gain, and the label at each of `places`. Last comes the number of labels read.
    """
    labels, starts = trials.inputs, trials.input_offsets
    scratch, table = _scratch(3, starts), np.zeros(_longest(trials.output_offsets) + 1, np.int32)
    rows, vectors = rules.rows, rules.vectors
    most, count, work = len(labels) + len(starts), 0, 0
    owners, gains = np.empty(most, np.int64), np.empty(most)
    around = np.empty((most, len(places)), np.int32)
    inserts = rows[rule, INSERTS]
    for trial in chosen:
        length = _load(scratch, 2, labels, starts[trial], starts[trial + 1])
        for index in range(1, length + 1 + inserts):
            label = 0 if inserts else np.int64(scratch[2, index])
            at = (2, index - 1, index + 1 - inserts, 0)
            result = _result(scratch, vectors, at, rows, rule, label)
            if result == label or scratch[2, index] == BOUNDARY_LABEL:
                continue
            shift = inserts - (result == 0)
            for other in range(1, length + 2 + shift):
                scratch[0, other] = scratch[2, other if other < index else other - shift]
            if result:
                scratch[0, index] = result
            bits = _price(scratch, table, length + shift, later, rules, trials, trial, prices)
            work += length
            if abs(before[trial] - bits) > 1:
                owners[count], gains[count] = trial, before[trial] - bits
                _look_around(scratch, vectors, at, places, around[count])
                count += 1
    return owners[:count], gains[:count], around[:count], work
