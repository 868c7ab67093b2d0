"""Rules as learners hold them: a change, its target, and conditions on places around it."""

from collections.abc import Iterable
from typing import NamedTuple

from fstlearn.induction.inventory import BOUNDARIES, EDGE, SEGMENTS, SegmentInventory
from fstlearn.induction.positions import NUCLEI, POSITION_LABELS, WEIGHT_TIERS
from fstlearn.segments.classes import FeatureValues
from fstlearn.segments.packed import Labels

LEFT, RIGHT = -1, 1
# No place is more steps than this from its site.
REACH = 3
# In what a change writes, the segment that it read. The second is -2, and the third -3.
SAME = -1
# No change reads more segments than this.
LONGEST = 3


class Place(NamedTuple):
    """Somewhere to look from a site, which holds one label there.

    It is the segment `offset` steps to the right, or the left if negative, counting only those in
    the set `tier`. After the last of them comes the word edge, and past that no class holds. The
    tier of the boundary alone is special: one step on it asks whether a + is adjacent, whereas all
    other places look past +. With `on_output`, the place is in what the rule has already written.

    A tier of position labels counts syllables. A place that `holds_position` has the position of
    its segment in place of the segment, and is never in the output.
    """

    offset: int = 0
    tier: int = SEGMENTS
    on_output: bool = False
    holds_position: bool = False

    @property
    def side(self) -> int:
        """LEFT or RIGHT, or 0 for the target."""
        return (self.offset > 0) - (self.offset < 0)

    @property
    def counted(self) -> int:
        """The labels that a step towards the place can land on."""
        return SEGMENTS | BOUNDARIES if self.tier == BOUNDARIES else self.tier

    @property
    def is_long_distance(self) -> bool:
        """Whether any number of segments may lie between the place and its site."""
        return self.tier not in (SEGMENTS, BOUNDARIES)

    @property
    def counts_syllables(self) -> bool:
        """Whether the steps towards the place are from one nucleus to another."""
        return bool(self.tier & POSITION_LABELS)

    @property
    def nearer(self) -> list["Place"]:
        """The places that lie between this one and its site."""
        return [Place(steps, *self[1:]) for steps in range(self.side, self.offset, self.side or 1)]

    def written_tier(self, inventory: SegmentInventory) -> int:
        """Return the tier of its context in a rule, where a * passes over weaker syllables."""
        return NUCLEI if self.counts_syllables or self.tier == inventory.stressed else self.tier

    def whole(self, inventory: SegmentInventory) -> int:
        """Return the class that asks nothing of the place, but that it be inside the word."""
        if self.holds_position:
            return self.tier & POSITION_LABELS or POSITION_LABELS
        if self.counts_syllables:
            return inventory.nuclei
        return self.tier & (inventory.segments | BOUNDARIES)


TARGET = Place()
# What any learner looks at first: the target, the window either side, and an adjacent +.
NEAR_PLACES = (
    TARGET,
    *(Place(side * steps) for steps in range(1, REACH + 1) for side in (LEFT, RIGHT)),
    *(Place(side, BOUNDARIES) for side in (LEFT, RIGHT)),
)

OWN_POSITION = Place(holds_position=True)


def syllable_places(inventory: SegmentInventory, written_side: int = 0) -> list[Place]:
    """Return where to look from a nucleus: at syllables near it, and the nearest that stand out.

    Segments on `written_side` are in the output too.
    """
    places = []
    for side in (LEFT, RIGHT):
        places += [Place(side * n, NUCLEI, holds_position=True) for n in range(1, REACH + 1)]
        places += [Place(side, tier, holds_position=True) for tier in WEIGHT_TIERS]
        nuclei = [Place(side * steps, NUCLEI) for steps in range(1, REACH)]
        nuclei += [Place(side, inventory.stressed)] * bool(inventory.stressed)
        places += nuclei + [p._replace(on_output=True) for p in nuclei if side == written_side]
    return places


class Condition(NamedTuple):
    """That the label at `place` is in the set `labels`.

    An agreement also has `features`, whose values the segment at `partner` must share.
    """

    place: Place
    labels: int
    features: tuple[str, ...] = ()
    partner: Place = TARGET


class Change(NamedTuple):
    """What a rule does: it takes `reads` segments, which is 0 at a gap, and puts `writes`.

    Each item written is a label, or a segment that was read. It is given `values`, and the values
    of the `copied` features that the segment at `source` has, or with `opposite` the other ones.
    Or else `pairs` lists some labels, each with what it becomes.
    """

    reads: int = 1
    writes: Labels = (SAME,)
    values: FeatureValues = ()
    copied: tuple[str, ...] = ()
    source: Place = TARGET
    opposite: bool = False
    pairs: tuple[tuple[int, int], ...] = ()

    @property
    def symbols(self) -> Labels:
        """The labels that the change names."""
        return tuple(label for label in self.writes if label > 0)

    @property
    def inner_places(self) -> list[Place]:
        """Where the segments that are read after the first stand."""
        return [Place(offset) for offset in range(1, self.reads)]

    @property
    def features(self) -> set[str]:
        """The features that the change sets or copies."""
        return {*self.copied, *(feature for feature, _ in self.values)}


class Draft(NamedTuple):
    """A rule: make `change` to a segment of the set `target`, or at a gap, if all conditions hold.

    Conditions are sorted, so equal rules are equal drafts. Places in the output are all on one
    side, from which the rule then works through a word. Where a change reads several segments, the
    target is the first, and places count from it, so the others are classes like any context's.

    A rule that the user wrote is not taken apart. It is only a number from 1, in `trusted`.
    """

    change: Change
    target: int
    conditions: tuple[Condition, ...] = ()
    trusted: int = 0

    @property
    def classes(self) -> dict[Place, int]:
        """The class that each place of the context is asked for."""
        return {c.place: c.labels for c in self.conditions if not c.features}

    @property
    def agreements(self) -> list[Condition]:
        """The conditions that compare two places."""
        return [condition for condition in self.conditions if condition.features]

    @property
    def bound_places(self) -> list[Place]:
        """The places whose segments are rewritten with the target, copied from or compared."""
        compared = [place for c in self.agreements for place in (c.place, c.partner)]
        return self.change.inner_places + [self.change.source] * bool(self.change.copied) + compared

    @property
    def places(self) -> set[Place]:
        """Every place of the context."""
        return {*self.classes, *self.bound_places} - {TARGET}

    @property
    def written_side(self) -> int:
        """The side on which the rule reads its own output, or 0 if it applies all at once."""
        return next((place.side for place in self.places if place.on_output), 0)

    def with_conditions(self, conditions: Iterable[Condition]) -> "Draft":
        """Return the rule with these conditions instead of its own."""
        return Draft(self.change, self.target, tuple(sorted(conditions)))

    def with_class(self, place: Place, labels: int) -> "Draft":
        """Return the rule with another class at one place. With 0, the place is not asked about."""
        if place == TARGET:
            return self._replace(target=labels or self.target)
        others = [c for c in self.conditions if c.place != place or c.features]
        return self.with_conditions(others + [Condition(place, labels)] * bool(labels))

    def iterating(self, side: int) -> "Draft":
        """Return the rule with all its places on one side in the output, or with 0 on neither."""

        def moved(place: Place) -> Place:
            offset, tier, _, holds_position = place
            return Place(offset, tier, offset * side > 0 and not holds_position, holds_position)

        conditions = (Condition(moved(p), x, f, moved(q)) for p, x, f, q in self.conditions)
        change = self.change._replace(source=moved(self.change.source))
        return Draft(change, self.target, tuple(sorted(conditions)))

    def spelt_out(self, inventory: SegmentInventory) -> dict[Place, int]:
        """Return the class at every place of the context, with none skipped on the way out."""
        classes, places = self.classes, self.places
        found = {place: classes.get(place, place.whole(inventory)) for place in places}
        inner = {*self.bound_places, *(nearer for place in places for nearer in place.nearer)}
        for place in inner - {TARGET}:
            found[place] = found.get(place, place.whole(inventory)) & ~EDGE
        return dict(sorted(found.items()))
