"""What some rules leave undone, and the changes that promise most towards it."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Indices
from fstlearn.induction.drafts import LEFT, RIGHT, Change, Place
from fstlearn.induction.inventory import BOUNDARY_LABEL, SEGMENTS
from fstlearn.induction.ordered.restrictions import Scope
from fstlearn.induction.ordered.scoring import TOLERANCE, Drafts, Scorer, TrialPool
from fstlearn.induction.proposals import (
    Edits,
    copying_changes,
    doubling_changes,
    fixed_changes,
    longer_changes,
    paired_changes,
)
from fstlearn.induction.sites import Tapes, edit_sites
from fstlearn.segments import PackedWords
from fstlearn.segments.alignment import GAP_COST, align_all
from fstlearn.segments.packed import offsets_of


class Lead(NamedTuple):
    """A change, the most that it might save, the edits that it helps, and where to try it."""

    hope: float
    change: Change
    edits: Flags
    candidates: Flags


class Residue:
    """The errors of a pool's trials after some rules.

    Attributes:
        trial_bits: What each trial's errors cost.
        errors: The same for each candidate.
        edits: Those that are still needed, in the candidates that might be chosen.
        excess: How far each candidate's whole cost is above that of the best in its choice.
        candidate_of, choice_of: The candidate of each trial, and the choice of each candidate.
    """

    def __init__(self, scorer: Scorer, rules: Drafts, pool: TrialPool) -> None:
        self.scorer, self.pool = scorer, pool
        inventory, (first_candidate, first_trial, bits) = scorer.inventory, pool.choices
        self.candidate_of = np.repeat(np.arange(len(bits)), np.diff(first_trial))
        self.choice_of = np.repeat(np.arange(len(first_candidate) - 1), np.diff(first_candidate))

        derived = without_boundaries(scorer.derive(rules, pool.inputs))
        self.trial_bits = scorer.error_bits(derived, pool.outputs)
        self.errors = _sums(self.candidate_of, self.trial_bits, len(bits))
        self.excess = self.errors + bits - self._least(self.errors + bits)[self.choice_of]
        self._is_best = self.excess < TOLERANCE

        # A candidate's edits matter as far as it would beat the best one once they were made.
        is_wrong = np.bincount(self.choice_of, self.errors * self._is_best)[self.choice_of] > 0
        worth = np.clip(1 - self.excess / (self.errors + TOLERANCE), 0, 1) * is_wrong
        wrong = np.flatnonzero(worth[self.candidate_of] * self.trial_bits)
        aligned = align_all(derived.take(wrong), pool.outputs.take(wrong), scorer.edit_costs)
        self._tapes = tapes = Tapes(aligned, inventory)
        sites = edit_sites(tapes)
        scorer.budget.spend(10 * int((aligned.inputs.lengths**2).sum()), calls=120)

        trial = wrong[sites.owners]
        self._gap_bits = scorer.prices.gap / GAP_COST
        self._edit_bits = self._gap_bits * scorer.edit_costs[sites.targets, sites.outcomes]
        # Each edit of a word has an equal share of what it costs to be an exception.
        self._shares = scorer.prices.exception / np.bincount(trial)[trial]
        self._candidates = self.candidate_of[trial]
        self.edits = Edits(sites, np.arange(len(sites)), worth[self._candidates], scorer.most_edits)

    def leads(self, count: int, new_forms_only: bool) -> list[Lead]:
        """Return the most promising changes. Of those that help the same edits, the best.

        With `new_forms_only`, a change must favour some candidate that is not now the best.
        """
        code = self.scorer.tables.code
        found: dict[tuple[bytes, bool], Lead] = {}
        for change, gains in self._changes() if len(self._candidates) else ():
            self.scorer.budget.spend(10 * len(gains), calls=3)
            left = self.excess - _sums(self._candidates, gains, len(self.excess))
            saving = -self._least(left).sum()
            if (
                new_forms_only
                and saving < 1 - self._least(np.where(self._is_best, left, np.inf)).sum()
            ):
                continue
            if (hope := saving - code.change_bits(change)) > 0:
                helped = (gains > 0) & (left < 0)[self._candidates]
                lead = Lead(hope, change, helped, self._is_best | (left < 0))
                key = helped.tobytes(), bool(change.copied)
                found[key] = max(found.get(key, lead), lead, key=lambda lead: lead.hope)
        return list(_varied(list(found.values()), count)) if found else []

    def _changes(self) -> Iterator[tuple[Change, Floats]]:
        """Yield the changes that the edits suggest, with what each saves of every edit's cost."""
        edits, code, restrictions = self.edits, self.scorer.tables.code, self.scorer.restrictions
        # A change is taken to copy from the nearest surface segment, vowel or consonant.
        neighbours = {
            Place(side, tier): edits.sites[Place(side, tier, on_output=True)][edits.chosen]
            for tier in (SEGMENTS, *edits.inventory.major_classes)
            for side in (LEFT, RIGHT)
        }
        copying = (c for entry in neighbours.items() for c in copying_changes(edits, *entry))
        paired = paired_changes(edits, neighbours.values())
        changes = dict.fromkeys([*fixed_changes(edits), *copying, *paired])
        for change in sorted(changes, key=code.change_bits):
            if self.scorer.admits(change):
                case, written = code.effects.of(change)
                cases = case[neighbours[change.source]] if change.copied else 0
                yield change, self._gains(written[cases, edits.have, 0])
        if not restrictions.has_long_changes:
            return
        doublings = doubling_changes(edits) if restrictions.scope == Scope.VARIABLES else ()
        for change, made in chain(longer_changes(edits, self._tapes), doublings):
            if self.scorer.admits(change):
                yield change, made * (self._edit_bits + self._shares)

    def _gains(self, made: Indices) -> Floats:
        """Return how much of each edit's cost would be saved by making some label there."""
        want = self.edits.want
        left = self._gap_bits * self.scorer.edit_costs[made, want]
        return np.asarray(np.maximum(self._edit_bits - left, 0) + self._shares * (made == want))

    def _least(self, bits: Floats) -> Floats:
        """Return for each choice the least value of its candidates."""
        return np.minimum.reduceat(bits, self.pool.choices.first_candidate[:-1])


def without_boundaries(words: PackedWords) -> PackedWords:
    """Return words as they would be heard."""
    is_segment = words.labels != BOUNDARY_LABEL
    return PackedWords(words.labels[is_segment], offsets_of(is_segment)[words.offsets])


def _varied(found: list[Lead], count: int) -> Iterator[Lead]:
    """Yield leads best first, but think less of one whose edits others have taken up."""
    hopes, helped = np.array([x.hope for x in found]), np.array([x.edits for x in found])
    weights = np.ones(helped.shape[1])
    for _ in range(min(count, len(found))):
        best = int(np.argmax(hopes * (helped * weights).sum(axis=1) / helped.sum(axis=1)))
        yield found[best]
        hopes[best] = 0
        weights[helped[best]] /= 2


def _sums(groups: Indices, values: Floats, count: int) -> Floats:
    return np.bincount(groups, values, count).astype(np.float64)
