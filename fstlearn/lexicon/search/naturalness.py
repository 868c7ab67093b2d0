"""The code for rules that are learned from a few words whose inputs are free.

Much can then be fitted by chance: some small tier, pair of contexts or class such as [-lateral]
will tell nearly any few words from the rest. Real contexts are mostly vowels, consonants and the
word edge, or else share a value with what the rule makes. Those are short here, and others longer.
"""

from functools import cache
from itertools import product

from fstlearn.base.arrays import bits_of
from fstlearn.induction import code_lengths
from fstlearn.induction.drafts import RIGHT, TARGET, Change, Condition, Draft, Place
from fstlearn.induction.inventory import BOUNDARIES, EDGE, SEGMENTS, SegmentInventory
from fstlearn.induction.positions import NUCLEI, WEIGHT_TIERS
from fstlearn.induction.pricing import RuleCode
from fstlearn.induction.proposals import DOUBLINGS

# A class with more than this share of the vowels or the consonants only leaves a few out.
_LOOSE_SHARE = 0.6
# A value that this share of all segments have is nothing to assimilate to.
_TRIVIAL_SHARE = 0.8
_ECHOED_FEATURES = 3


class NaturalCode(RuleCode):
    """Prices rules by how like those of real languages they are."""

    def __init__(self, inventory: SegmentInventory) -> None:
        super().__init__(inventory)
        self._majors = [labels & inventory.attested for labels in inventory.major_classes]
        self._triggers, self._doubt = cache(self._triggers_of), cache(self._doubt_about)

    def _parts_bits(self, draft: Draft) -> float:
        change, target = draft.change, draft.target & self.inventory.attested
        bits = super()._parts_bits(draft)
        for place, labels in draft.classes.items():
            segments = labels & self.inventory.attested
            if place in (change.source, *change.inner_places) or any(
                not segments & ~trigger for trigger in self._triggers(change, target)
            ):
                bits -= self._doubt(place, labels)
        is_mixed = change.reads and self.inventory.is_mixed(target & self.altered(change))
        is_two = (is_mixed and not change.writes) or self._ignores_its_second(draft)
        # What tells the vowels apart is no short way to name some features of a consonant.
        kinds = [kind for kind, own in self.inventory.identities.items() if own == change.copied]
        is_foreign = bool(change.reads and kinds) and not any(target & kind for kind in kinds)
        bits += code_lengths.TWO_PROCESSES * is_two + code_lengths.IDENTITY * is_foreign
        return bits + code_lengths.LOOSE_CLASS * is_mixed

    def _ignores_its_second(self, draft: Draft) -> bool:
        """Say whether two segments merge in one whose new values are not length or the second's."""
        if draft.change.reads != 2:
            return False
        inventory, length = self.inventory, self.inventory.table.find_feature("long")
        values = tuple(value for value in draft.change.values if value[0] != length)
        second = draft.classes.get(Place(RIGHT), SEGMENTS) & inventory.attested
        return bool(second & ~inventory.having(values))

    def _change_bits(self, change: Change) -> float:
        """An echo vowel names no segment and no features. Its tier is cost enough."""
        is_from_a_vowel = change.source.tier in self.inventory.major_classes[:1]
        if not change.reads and is_from_a_vowel and len(change.copied) >= _ECHOED_FEATURES:
            return code_lengths.INSERTION_OR_DELETION
        bits = super()._change_bits(change) + code_lengths.IDENTITY * (change in DOUBLINGS)
        # Glides and glottals are what languages put between vowels.
        others = sum(self._majors[1:]) & ~self.inventory.glides & ~self.inventory.glottals
        is_unusual = not change.reads and any(others >> x & 1 for x in change.symbols)
        return bits + code_lengths.UNUSUAL_INSERTION * is_unusual

    def _condition_bits(self, condition: Condition) -> float:
        place, labels, features, _ = condition
        bits = super()._condition_bits(condition)
        if features:
            is_partial = features not in self.inventory.identities.values()
            return bits + code_lengths.PARTIAL_AGREEMENT * is_partial
        if self._is_diacritic(labels):
            return code_lengths.DIACRITIC
        bits += code_lengths.ABSENCE * (labels == EDGE and self._is_on_small_tier(place))
        is_coda = labels & EDGE and labels & self.inventory.attested in self._majors[1:]
        bits -= code_lengths.CODA_DISCOUNT * (is_coda and place.side == RIGHT)
        return bits - code_lengths.EDGE_DISCOUNT * (labels == EDGE) + self._doubt(place, labels)

    def _places_bits(self, places: frozenset[Place], known: frozenset[int] = frozenset()) -> float:
        """A second context costs twice as much as elsewhere, since there are so many pairs."""
        around = places - {TARGET}
        tiers = {place.written_tier(self.inventory) for place in around}
        small = {place.tier for place in around if self._is_on_small_tier(place)}
        unusual = len(small) * (len(tiers) > 1) + sum(p.tier in WEIGHT_TIERS for p in places)
        further = len({SEGMENTS if tier == BOUNDARIES else tier for tier in tiers}) - 1
        special = sum(place.tier != SEGMENTS for place in around)
        return (
            super()._places_bits(places, known)
            + code_lengths.UNUSUAL_TIER * unusual
            + code_lengths.FURTHER_CONTEXT * max(further, 0)
            + code_lengths.SPECIAL_PLACE * special
        )

    def _is_on_small_tier(self, place: Place) -> bool:
        usual = SEGMENTS, BOUNDARIES, NUCLEI, *self.inventory.major_classes
        return place.written_tier(self.inventory) not in usual

    def _doubt_about(self, place: Place, labels: int) -> float:
        """Return what a class costs besides, if it has nothing to do with the change."""
        attested = self.inventory.attested
        if (segments := labels & attested) in (0, *self._majors) or self._is_diacritic(labels):
            return 0.0
        if segments == place.whole(self.inventory) & attested:
            return code_lengths.LOOSE_CLASS * (not place.is_long_distance)
        sizes = (((segments & major).bit_count(), major.bit_count()) for major in self._majors)
        leaves_few_out = any(_LOOSE_SHARE * n < x < n for x, n in sizes)
        is_loose = leaves_few_out or self.inventory.is_mixed(segments)
        steps = min(abs(place.offset), 2)
        return code_lengths.UNRELATED_CLASS * steps + code_lengths.LOOSE_CLASS * is_loose

    def _is_diacritic(self, labels: int) -> bool:
        return labels.bit_count() == 1 and bool(labels & self.inventory.diacritics)

    def _triggers_of(self, change: Change, target: int) -> list[int]:
        """Return classes beside which a change assimilates, or parts a cluster or two alike."""
        inventory, values = self.inventory, set(change.values)
        if change.reads and (change.symbols or change.pairs):
            pairs = change.pairs or product(bits_of(target), change.symbols[:1])
            differences = [{*inventory.difference(old, new)} for old, new in pairs if old != new]
            values = set.intersection(*differences) if differences else set()
        elif change.reads != len(change.writes):
            own = sum(1 << label for label in change.symbols) or target
            alike = [x for x in inventory.single_values if not own & ~x and self._is_marked(x, own)]
            is_anaptyxis = not change.reads and any(own & vowels for vowels in self._majors[:1])
            return alike + self._majors[1:] * is_anaptyxis
        classes = (inventory.having((value,)) & inventory.attested for value in values)
        most = _TRIVIAL_SHARE * inventory.attested.bit_count()
        return [labels for labels in classes if labels.bit_count() < most]

    def _is_marked(self, labels: int, own: int) -> bool:
        """Say whether a class has at most half the vowels or consonants, whichever `own` are."""
        majors = [major for major in self._majors if major & own]
        return labels & self.inventory.attested not in self._majors and any(
            2 * (labels & major).bit_count() <= major.bit_count() for major in majors
        )
