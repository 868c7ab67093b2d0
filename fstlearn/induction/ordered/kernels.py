"""The inner loops, compiled by Numba: applying rules to words, and pricing the result.

A word is held in a row of a scratch array, with the edge label 0 before and after it. A rule
writes from one row to the other. Further rows have the positions of its segments in syllables.
"""

from typing import Any, NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.base.jit import compiled, inlined, inner, inner_inlined
from fstlearn.induction.drafts import LONGEST
from fstlearn.induction.inventory import BOUNDARY_LABEL, LabelArray
from fstlearn.segments import PackedWords, alignment

# The columns of a rule. A place takes three: its offset, its tier, and which row it reads.
# A word is passed over unless it has a label of each of two signatures, from NEEDED on. Each item
# written has a vector, from CHANGE on, and is made from a segment read, from ORIGIN on.
END, READS, NEEDED = range(3)
TARGET, SKIPS_BOUNDARY, WRITTEN_SIDE, SYLLABIFIES, WRITES, CHANGE = range(NEEDED + 2, NEEDED + 8)
ORIGIN, SOURCE = CHANGE + LONGEST, CHANGE + 2 * LONGEST
CONDITIONS = SOURCE + 3
# The columns of a condition, after those of its place. Only an agreement has codes.
CLASS, CODES, PARTNER = range(3, 6)
CONDITION_WIDTH = PARTNER + 3
# A trusted rule has this for READS, and then for each pass its first step and its direction.
BY_MACHINE, PASSES = -1, NEEDED + 2
SIGNATURE_BITS = 63
# What a place reads.
INPUT, OUTPUT, POSITION = range(3)
# The rows in which a word is syllabified, and then those with the positions for rows 0, 1 and 2.
_PARSED, _POSITIONS, _ROWS = 4, 6, 9


class RuleArrays(NamedTuple):
    """Rules as rows of numbers, which index `vectors`, each of which has an entry for every label.

    A class or a tier is a vector of 0 and 1. An agreement's vector has equal codes, other than 0,
    for labels that agree. A change's has, for each source, the number of the vector that gives
    each target's result. `change_sizes` and `edit_costs` compare two labels.

    Trusted rules are deterministic machines. A state is a row of `steps`, and so many rows on is
    its step for each label: the next state, and then what it writes, up to a 0. The `syllabifier`
    is the row of one that writes position labels, or -1 if words have no syllables.
    """

    rows: Indices
    vectors: LabelArray
    change_sizes: LabelArray
    edit_costs: LabelArray
    steps: LabelArray
    syllabifier: int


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
    """What a trial costs if the rules miss it: a sum, and more for each edit, by its size.

    The edits never cost more than it would to write out the output, at `spelling` for a segment.
    """

    exception: float
    gap: float
    spelling: float = np.inf


class Derived(NamedTuple):
    """Some rules, and every trial's form before each of them and after the last.

    `changes` has how much they have changed each trial by then. `bits` is what each costs in the
    end, or is empty if that is not known. Choices are scored in `order`, and those after each are
    taken to cost at least its entry of `rest`.
    """

    rules: Indices
    labels: LabelArray
    offsets: Indices
    changes: Indices
    bits: Floats
    order: Indices
    rest: Floats


# The row that is read, the index there left of the site and right of it, and the index in the
# other row of the last label written.
_Cursor = tuple[int, int, int, int]

_least_cost = inlined(alignment.least_cost)
_GAP_COST = alignment.GAP_COST
# Fetching a word is as much work as so many rules.
_LOADING = 3


@compiled
def _scratch(offsets: Indices) -> LabelArray:
    """Return rows in which the longest word has ample room to grow."""
    return np.zeros((_ROWS, 4 * _longest(offsets) + 32), np.int32)


@inner
def _longest(offsets: Indices) -> int:
    longest = 0
    for word in range(len(offsets) - 1):
        longest = max(longest, offsets[word + 1] - offsets[word])
    return longest


@inner_inlined
def _seen(
    scratch: LabelArray, vectors: LabelArray, at: _Cursor, rows: Indices, rule: int, column: int
) -> int:
    """Return the label at the place that starts at one column of a rule."""
    row, left, right, written = at
    offset, tier = rows[rule, column], rows[rule, column + 1]
    if rows[rule, column + 2] == POSITION:
        row += _POSITIONS
    if offset == 0:
        return int(scratch[row, left + 1]) if right > left + 1 else 0
    step, index, steps = (1, right, offset) if offset > 0 else (-1, left, -offset)
    if rows[rule, column + 2] == OUTPUT:
        row, index = 1 - row, written
    while True:
        label = scratch[row, index]
        if label == 0:
            return 0 if steps == 1 else vectors.shape[1] - 1
        steps -= vectors[tier, label]
        if steps == 0:
            return int(label)
        index += step


@inner_inlined
def _holds(scratch: LabelArray, vectors: LabelArray, at: _Cursor, rows: Indices, rule: int) -> bool:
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


@inner
def _rewrite(
    scratch: LabelArray, at: _Cursor, other: int, rules: RuleArrays, rule: int
) -> tuple[int, int, int]:
    """Write a change in the other row. Return where to read on, what is written, and its size."""
    rows, vectors, (row, left, right, written) = rules.rows, rules.vectors, at
    reads, writes = rows[rule, READS], rows[rule, WRITES]
    source = _seen(scratch, vectors, at, rows, rule, SOURCE)
    size = 2 * (max(reads, writes) > 1)
    for item in range(max(reads, writes)):
        if item < writes:
            index = left + 1
            for _ in range(rows[rule, ORIGIN + item]):
                index += 1 + (scratch[row, index + 1] == BOUNDARY_LABEL)
            label = scratch[row, index] if reads else 0
            result = vectors[vectors[rows[rule, CHANGE + item], source], label]
            size += rules.change_sizes[label, result]
            written = _write(scratch, other, written, result)
        if item + 1 < reads:
            if scratch[row, right] == BOUNDARY_LABEL:
                written, right = _write(scratch, other, written, BOUNDARY_LABEL), right + 1
            right += 1
    return right, written, size


@inner_inlined
def _write(scratch: LabelArray, row: int, written: int, label: Any) -> int:
    """Add a label to a row, unless it is nothing or a second boundary. Return the row's length."""
    if label and not (label == BOUNDARY_LABEL == scratch[row, written]):
        written += 1
        scratch[row, written] = label
    return written


@inner
def _look_around(
    scratch: LabelArray, vectors: LabelArray, at: _Cursor, places: Indices, seen: LabelArray
) -> None:
    for place in range(len(places)):
        seen[place] = _seen(scratch, vectors, at, places, place, 0)


@inner_inlined
def _reverse(scratch: LabelArray, row: int, length: int) -> None:
    for at in range(1, length // 2 + 1):
        mirror = length + 1 - at
        scratch[row, at], scratch[row, mirror] = scratch[row, mirror], scratch[row, at]


@inner_inlined
def _signature(scratch: LabelArray, row: int, length: int) -> int:
    """Return the labels of a word and its edge, as a set in which every 63rd label is the same."""
    labels = 1
    for at in range(1, length + 1):
        labels |= 1 << int(np.uint32(scratch[row, at]) % np.uint32(SIGNATURE_BITS))
    return labels


@inner_inlined
def _apply(
    scratch: LabelArray, row: int, length: int, rules: RuleArrays, rule: int
) -> tuple[int, int]:
    """Write what a rule makes of a word in the other row. Return its length and the changes."""
    rows, vectors = rules.rows, rules.vectors
    inserts, is_reversed = rows[rule, READS] == 0, rows[rule, WRITTEN_SIDE] > 0
    other, index, written, changes = 1 - row, 1, 0, 0
    while index <= length + inserts:
        label = scratch[row, index]
        if inserts:
            following = scratch[row, index - 1 if is_reversed else index]
            applies = following != BOUNDARY_LABEL or not rows[rule, SKIPS_BOUNDARY]
        else:
            applies = vectors[rows[rule, TARGET], label] != 0
        at = (row, index - 1, index + 1 - inserts, written)
        if (
            applies
            and _holds(scratch, vectors, at, rows, rule)
            and written + length - index < scratch.shape[1] - 2 * LONGEST
        ):
            index, written, size = _rewrite(scratch, at, other, rules, rule)
            changes += size
            if not inserts:
                continue
        index, written = index + 1, _write(scratch, other, written, label)
    return written, changes


@inner
def _walk(scratch: LabelArray, row: int, length: int, steps: LabelArray, step: int) -> int:
    """Write what a machine makes of a word in the other row. Label 0 ends it. Return its length."""
    written = 0
    for index in range(1, length + 3):
        for label in steps[step, 1:]:
            if label == 0 or written + 2 == scratch.shape[1]:
                break
            written += 1
            scratch[row ^ 1, written] = label
        step = steps[step, 0] + scratch[row, min(index, length + 1)]
    return written


@inner
def _by_machine(
    scratch: LabelArray, row: int, length: int, rules: RuleArrays, rule: int
) -> tuple[int, int]:
    """Take the word in a row through each pass of a machine. Return its row and its length."""
    for column in range(PASSES, rules.rows[rule, END], 2):
        is_reversed = rules.rows[rule, column + 1]
        if is_reversed:
            _reverse(scratch, row, length)
        row, length = row ^ 1, _walk(scratch, row, length, rules.steps, rules.rows[rule, column])
        scratch[row, length + 1] = 0
        if is_reversed:
            _reverse(scratch, row, length)
    return row, length


@inner
def _syllabify(scratch: LabelArray, row: int, length: int, rules: RuleArrays) -> None:
    """Work out the positions for the word in a row."""
    for at in range(length + 2):
        scratch[_PARSED, at] = scratch[row, at]
    parsed, _ = _by_machine(scratch, _PARSED, length, rules, rules.syllabifier)
    for at in range(length + 2):
        scratch[_POSITIONS + row, at] = scratch[parsed, at]


@inner
def _run(
    scratch: LabelArray, row: int, length: int, grammar: Indices, rules: RuleArrays
) -> tuple[int, int, int]:
    """Apply rules to the word in a row. Return its row, its length and how much it changed."""
    rows, changes, labels = rules.rows, 0, _signature(scratch, row, length)
    for rule in grammar:
        if not (labels & rows[rule, NEEDED] and labels & rows[rule, NEEDED + 1]):
            continue
        if rows[rule, READS] == BY_MACHINE:
            row, length = _by_machine(scratch, row, length, rules, rule)
            labels = _signature(scratch, row, length)
            continue
        is_reversed = rows[rule, WRITTEN_SIDE] > 0
        if rows[rule, SYLLABIFIES]:
            _syllabify(scratch, row, length, rules)
            if is_reversed:
                _reverse(scratch, _POSITIONS + row, length)
        if is_reversed:
            _reverse(scratch, row, length)
        length, size = _apply(scratch, row, length, rules, rule)
        row = 1 - row
        scratch[row, length + 1] = 0
        if is_reversed:
            _reverse(scratch, row, length)
        if size:
            changes, labels = changes + size, _signature(scratch, row, length)
    return row, length, changes


@inner
def _load(scratch: LabelArray, row: int, labels: LabelArray, start: int, end: int) -> int:
    for at in range(start, end):
        scratch[row, at - start + 1] = labels[at]
    scratch[row, end - start + 1] = 0
    return end - start


@inner
def _price(
    scratch: LabelArray,
    table: LabelArray,
    row: int,
    length: int,
    grammar: Indices,
    rules: RuleArrays,
    trials: Trials,
    trial: int,
    prices: ErrorPrices,
) -> float:
    """Return the bits that a trial costs, given its input in a row. Boundaries cost nothing."""
    row, length, changes = _run(scratch, row, length, grammar, rules)
    end = 1
    for at in range(1, length + 1):
        scratch[row, end] = scratch[row, at]
        end += scratch[row, at] != BOUNDARY_LABEL
    wanted = trials.outputs[trials.output_offsets[trial] : trials.output_offsets[trial + 1]]
    cost = _least_cost(scratch[row, 1:end], wanted, rules.edit_costs, table)
    bits = min(cost * prices.gap / _GAP_COST, prices.spelling * (len(wanted) + 1))
    bits += (cost > 0) * prices.exception
    return float(bits + (changes + (cost > 0)) * trials.change_bits[trial])


@compiled
def error_bits(rules: RuleArrays, trials: Trials, prices: ErrorPrices) -> Floats:
    """Return what each trial costs if its input stays as it is."""
    labels, starts = trials.inputs, trials.input_offsets
    scratch, table = _scratch(starts), np.zeros(_longest(trials.output_offsets) + 1, np.int32)
    bits, no_rules = np.zeros(len(starts) - 1), np.zeros(0, np.int64)
    for trial in range(len(bits)):
        length = _load(scratch, 0, labels, starts[trial], starts[trial + 1])
        bits[trial] = _price(scratch, table, 0, length, no_rules, rules, trials, trial, prices)
    return bits


@compiled
def score(
    grammars: Indices,
    limits: Floats,
    rules: RuleArrays,
    trials: Trials,
    choices: Choices,
    base: Derived,
    prices: ErrorPrices,
) -> tuple[Floats, Indices, int]:
    """Return each grammar's cost with the best candidate of every choice, and those candidates.

    A grammar is a row of rule numbers, padded with -1. It is abandoned, at infinite cost, once it
    has used its limit. Only the rules that differ from those of `base` are applied, and the later
    ones only if the word then differs too. Last comes the work done.
    """
    labels, starts, count = base.labels, base.offsets, len(trials.change_bits)
    scratch = _scratch(trials.input_offsets)
    table = np.zeros(_longest(trials.output_offsets) + 1, np.int32)
    totals, chosen = np.zeros(len(grammars)), np.zeros((len(grammars), len(base.order)), np.int64)
    work = 0
    for index, grammar in enumerate(grammars):
        first, last, base_last = 0, _size(grammar), len(base.rules)
        while first < min(last, base_last) and grammar[first] == base.rules[first]:
            first += 1
        while first < min(last, base_last) and grammar[last - 1] == base.rules[base_last - 1]:
            last, base_last = last - 1, base_last - 1
        own, later = grammar[first:last], base.rules[base_last:]
        for step, choice in enumerate(base.order):
            best, least = limits[index] - totals[index] - base.rest[step], np.inf
            for candidate in range(
                choices.first_candidate[choice], choices.first_candidate[choice + 1]
            ):
                bits = choices.bits[candidate]
                for trial in range(
                    choices.first_trial[candidate], choices.first_trial[candidate + 1]
                ):
                    if bits >= best:
                        break
                    before, after = first * count + trial, base_last * count + trial
                    length = _load(scratch, 0, labels, starts[before], starts[before + 1])
                    row, length, changes = _run(scratch, 0, length, own, rules)
                    work += length * (len(own) + _LOADING)
                    changes += base.changes[before]
                    start, end = starts[after], starts[after + 1]
                    if len(base.bits) and _is_word(scratch, row, length, labels, start, end):
                        bits, changes = bits + base.bits[trial], changes - base.changes[after]
                    else:
                        bits += _price(
                            scratch, table, row, length, later, rules, trials, trial, prices
                        )
                        work += length * (len(later) + length)
                    bits += changes * trials.change_bits[trial]
                if bits < best:
                    least, best, chosen[index, choice] = bits, bits - 1e-9, candidate
            totals[index] += least
            if least == np.inf:
                break
    return totals, chosen, work


@inner
def _size(grammar: Indices) -> int:
    size = 0
    while size < len(grammar) and grammar[size] >= 0:
        size += 1
    return size


@inner_inlined
def _is_word(
    scratch: LabelArray, row: int, length: int, labels: LabelArray, start: int, end: int
) -> bool:
    at = 0
    while at < length == end - start and scratch[row, at + 1] == labels[start + at]:
        at += 1
    return at == length == end - start


@compiled
def derive(
    grammar: Indices, rules: RuleArrays, labels: LabelArray, offsets: Indices
) -> tuple[LabelArray, Indices, Indices]:
    """Return what some rules make of each word, as labels and offsets, and how much it changed.

    Boundaries stay.
    """
    scratch, count = _scratch(offsets), len(offsets) - 1
    derived, starts = np.empty(count * scratch.shape[1], np.int32), np.zeros(count + 1, np.int64)
    changes = np.zeros(count, np.int64)
    for word in range(count):
        length = _load(scratch, 0, labels, offsets[word], offsets[word + 1])
        row, length, changes[word] = _run(scratch, 0, length, grammar, rules)
        starts[word + 1] = starts[word] + length
        for at in range(length):
            derived[starts[word] + at] = scratch[row, at + 1]
    return derived[: starts[count]], starts, changes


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
    scratch, table = _scratch(starts), np.zeros(_longest(trials.output_offsets) + 1, np.int32)
    rows, vectors = rules.rows, rules.vectors
    most, count, work = len(labels) + len(starts), 0, 0
    owners, gains = np.empty(most, np.int64), np.empty(most)
    around = np.empty((most, len(places)), np.int32)
    inserts = rows[rule, READS] == 0
    for trial in chosen:
        length = _load(scratch, 2, labels, starts[trial], starts[trial + 1])
        if rules.syllabifier >= 0:
            _syllabify(scratch, 2, length, rules)
        for index in range(1, length + 1 + inserts):
            label, at = scratch[2, index], (2, index - 1, index + 1 - inserts, index - 1)
            is_site = label != BOUNDARY_LABEL if inserts else vectors[rows[rule, TARGET], label]
            if not (is_site and _holds(scratch, vectors, at, rows, rule)):
                continue
            for other in range(1, index):
                scratch[0, other] = scratch[2, other]
            right, written, size = _rewrite(scratch, at, 0, rules, rule)
            if not size:
                continue
            for other in range(right, length + 2):
                scratch[0, written + 1 + other - right] = scratch[2, other]
            written += length + 1 - right
            bits = _price(scratch, table, 0, written, later, rules, trials, trial, prices)
            work += length
            if abs(before[trial] - bits) > 1:
                owners[count], gains[count] = trial, before[trial] - bits
                _look_around(scratch, vectors, at, places, around[count])
                count += 1
    return owners[:count], gains[:count], around[:count], work
