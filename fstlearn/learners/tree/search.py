"""The search for a node's test: the conditions that best pick out the sites where a change holds.

A test is scored by the information that it gives about those sites, less its own length. The
search adds, replaces and drops one condition at a time, trying every class at a place at once.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from itertools import starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fstlearn.base.arrays import Floats, Indices
from fstlearn.hierarchy.information import total_entropy
from fstlearn.induction import code_lengths
from fstlearn.induction.budget import Budget
from fstlearn.induction.drafts import LEFT, RIGHT, TARGET, Place
from fstlearn.induction.inventory import BOUNDARIES
from fstlearn.induction.positions import NUCLEI
from fstlearn.induction.pricing import RuleCode
from fstlearn.induction.sites import Sites
from fstlearn.learners.tree.evidence import Evidence
from fstlearn.learners.tree.nodes import NodeTest

# With this many examples and all alike, a context is that segment and not some class of it.
_EXAMPLES_TO_NARROW = 4
# Counts of negative sites are estimated from this many, so that a step's cost has a bound.
_MAX_COUNTED = 20_000
_RESTARTS = 2
_RECENT_TESTS = 16
# The work of looking for moves: for each site; for each class at a place, and each label of it.
_SITE_WORK, _CLASS_WORK, _LABEL_WORK = 1.5, 1.5, 0.04
_LEAST_IMPROVEMENT = 1e-3

_Histograms = NDArray[np.float32]


def impurity(positives: ArrayLike, negatives: ArrayLike) -> Floats:
    """Return the bits that it takes to say which of some sites are the positive ones."""
    return total_entropy(np.stack(np.broadcast_arrays(positives, negatives)), axis=0)


@lru_cache(maxsize=2)
def times_log(bits: int) -> Floats:
    """Return n log n for every n of so many bits. Entropies of counts are sums of these."""
    counts = np.arange(1 << bits)
    return np.asarray(counts * np.log2(np.maximum(counts, 1)))


def needs_direction(place: Place) -> bool:
    """Say whether a deterministic machine can see a place only by coming from its side."""
    return place.on_output or (place.is_long_distance and place.tier != NUCLEI)


@dataclass
class TreeCosts:
    """What things cost while one pair of trees grows, and the searching done so far.

    Conditions cost `weight` times their bits when tests compete, and `evidence` says what the
    winner must then pay. `direction` is the side that the machine comes from, or 0 until
    some test needs one. `tiers` are those that some node has described.
    """

    code: RuleCode
    budget: Budget
    evidence: Evidence
    weight: float
    direction: int
    tiers: frozenset[int] = frozenset()
    _known: dict[frozenset[Place], float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.askable = cache(self.code.catalogue.askable)

    def adopt(self, test: NodeTest) -> bool:
        """Keep a test's tiers at hand, and its direction. Say whether that changes any cost."""
        before = self.direction, self.tiers
        for place in sorted(filter(needs_direction, test), key=lambda place: not place.on_output):
            self.direction = self.direction or place.side
        self.tiers |= {place.tier for place in test if place.is_long_distance}
        if is_new := before != (self.direction, self.tiers):
            self._known.clear()
        return is_new

    @cached_property
    def list_bits(self) -> Floats:
        """The cost of a list of one segment, of two, and so on."""
        counts = range(1, self.code.inventory.width + 1)
        return np.array(list(map(self.code.catalogue.list_bits, counts)))

    def places_bits(self, places: frozenset[Place]) -> float:
        """Return the cost of a test's places, which is infinite if one is not yet written."""
        if places not in self._known:
            read = {place.side for place in places if place.on_output}
            sides = {place.side for place in places if needs_direction(place)} | {self.direction}
            bits = self.code.places_bits(places, self.tiers & {place.tier for place in places})
            bits += code_lengths.AGAINST_DIRECTION * (len(sides - {0}) > 1)
            self._known[places] = np.inf if len((read | {self.direction}) - {0}) > 1 else bits
        return self._known[places]


class ScoredTest(NamedTuple):
    """A test, the sites of each sort that pass it, its information gain and its cost."""

    test: NodeTest
    positives: int
    negatives: int
    gain: float
    bits: float

    @property
    def saving(self) -> float:
        """The bits by which the test shortens the description of the data."""
        return self.gain - self.bits


@dataclass(frozen=True)
class NodeSearch:
    """The sites that a change would mend and would not, among `total` sites at the node.

    `required` is a place that must be paid for whether or not it has a condition, and
    `is_exception` says that some rule already applies at these sites.
    """

    sites: Sites
    costs: TreeCosts
    places: tuple[Place, ...]
    positives: Indices
    negatives: Indices
    total: int
    required: Place
    is_exception: bool

    def best(self) -> ScoredTest:
        """Climb from the empty test and, unless that is perfect, from other first steps too."""
        found = self.climb({})
        if not self.is_perfect(found):
            start = {TARGET: found.test[TARGET]} if TARGET in found.test else {}
            moves = self._moves(start, [place for place in self.places if place != TARGET])
            untried = [test for _, test in moves if not test.keys() <= found.test.keys()]
            others = [self.climb(test) for test in untried[:_RESTARTS]]
            found = max([found, *others], key=lambda scored: scored.saving)
        return found

    def best_part(self) -> ScoredTest:
        """Climb from the empty test, and from the commonest segment in each nearest place.

        Where s _ z and t _ d both hold, no one condition shows any gain, so the first is forced.
        """
        starts: list[NodeTest] = [{}]
        for place in self.places:
            if place in (TARGET, Place(LEFT), Place(RIGHT)):
                commonest = np.bincount(self.sites[place][self.positives]).argmax()
                seed = {place: 1 << int(commonest)}
                moves = self._moves(seed, [other for other in self.places if other != place])
                starts += [test for _, test in moves[:1]]
        return max(map(self.climb, starts), key=lambda scored: scored.saving)

    def climb(self, test: NodeTest, max_negatives: int | None = None) -> ScoredTest:
        """Improve a test until no one change helps, letting through at most `max_negatives`."""
        current = self.score(test)
        while True:
            key = max_negatives, frozenset(current.test.items())
            if key not in self._steps:
                self._steps[key] = self._step(current, max_negatives)
            if self._steps[key].saving < current.saving + _LEAST_IMPROVEMENT:
                return current
            current = self._steps[key]

    def _step(self, current: ScoredTest, max_negatives: int | None) -> ScoredTest:
        """Return the best test that adds, replaces or drops one condition."""
        test = current.test
        options = [self.score(_without(test, place)) for place in test]
        moves = self._moves(test, [s for s in self.places if s not in test], max_negatives)
        for place in test:
            moves += self._moves(_without(test, place), self._rivals(place, test), max_negatives)
        options += [self.score(max(moves, key=lambda move: move[0])[1])] if moves else []
        allowed = [o for o in options if max_negatives is None or o.negatives <= max_negatives]
        return max(allowed, key=lambda scored: scored.saving, default=current)

    def wider(self, found: ScoredTest, more_negatives: int) -> Iterator[ScoredTest]:
        """Yield tests that lose no positive site, with one condition dropped or at its shortest."""
        catalogue, covered = self.costs.code.catalogue, self._passing(found.test)[0]
        for place in found.test:
            rest = _without(found.test, place)
            yield self.score(rest)
            # What is nearest on a tier is often simply adjacent.
            places = [place, *[Place(place.side)] * place.is_long_distance]
            wanted, unwanted = (
                self._histograms(sites, places) @ catalogue.matrix
                for sites in (covered, self._passing(rest)[1])
            )
            is_open = np.array(list(map(self.costs.askable, places)))
            is_open &= (wanted >= wanted.max()) & (unwanted <= found.negatives + more_negatives)
            for other, bits in zip(
                places, np.where(is_open, catalogue.bits + unwanted, np.inf), strict=True
            ):
                if bits.min() < np.inf:
                    wider = self.score(rest | {other: catalogue.classes[bits.argmin()].labels})
                    yield from [wider] * (wider.positives >= found.positives)

    @cached_property
    def _steps(self) -> dict[Hashable, ScoredTest]:
        """The steps already taken, since climbs from different starts soon meet."""
        return {}

    def narrowed(self, found: ScoredTest) -> NodeTest:
        """Name a context by its one attested segment, and drop what that makes needless."""
        test = dict(found.test)
        covered = self.sites.passing(test, self.positives)
        for place in test if len(covered) >= _EXAMPLES_TO_NARROW else ():
            labels = np.unique(self.sites[place][covered])
            if (
                len(labels) == 1
                and place not in (TARGET, self.required)
                and not place.holds_position
            ):
                test[place] = 1 << int(labels[0])
        for place in found.test:
            shorter = self.score(_without(test, place))
            if place != TARGET and shorter.negatives <= found.negatives:
                test = shorter.test
        return test

    def score(self, test: NodeTest) -> ScoredTest:
        """Count exactly what a test lets through."""
        passed = list(map(len, self._passing(test)))
        gain = self.gain(*passed)
        bits = self._places_bits(test) + self._classes_bits(test)
        return ScoredTest(test, passed[0], passed[1], float(gain), self.costs.weight * bits)

    def is_perfect(self, found: ScoredTest) -> bool:
        """Say whether a test lets through all the positive sites and no others."""
        return not found.negatives and found.positives == len(self.positives)

    def within(self, test: NodeTest) -> "NodeSearch":
        """Return the search among only the sites that pass a test."""
        positives, negatives = self._passing(test)
        places = tuple(place for place in self.places if self._places_bits(test, place) < np.inf)
        total = len(positives) + len(negatives)
        return replace(self, places=places, positives=positives, negatives=negatives, total=total)

    def gain(self, positives: ArrayLike, negatives: ArrayLike) -> Floats:
        """Return the information that a test gives, if it gathers the positive sites."""
        wanted, others = len(self.positives), self.total - len(self.positives)
        inside, outside = np.asarray(positives, np.int64), np.asarray(negatives, np.int64)
        term, passed = times_log(len(self.sites).bit_length()), inside + outside
        gain = term[inside] + term[wanted - inside] + term[outside] + term[others - outside]
        gain -= term[passed] + term[self.total - passed]
        gain += term[self.total] - term[wanted] - term[others]
        gain += code_lengths.WRONG_SITE * np.maximum(inside - outside, 0)
        return np.asarray(gain * (inside * others >= outside * wanted))

    def _rivals(self, place: Place, test: NodeTest) -> list[Place]:
        """A condition may give way to another in its place, or to a free one on the same side."""
        return [place, *(s for s in self.places if s.side == place.side and s not in test)]

    def _moves(
        self, test: NodeTest, places: list[Place], max_negatives: int | None = None
    ) -> list[tuple[float, NodeTest]]:
        """Return for each place the best test with a condition there, and its saving, sorted."""
        catalogue, weight = self.costs.code.catalogue, self.costs.weight
        costs = {place: self._places_bits(test, place) for place in places}
        places = [place for place in places if costs[place] < np.inf]
        if not places:
            return []
        work = _SITE_WORK * (len(self.positives) + len(self.negatives))
        work += len(places) * (
            _CLASS_WORK * len(catalogue.bits) + _LABEL_WORK * catalogue.matrix.size
        )
        self.costs.budget.spend(work, calls=22)
        wanted, unwanted = (self._histograms(sites, places) for sites in self._passing(test))
        positives, negatives = wanted @ catalogue.matrix, unwanted @ catalogue.matrix
        is_open = (positives > 0) & np.array(list(map(self.costs.askable, places)))
        if max_negatives is not None:
            is_open &= negatives <= max_negatives
        savings = np.full(positives.shape, -np.inf)
        savings[is_open] = self.gain(positives[is_open], negatives[is_open])
        savings -= weight * catalogue.bits
        lists = self._best_lists(wanted, unwanted) if max_negatives is None else None

        moves, paid = [], self._classes_bits(test)
        for row, place in enumerate(places):
            column = int(savings[row].argmax())
            saving, labels = savings[row, column], catalogue.classes[column].labels
            if (
                lists
                and lists[0][row] > saving + 1
                and place.tier != BOUNDARIES
                and not place.holds_position
            ):
                saving, labels = lists[0][row], _listed(lists[1][row])
            if saving > -np.inf:
                saving -= weight * (paid + costs[place])
                moves.append((float(saving), test | {place: labels}))
        return sorted(moves, key=lambda move: -move[0])

    def _best_lists(
        self, wanted: _Histograms, unwanted: _Histograms
    ) -> tuple[Floats, list[Indices]]:
        """Segments that form no natural class can be listed: the best are the most often right."""
        order = np.argsort(-wanted / (wanted + unwanted + 0.5), axis=1, kind="stable")
        order = order[:, : max(int((wanted > 0).sum(axis=1).max()), 1)]
        rows = np.arange(len(order))[:, None]
        inside = (counts[rows, order].cumsum(1) for counts in (wanted, unwanted))
        bits = self.costs.list_bits[: order.shape[1]]
        savings = self.gain(*inside) - self.costs.weight * bits
        lengths = savings.argmax(axis=1) + 1
        return savings.max(axis=1), [row[:n] for row, n in zip(order, lengths, strict=True)]

    def _passing(self, test: NodeTest) -> tuple[Indices, Indices]:
        """Return the sites of each sort that pass, starting from a recent part of the test."""
        key, recent = frozenset(test.items()), self._passed
        part = max((known for known in recent if known <= key), key=len, default=frozenset())
        positives, negatives = recent.get(part, (self.positives, self.negatives))
        rest = dict(item for item in test.items() if item not in part)
        recent[key] = self.sites.passing(rest, positives), self.sites.passing(rest, negatives)
        if len(recent) > _RECENT_TESTS:
            del recent[next(iter(recent))]
        return recent[key]

    @cached_property
    def _passed(self) -> dict[frozenset[tuple[Place, int]], tuple[Indices, Indices]]:
        return {}

    def _histograms(self, sites: Indices, places: list[Place]) -> _Histograms:
        counted = sites[:: len(sites) // _MAX_COUNTED + 1]
        width = self.sites.inventory.width
        rows = [np.bincount(self.sites[p].take(counted), minlength=width)[:width] for p in places]
        return np.array(rows, dtype=np.float32) * np.float32(len(sites) / max(len(counted), 1))

    def _places_bits(self, test: NodeTest, *more: Place) -> float:
        return self.costs.places_bits(frozenset((*test, self.required, *more)))

    def _classes_bits(self, test: NodeTest) -> float:
        return sum(starmap(self.costs.code.catalogue.class_bits, test.items()))


def _listed(labels: Indices) -> int:
    return sum(1 << label for label in labels.tolist())


def _without(test: NodeTest, place: Place) -> NodeTest:
    return {other: labels for other, labels in test.items() if other != place}
