"""Rules of stress, from pairs whose outputs are their inputs with stress.

Main stress is the leftmost or rightmost syllable that the first of some rules to match picks out.
Rhythm is one block that may read its own output. Either may come first. Contexts are on the tier
of syllables, with the parentheses and stars of Chomsky & Halle (1968), so they can count feet that
leave no mark. No list of attested patterns is built in: the shortest rules that are found win.

It guarantees no identification. Its cost is linear in the words, of which it samples 2,000.

grid        syllables as bits
prominence  the kinds of syllable that matter
sides       the sides of contexts, from the shortest
lists       the search for a decision list
steps       the rules of main stress, and those of rhythm
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Indices
from fstlearn.induction import code_lengths
from fstlearn.induction.budget import Budget
from fstlearn.induction.drafts import LEFT, RIGHT
from fstlearn.induction.marked_pairs import MarkedPairs
from fstlearn.induction.positions import NUCLEI, WEIGHT_TIERS
from fstlearn.induction.stress.grid import Grid
from fstlearn.induction.stress.prominence import Prominence
from fstlearn.induction.stress.steps import MainStress, Rhythm, Stressed, Stresses, StressTask
from fstlearn.rules import Block
from fstlearn.segments.suprasegmentals import PRIMARY, SECONDARY

# So many words, of up to so many syllables, show any pattern that a few rules can state.
_MOST_WORDS, _MOST_SYLLABLES = 2000, 16
# If this share of the words has stress, every word should.
_NEARLY_ALL = 0.9


class StressRules(NamedTuple):
    """Ordered blocks, the share of the pairs that they miss, and the bits to write both."""

    blocks: tuple[Block, ...] = ()
    unexplained: float = 0
    bits: float = 0


def stress_rules(
    pairs: MarkedPairs,
    budget: Budget,
    weight: float = 1,
    right_to_left: bool | None = None,
    by_weight: bool = False,
) -> StressRules:
    """Learn rules from pairs whose outputs are their inputs with stress.

    Args:
        pairs: The pairs, with their syllables.
        budget: The work allowed.
        weight: The share of its bits that a rule must save.
        right_to_left: The direction in which rhythm is assigned. By default it is learned.
        by_weight: Whether syllables may be told apart only by their weight.
    """
    assert pairs.marked and pairs.positions
    is_nucleus = pairs.inventory.as_mask(NUCLEI)[pairs.positions.labels]
    syllables = pairs.outputs.keeping(is_nucleus).relabelled(pairs.marked.degrees)
    lengths = syllables.lengths
    has_main = syllables.keeping(syllables.labels == PRIMARY).lengths > 0
    is_evidence = (lengths > 0) & (lengths <= max(_MOST_SYLLABLES, np.median(lengths)))
    if is_obligatory := bool(has_main[lengths > 0].sum() >= _NEARLY_ALL * np.sum(lengths > 0)):
        is_evidence &= has_main | ~_usually(has_main, pairs, lengths)
    chosen = np.flatnonzero(is_evidence)[:: is_evidence.sum() // _MOST_WORDS + 1]
    levels = syllables.take(chosen).labels.astype(np.int64)
    if not levels.any():
        # Every stress is on a vowel that its input lacks.
        return StressRules()
    # Two monosyllables, of opposite kinds, stand for words that are shorter than the data's.
    unheard = np.ones(2 * is_obligatory, np.int64)
    grid, every = Grid(np.append(lengths[chosen], unheard)), np.append(levels, PRIMARY * unheard)
    heard = Stresses(grid.set_of(every == PRIMARY), grid.set_of(every == SECONDARY))
    task = StressTask(grid, [], heard, weight, budget)
    sides = {None: (LEFT, RIGHT), False: (LEFT,), True: (RIGHT,)}[right_to_left]
    best = _shortest(task, Prominence(pairs.take(chosen), grid, levels, by_weight), sides)
    missed = grid.words_with(best.stresses.apart_from(heard)) & (1 << len(chosen)) - 1
    return StressRules(best.blocks, missed.bit_count() / len(chosen), _bits(task, best))


def _usually(has_main: Flags, pairs: MarkedPairs, lengths: Indices) -> Flags:
    """Say whether words of each one's shape tend to have stress. If it has none, it is a clitic."""
    assert pairs.positions
    is_heavy = pairs.inventory.as_mask(next(iter(WEIGHT_TIERS)))[pairs.positions.labels]
    shapes = 2 * np.minimum(lengths, 3) + (pairs.positions.keeping(is_heavy).lengths > 0)
    return np.asarray((np.bincount(shapes, has_main) > np.bincount(shapes) / 4)[shapes])


def _shortest(task: StressTask, prominence: Prominence, sides: tuple[int, ...]) -> Stressed:
    """Search, and do so again for as long as some new kind of syllable accounts for errors."""
    grid, found, bits = task.grid, list[Stressed](), partial(_bits, task)
    while True:
        for analysis in _analyses(task._replace(kinds=prominence.kinds()), sides):
            found.append(analysis)
            if task.budget.is_spent:
                return min(found, key=bits)
        best = min(found, key=bits)
        wrong = best.stresses.apart_from(task.heard)
        is_missing = grid.flags_of(wrong & task.heard.either & ~best.stresses.primary)
        if not prominence.refine(grid.flags_of(wrong), is_missing):
            return best


def _bits(task: StressTask, analysis: Stressed) -> float:
    """Main stress matters most, so a word in which it is wrong is counted again."""
    wrong = analysis.stresses.apart_from(task.heard), analysis.stresses.primary ^ task.heard.primary
    errors = sum(task.grid.words_with(syllables).bit_count() for syllables in wrong)
    return task.weight * analysis.bits + code_lengths.WRONG_STRESS * errors


def _analyses(task: StressTask, sides: tuple[int, ...]) -> Iterator[Stressed]:
    """Yield main stress and then the rest, and rhythm and then the choice of main stress."""
    grid, heard = task.grid, task.heard
    name = "primary" if heard.secondary else "stress"
    several = grid.words_with(heard.primary & grid.having_any(heard.primary, LEFT))
    equal = (_rhythm(task, Stresses(heard.primary), name, side) for side in sides if several)
    for start in dict.fromkeys([Stressed(), *equal]):
        main = _with_main_stress(task, start, name)
        if not heard.secondary:
            yield main
            continue
        words = grid.words & ~grid.words_with(main.stresses.primary ^ heard.primary)
        for side in sides:
            yield _then(main, Rhythm(task, main.stresses, heard, words, 0, side).best("secondary"))
    for side in sides if heard.secondary and heard.primary else ():
        start = _rhythm(task, Stresses(0, heard.either), "secondary", side)
        yield _with_main_stress(task, start, name)


def _rhythm(task: StressTask, after: Stresses, feature: str, side: int) -> Stressed:
    """Where a word has just one stress, that may be left to the rules of main stress."""
    grid, stressed = task.grid, after.either
    alone = (
        task.heard.primary & ~grid.having_any(stressed, LEFT) & ~grid.having_any(stressed, RIGHT)
    )
    return Rhythm(task, Stresses(), after, grid.words, alone, side).best(feature)


def _with_main_stress(task: StressTask, start: Stressed, feature: str) -> Stressed:
    return _then(start, MainStress(task, start.stresses).best(feature))


def _then(first: Stressed, second: Stressed) -> Stressed:
    return Stressed(first.blocks + second.blocks, first.bits + second.bits, second.stresses)
