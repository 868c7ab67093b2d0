"""Frames: the shapes of weighted rules. Each gives a rule for every context that the data has.

A frame is written as a context, with a letter for the classes that each place tells apart:

    x      each symbol
    k, m   a letter's kind (vowel, consonant or silent), and its manner
    K, S   a segment's kind, and its sonority

After a colon comes the tier: v and s for vowel and silent letters, V for vowels, P for main stress,
and a digit for two segments that alternate. With > the left side is in the output. A frame that
ends in /d, /s or /w has rules for all the letters of a kind at once. See
`LetterClasses.likenesses`.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats, Indices, Integers, distinct
from fstlearn.induction.drafts import LEFT, RIGHT, Place
from fstlearn.induction.sites import Sites
from fstlearn.learners.weighted.chunks import Chunked
from fstlearn.learners.weighted.kinds import LetterClasses
from fstlearn.rules.weighted.competition import Rewrites, RuleTable, TierSide, TierSides
from fstlearn.segments.packed import offsets_of

WINDOWS = "_ _x x_ _xx x_x xx_ _xxx x_xx xx_x xxx_"
CLASSES = "_k k_ k_k _kk kk_ kk_kk _kkk k_x x_k _xk _m m_ m_m"
TIERS = "x_:v _x:v kkk_kkk:v x_:s"
SHARED = "_/d _x/d x_/d _xx/d _xk/d k_k/d _kk/d _kkk/d _m/d _x:v/d kkk_kkk:v/d"
SOUNDS = "_/w _x/w x_/w _k/w"
OUTPUT = ">x_ >x_/d >x_/w >x_&_x >x_&x_ >x_&_k >KK_ >KK_&_k >KK_&_kk >S_/s"
HARMONY = ">x_:V >x_:V/d >x_:V/w >x_:1 >x_:2"
# Whether a syllable is closed, and how many follow it.
SYLLABLES = "_kkk&_kk:v/d"
# A word has one main stress. If that is not written yet, it depends on the weight of this syllable
# or the next, and on how many remain.
_AHEAD = "_kk:v _kkk:v/d _kkk:v/s _xkk:v/d _xkk:v/s _kkk&_kkk:v _kkkk&_kkk:v/d _kkkk&_kkk:v/s"
STRESS = " ".join([">K_:P", *(f">K_:P&{ahead}" for ahead in _AHEAD.split())])
FRAMES = " ".join(
    [WINDOWS, CLASSES, TIERS, SHARED, SOUNDS, OUTPUT, HARMONY, SYLLABLES, STRESS]
).split()
# These pay only on tens of thousands of words.
LONG_WINDOWS = "xx_xx _xxxx xxxx_ x_xxx xxx_x xx_xxx xxx_xx x_xxxx xxxx_x xxx_xxx"
LONG_TIERS = "xx_:v x_x:v _xx:v _x&_kk:v >x_:V&_x:v >x_:V&_kk:v"
LONG_FRAMES = f"{LONG_WINDOWS} {LONG_TIERS} >xx_ >xx_/w".split()
# With hundreds of letters, a machine that told them apart in a context would be too large.
FRAMES_OF_CLASSES = ["_", "_k", "k_", "k_k", "_m", "m_", "_/w", ">K_", ">KK_"]
_REACH = 4


class _Look(NamedTuple):
    """One side of a frame on one tier, with its partitions listed away from the target."""

    is_right: bool
    tier: str
    on_output: bool
    partitions: str


class Frame(NamedTuple):
    """The weights of one frame: a row for each context on the input, and target or kind of target.

    A row has a cell for each state of the history, and each of the changes open to its target.

    Attributes:
        rows, starts: Each site's row, and each row's first cell.
        examples: A site for each row.
        columns, widths: Each rewrite's change, and how many changes are open to its target.
        groups: The target, or kind of target, of each rewrite.
        seen: For each look at the input, the classes at each site, and a number for them together.
        following: For any look at the output, its next state after each rewrite and state.
        states: The run that each state stands for.
        is_narrow: Whether it names so many symbols that a rule is seldom met.
    """

    rows: Indices
    starts: Indices
    examples: Indices
    columns: Indices
    widths: Indices
    groups: Indices
    seen: list[tuple[TierSide, Integers, Indices]]
    following: Indices | None
    states: list[TierSides]
    is_narrow: bool

    def _changes(self, chunked: Chunked) -> list[Rewrites]:
        """Return the rewrites that share each column of each group, in order."""
        shared: dict[tuple[int, int], Rewrites] = {}
        keys = zip(self.groups.tolist(), self.columns.tolist(), strict=True)
        for rewrite, key in zip(chunked.rewrites, keys, strict=True):
            shared[key] = (*shared.get(key, ()), rewrite)
        return [shared[key] for key in sorted(shared)]

    def rules(self, cells: Indices, weights: Floats, chunked: Chunked) -> RuleTable:
        """Return the rules in some cells."""
        rows = self.starts.searchsorted(cells, side="right") - 1
        sites = self.examples[rows]
        observed = chunked.observed[sites]
        states, columns = np.divmod(cells - self.starts[rows], self.widths[observed])
        keys = np.unique(self.groups << 32 | self.columns)
        used, change = distinct(keys.searchsorted(self.groups[observed] << 32 | columns))
        context = _combined(states, (numbers[sites] for _, _, numbers in self.seen))
        examples = _examples(context)
        runs = [
            map(cache(run.asking), map(tuple, classes[:, sites[examples]].T.tolist()))
            for run, classes, _ in self.seen
        ]
        wholes = zip(states[examples].tolist(), *runs, strict=True)
        contexts = [(*around, *self.states[state]) for state, *around in wholes]
        changes = self._changes(chunked)
        return RuleTable([changes[n] for n in used.tolist()], contexts, change, context, weights)


class Framer:
    """Sets out the frames of some aligned words."""

    def __init__(self, sites: Sites, chunked: Chunked, kinds: LetterClasses) -> None:
        self._sites, self._chunked, self._kinds = sites, chunked, kinds
        self._reads = chunked.reads
        self._labels, self._seen = cache(self._labels_beside), cache(self._classes_beside)
        self._changes, self._history = cache(self._changes_of), cache(self._history_of)

    def frame(self, text: str) -> Frame | None:
        """Return a frame, unless it needs a tier that the data lacks."""
        context, _, sharing = text.partition("/")
        looks = [look for part in context.split("&") for look in _looks(part)]
        if not all(look.tier in self._kinds.tiers for look in looks):
            return None
        groups, columns, widths = self._changes(sharing)
        seen = [self._seen(look) for look in looks if not look.on_output]
        rows = _combined(groups[self._chunked.observed], (numbers for _, _, numbers in seen))
        examples = _examples(rows)
        histories = (self._history(look) for look in looks if look.on_output)
        following, states = next(histories, (None, list[TierSides]([()])))
        starts = offsets_of(widths[self._chunked.observed[examples]] * len(states))
        return Frame(
            rows.astype(np.int32),
            starts,
            examples,
            columns,
            widths,
            groups,
            seen,
            following,
            states,
            is_narrow=context.count("x") > 2,
        )

    def _changes_of(self, sharing: str) -> tuple[Indices, Indices, Indices]:
        """Return each rewrite's group, its change's place in that, and their number there."""
        has_rivals = np.bincount(self._reads)[self._reads] > 1
        kind = self._kinds.partitions["k"][self._reads] * has_rivals
        groups = kind if sharing else self._reads
        keys, change = np.unique(
            groups << 32 | self._kinds.likenesses(sharing), return_inverse=True
        )
        first, last = ((keys >> 32).searchsorted(groups, side) for side in ("left", "right"))
        return groups, change - first, last - first

    def _labels_beside(self, is_right: bool, tier: str) -> np.ndarray:
        labels = self._sites.inventory.as_set(self._kinds.labels_on(tier))
        place = Place(RIGHT if is_right else LEFT, labels)
        return self._sites.histories(place, np.arange(len(self._sites)), _REACH)

    def _classes_beside(self, look: _Look) -> tuple[TierSide, Integers, Indices]:
        """Return a look as a run, the classes that it sees, and a number for each set of them."""
        rows = zip(look.partitions, self._labels(look.is_right, look.tier), strict=False)
        classes = np.array(
            [self._kinds.partitions[name][labels] for name, labels in rows], np.int32
        )
        numbers = _combined(classes[0], classes[1:])
        return TierSide(look.is_right, self._kinds.tiers[look.tier], False, ()), classes, numbers

    def _history_of(self, look: _Look) -> tuple[Indices, list[TierSides]]:
        """A state is the last few classes written, as the digits of a number. The edge is 0."""
        is_seen, depth = self._kinds.labels_on(look.tier), len(look.partitions)
        classes, digit = distinct(self._kinds.partitions[look.partitions[0]] * is_seen)
        states = np.arange(len(classes) ** depth)
        following = np.tile(states, (len(self._reads), 1))
        for row, rewrite in zip(following, self._chunked.rewrites, strict=True):
            for label in filter(is_seen.__getitem__, rewrite.writes):
                row[:] = (row * len(classes) + digit[label]) % len(states)
        digits = states[:, None] // len(classes) ** np.arange(depth) % len(classes)
        run = TierSide(False, self._kinds.tiers[look.tier], True, ())
        return following, [(run.asking(tuple(row)),) for row in classes[digits].tolist()]


def _combined(first: Integers, others: Iterable[Integers]) -> Indices:
    """Number from 0 the distinct columns of some rows."""
    numbers = distinct(first)[1]
    for row in others:
        numbers = distinct(numbers * (int(row.max(initial=0)) + 1) + row)[1]
    return numbers


def _examples(numbers: Indices) -> Indices:
    """Return a place that has each number."""
    examples = np.zeros(numbers.max(initial=-1) + 1, np.int64)
    examples[numbers] = np.arange(len(numbers))
    return examples


def _looks(text: str) -> Iterator[_Look]:
    window, _, tier = text.partition(":")
    left, right = window.removeprefix(">").split("_")
    if left:
        yield _Look(False, tier, text.startswith(">"), left[::-1])
    if right:
        yield _Look(True, tier, False, right)
