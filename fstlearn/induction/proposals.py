"""What a new rule might do: the changes that would make the edits still needed."""

from collections.abc import Iterable, Iterator
from itertools import combinations, compress

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Flags, Floats, Indices
from fstlearn.induction.drafts import LEFT, LONGEST, RIGHT, SAME, Change, Place
from fstlearn.induction.inventory import SegmentInventory
from fstlearn.induction.sites import Sites, Tapes
from fstlearn.segments import VARIABLES, PackedWords
from fstlearn.segments.classes import FeatureValues
from fstlearn.segments.packed import Labels

# Changes are drawn from the commonest edits. A rarer one has its turn once those are explained.
USUAL_EDITS = 24
# Only so many of the commonest are combined into wider changes.
_MAX_COMBINED = 7
MOST_PAIRS = 6
DOUBLINGS = Change(2, (SAME, SAME)), Change(2, (SAME - 1, SAME - 1)), Change(1, (SAME, SAME))


class Edits:
    """What is still to be done at some sites.

    Args:
        sites: Sites, with what each reads and should write.
        chosen: Those that are now wrong.
        weights: How much each of the chosen matters. By default all matter alike.
        most: From how many of the commonest changes are drawn.
    """

    def __init__(
        self, sites: Sites, chosen: Indices, weights: Floats | None = None, most: int = USUAL_EDITS
    ) -> None:
        self.sites, self.chosen, self.inventory = sites, chosen, sites.inventory
        self.have, self.want = sites.targets[chosen].astype(np.int64), sites.outcomes[chosen]
        self._weights = np.ones(len(chosen)) if weights is None else weights
        self.most = most
        self._keys, self._kinds = np.unique(self.have << 32 | self.want, return_inverse=True)

    def commonest(self, among: Flags | bool = True) -> list[tuple[int, int]]:
        """Return the targets and outcomes that are most needed, of all the edits or of some."""
        totals = np.bincount(self._kinds, self._weights * among)
        order = np.argsort(-totals, kind="stable")[: self.most]
        return [divmod(key, 1 << 32) for key in self._keys[order[totals[order] > 0]].tolist()]


def fixed_changes(edits: Edits) -> list[Change]:
    """Return each common edit as a change of features and as a string, the more general first."""
    inventory, strings = edits.inventory, edits.sites.strings
    commonest = edits.commonest(edits.have != inventory.unknown)
    differences = {_difference(inventory, have, want): want for have, want in commonest}
    simple = list(filter(None, differences))
    changes = [Change(values=values) for values in simple]

    def are_one(group: tuple[FeatureValues, ...]) -> bool:
        made = inventory.having(sum(group, ()))
        return all(made >> differences[values] & 1 for values in group)

    # Each segment shows only the values that it lacked: t -> tʃ and k -> tʃ may be one change, and
    # so may p -> pʲ and k -> kʲ, though these lacked none in common.
    for group in (g for size in (2, 3) for g in combinations(simple[:_MAX_COMBINED], size)):
        united = dict(value for values in group for value in values)
        overlap = len(united) < sum(map(len, group))
        if len(united) == len(set().union(*group)) and (overlap or are_one(group)):
            changes.append(
                Change(values=tuple((f, united[f]) for f in inventory.values if f in united))
            )
    for have, want in commonest:
        changes.append(Change(int(have > 0), (SAME,) if 0 < have == want else strings[want]))
    return list(dict.fromkeys(changes))


def longer_changes(edits: Edits, tapes: Tapes) -> Iterator[tuple[Change, Flags]]:
    """Yield changes of several segments, each with the edits that it would make.

    They are the commonest runs of neighbouring edits, among the `edit_sites` of `tapes`. A segment
    that stays may stand between two, as it does when its neighbour moves past it.
    """
    columns = edits.sites.ends[edits.chosen] - 1
    runs: dict[Change, Flags] = {}
    for span in range(1, LONGEST):
        last = np.minimum(np.searchsorted(columns, columns + span), len(columns) - 1)
        first = np.flatnonzero(columns[last] == columns + span)
        labels = tapes.rows[:, columns[first, None] + np.arange(span + 1)]
        rows = labels.transpose(1, 0, 2).reshape(len(first), 2 * span + 2)
        _, examples, kinds, counts = np.unique(
            PackedWords(rows.ravel(), rows.shape[1] * np.arange(len(rows) + 1)).ranks(),
            return_index=True,
            return_inverse=True,
            return_counts=True,
        )
        for kind in np.argsort(-counts, kind="stable")[: edits.most].tolist():
            have, want = (tuple(filter(None, x)) for x in labels[:, examples[kind]].tolist())
            starts = first[kinds == kind]
            for change in _as_changes(edits.inventory, have, want):
                made = runs.setdefault(change, np.zeros(len(columns), np.bool_))
                made[starts] = made[starts + 1] = made[last[starts]] = True
    yield from runs.items()


def doubling_changes(edits: Edits) -> Iterator[tuple[Change, Flags]]:
    """Yield total assimilation each way, and gemination, each with the edits that it would make.

    Variables cannot state them where a table has many features. They are of use only if they double
    different segments.
    """
    left, right = (edits.sites[Place(side)][edits.chosen] == edits.want for side in (LEFT, RIGHT))
    is_gap, is_written = edits.have == 0, edits.want > 0
    ways = left & ~is_gap, right & ~is_gap, (left | right) & is_gap
    for change, made in zip(DOUBLINGS, ways, strict=True):
        if len(np.unique(edits.want[made & is_written])) > 1:
            yield change, made & is_written


def paired_changes(edits: Edits, neighbours: Iterable[NDArray[np.integer]]) -> Iterator[Change]:
    """Yield the edits beside some one segment as a list, such as {k, ɡ, x} -> {ʦ, z, s}.

    `neighbours` has the label at some place for each edit. The segments of a list are all vowels or
    all consonants, or are vowels that become glides. No one change of features makes them.
    """
    inventory = edits.inventory
    kinds = [(major, major) for major in inventory.major_classes[bool(inventory.level_features) :]]
    for kind in kinds + [(vowels, inventory.glides) for vowels in inventory.major_classes[:1]]:
        is_old, is_new = (inventory.as_mask(labels & ~inventory.archiphonemes) for labels in kind)
        among = is_old[edits.have] & is_new.take(edits.want, mode="clip")
        for seen in neighbours if len(np.unique(edits.have[among])) > 1 else ():
            beside = edits.commonest(among & (seen == np.bincount(seen[among]).argmax()))
            pairs = dict(beside[:MOST_PAIRS][::-1])
            if len({inventory.difference(*pair) for pair in pairs.items()}) > 1:
                yield Change(pairs=tuple(sorted(pairs.items())))


def moving(have: Labels, want: Labels) -> Change:
    """Return the change from one string to another, which keeps what it can of the first."""
    return Change(len(have), tuple(SAME - have.index(x) if x in have else x for x in want))


def _as_changes(inventory: SegmentInventory, have: Labels, want: Labels) -> Iterator[Change]:
    if inventory.unknown not in have:
        yield moving(have, want)
        if len(want) == 1 and (values := _difference(inventory, have[0], *want)):
            yield Change(len(have), values=values)


def copying_changes(edits: Edits, source: Place, seen: NDArray[np.integer]) -> Iterator[Change]:
    """Yield changes that copy features from a place, given the label there for each edit."""
    copies = (*_assimilations(edits, source, seen), *_echoes(edits, source))
    return (change for change in copies if 0 < len(change.copied) <= len(VARIABLES))


def agreeing_changes(edits: Edits, change: Change, source: Place) -> list[Change]:
    """Return a change with α in place of its values, taken from a place; and for one, with -α."""
    inventory, commonest = edits.inventory, edits.commonest()
    if len(change.writes) != 1 or (change.values and change.symbols):
        return []
    if not change.reads:
        values = [v for _, x in commonest for v in _difference(inventory, x, *change.symbols)]
    elif change.symbols:
        targets = [have for have, want in commonest if (want,) == change.symbols]
        values = [v for have in targets[:1] for v in _difference(inventory, have, *change.symbols)]
    else:
        values = list(change.values)
    copied = tuple(sorted(dict(values)))
    if not 0 < len(copied) <= len(VARIABLES):
        return []
    agreeing = Change(change.reads, (SAME,) if change.reads else change.writes, (), copied, source)
    return [agreeing, agreeing._replace(opposite=True)][: 1 + (len(copied) == 1)]


def _difference(inventory: SegmentInventory, have: int, want: int) -> FeatureValues:
    """Return an edit as feature values, if both have features and no value is a contour."""
    if max(have, want) >= inventory.size or not (
        inventory.signs[have].any() and inventory.signs[want].any()
    ):
        return ()
    values = inventory.difference(have, want)
    return values if all(len(value) == 1 for _, value in values) else ()


def _assimilations(edits: Edits, source: Place, seen: NDArray[np.integer]) -> Iterator[Change]:
    """Yield changes that copy features from a neighbour, for edits that move towards it."""
    inventory = edits.inventory
    have, want, near = (inventory.signs[labels] for labels in (edits.have, edits.want, seen))
    # The nearest segment is found whatever values it lacks, though no variable could copy a lack.
    agrees = ((have == want) | np.where(want == 0, inventory.nearest, near == want)).all(axis=1)
    agrees &= inventory.as_mask(inventory.segments)[edits.have]
    agrees &= inventory.as_mask(source.tier)[edits.want]
    differences = (inventory.difference(*edit) for edit in edits.commonest(agrees))
    sets = list(dict.fromkeys(frozenset(dict(values)) for values in differences if values))
    sets = sets[:_MAX_COMBINED]
    for group in (*combinations(sets, 1), *combinations(sets, 2), sets[:3], sets):
        yield Change(copied=tuple(sorted(frozenset().union(*group))), source=source)
    # With nearest results, the values that always match may be enough: ɲ is not quite where dʒ is.
    targets = dict.fromkeys(x for x, _ in edits.commonest(agrees)) if inventory.nearest else {}
    for target in list(targets)[:_MAX_COMBINED]:
        own = agrees & (edits.have == target)
        matches = ((near == want) & (want != 0))[own].all(axis=0) & (have != want)[own].any(axis=0)
        yield Change(copied=tuple(sorted(compress(inventory.values, matches))), source=source)
    for features in inventory.identities.values() if sets else ():
        yield Change(copied=features, source=source)


def _echoes(edits: Edits, source: Place) -> Iterator[Change]:
    """Yield insertions that take from a neighbour the features in which they vary, or all."""
    inventory = edits.inventory
    is_inserted = (edits.have == 0) & inventory.as_mask(source.tier)[edits.want]
    inserted = [want for _, want in edits.commonest(is_inserted)[:_MAX_COMBINED]]
    if inserted and source.tier in inventory.identities:
        usual, *others = inserted
        yield Change(0, (usual,), (), inventory.identities[source.tier], source)
        for some in (others[:1], others):
            varying = {feature for x in some for feature, _ in inventory.difference(usual, x)}
            yield Change(0, (usual,), (), tuple(sorted(varying)), source)
