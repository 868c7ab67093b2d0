"""Where a change should apply: a search for its target and context, from general to specific.

The change is made at one site at a time, and the later rules run, to learn what each site would
gain or lose. A rule is then a conjunction of literals, and its worth is the sum over its sites,
with each choice at the candidate that then does best. All literals are scored in one pass.
"""

from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.base.jit import compiled, inlined, inner
from fstlearn.induction import code_lengths
from fstlearn.induction.drafts import Change, Draft
from fstlearn.induction.inventory import LabelArray
from fstlearn.induction.ordered import kernels
from fstlearn.induction.ordered.kernels import Choices, Trials
from fstlearn.induction.ordered.literals import Holding, Literals
from fstlearn.induction.ordered.residue import Lead, Residue
from fstlearn.induction.ordered.scoring import Drafts, Scorer
from fstlearn.induction.ordered.tables import MAX_CONDITIONS
from fstlearn.induction.pricing import surcharged
from fstlearn.segments import PackedWords
from fstlearn.segments.packed import offsets_of

_MAX_LITERALS = 320
_WIDTH = 7
_RULES_KEPT = 3
# A rule is pursued only if it might save this share of what the best so far does.
SHARE_OF_BEST = 0.3


class SiteGains(NamedTuple):
    """What a change gains at each site, the labels around it, and whose site it is.

    Where either of two sites would mend a word, a `joint` site after them takes back both gains
    from a rule that covers the two.
    """

    gains: Floats
    around: LabelArray
    joint: Indices
    choices: Choices
    errors: Floats


class _Prices(NamedTuple):
    """What conjunctions of some literals cost, apart from the `root`, which has none.

    `bits` and `at` are those of `Literals`, for the chosen ones. `source` is the place that the
    change copies from. A rule counts `weight` times, once it has been `surcharged`.
    """

    root: float
    bits: Floats
    at: Indices
    place_bits: Floats
    further_place_bits: Floats
    source: int
    weight: float
    usual_rule: float
    long_rule_share: float


def try_change(residue: Residue, lead: Lead, inputs: PackedWords, later: Drafts) -> SiteGains:
    """Try a change on the trials' `inputs`, which have been through the rules before `later`."""
    scorer, tables = residue.scorer, residue.scorer.tables
    rule = tables.number(Draft(lead.change, scorer.inventory.segments))
    numbers = tables.numbers(later)
    # The trifle that changes cost is not in the residue, so it must not count here.
    trials = Trials.of(inputs, residue.pool.outputs, np.zeros(len(inputs)))
    chosen = np.flatnonzero(lead.candidates[residue.candidate_of])
    places = scorer.literals.place_numbers
    owners, gains, around, read = kernels.try_sites(
        rule, numbers, scorer.arrays, trials, chosen, residue.trial_bits, scorer.prices, places
    )
    scorer.spend(read, len(later), residue.pool, calls=4)
    scorer.budget.spend(around.size, 0)
    repeats = 1 + _repeats_the_last(lead.change, owners, gains, around)
    kept = np.repeat(np.arange(len(gains)), repeats)
    joint = np.flatnonzero(kept[1:] == kept[:-1]) + 1
    gains = gains[kept]
    gains[joint] *= -2
    candidates = np.flatnonzero(lead.candidates)
    counts = np.bincount(residue.candidate_of[owners[kept]], minlength=len(lead.candidates))
    choices = Choices(
        offsets_of(np.bincount(residue.choice_of[candidates])),
        offsets_of(counts[candidates]),
        residue.excess[candidates],
    )
    return SiteGains(gains, around[kept], joint, choices, residue.errors[candidates])


def _repeats_the_last(
    change: Change, owners: Indices, gains: Floats, around: LabelArray
) -> Indices:
    """Mark the sites that mend a word just as the one before does: either t of tt, deleted."""
    same = np.zeros(len(gains), dtype=np.int64)
    if not change.reads or not change.writes:
        is_alike = (owners[1:] == owners[:-1]) & (around[1:, 0] == around[:-1, 0])
        same[1:] = is_alike & (gains[1:] > 1) & (gains[1:] == gains[:-1])
    return same


def best_rules(scorer: Scorer, change: Change, sites: SiteGains, floor: float) -> list[Draft]:
    """Return the best rules that make a change, and might save more than `floor` bits.

    Args:
        scorer: What prices the rules, and counts the work.
        change: What the rules are to do.
        sites: What the change gains at each site, from `try_change`. Some gain must be positive.
        floor: The least saving that is of interest.
    """
    literals, weight = scorer.literals, scorer.rule_weight
    root = scorer.tables.code.least_bits(Draft(change, scorer.inventory.segments))
    chosen = _promising(literals, change, sites, weight, floor + weight * root)
    holding = literals.holding(sites.around, chosen)
    holding[sites.joint] &= holding[sites.joint - 2]
    prices = _Prices(
        root,
        literals.bits[chosen],
        literals.at[chosen],
        literals.place_bits,
        literals.further_place_bits,
        literals.places.index(change.source),
        float(weight),
        code_lengths.USUAL_RULE,
        code_lengths.LONG_RULE_SHARE,
    )
    good, bad = (np.maximum(sign * sites.gains, 0).sum() for sign in (1, -1))
    base_rate = min(good / (good + bad), 0.4)
    worths, rows, work = _beam(
        holding, sites.gains, sites.choices, sites.errors, prices, base_rate, float(floor)
    )
    scorer.budget.spend(holding.size + work, calls=24)
    found = [
        (worth, tuple(literal for literal in row if literal >= 0))
        for worth, row in zip(worths.tolist(), rows.tolist(), strict=True)
        if worth > floor
    ]
    # Runners-up that are no longer are kept too, since one may do better once it iterates.
    best = [each for _, each in sorted(found, reverse=True)]
    shortest = {len(each): each for each in reversed(best) if len(each) < len(best[0])}
    alike = [each for each in best if len(each) == len(best[0])]
    kept = dict.fromkeys([*best[:_RULES_KEPT], *alike, *shortest.values()])
    rules = (literals.conjoin(change, chosen[list(each)].tolist()) for each in kept)
    return [rule for rule in dict.fromkeys(rules) if rule is not None]


def _promising(
    literals: Literals, change: Change, sites: SiteGains, weight: float, least: float
) -> Indices:
    """Return the literals that best tell gain from harm, of those that might gain `least`."""
    helps = sites.gains > 0
    harmed = np.flatnonzero(~helps)
    harmed = harmed[:: len(harmed) // 400 + 1]
    gained = literals.weigh(sites.around[helps], sites.gains[helps])
    good = gained / sites.gains[helps].sum()
    bad = literals.weigh(sites.around[harmed], np.ones(len(harmed))) / max(len(harmed), 1)
    bits = literals.bits + literals.place_bits[literals.at[:, 1]]
    merit = good * good / (good + bad + 0.1) / (bits + 4)
    merit *= literals.askable(change.reads) & (gained - weight * literals.bits > least)
    useful = np.flatnonzero(merit > 0)
    return np.sort(useful[np.argsort(-merit[useful], kind="stable")[:_MAX_LITERALS]])


_surcharged = inlined(surcharged)


@compiled
def _beam(
    holding: Holding,
    gains: Floats,
    choices: Choices,
    errors: Floats,
    prices: _Prices,
    base_rate: float,
    floor: float,
) -> tuple[Floats, Indices, float]:
    """Return the best conjunctions of each length: their worth, their literals, and the work.

    Literals are padded with -1. A conjunction is a node, of which there are `_WIDTH` for each
    length. Its `nearest` is the least that each place adds to one that it has already.
    """
    sites, width = holding.shape
    nodes, places = _WIDTH * (MAX_CONDITIONS + 1), len(prices.place_bits)
    literals = np.full((nodes, MAX_CONDITIONS), -1)
    own_bits, nearest = np.zeros(nodes), np.zeros((nodes, places))
    own_bits[0] = prices.root
    for place in range(places):
        nearest[0, place] = prices.further_place_bits[prices.source, place]
    worths = np.zeros(_RULES_KEPT * MAX_CONDITIONS)
    found = np.full((len(worths), MAX_CONDITIONS), -1)
    covered, count, best, work = np.ones((1, sites), np.uint8), 0, -np.inf, 0.0
    for length in range(MAX_CONDITIONS):
        saved, hoped = _narrow(covered, holding, gains, choices, errors)
        bits, cost = np.zeros(saved.shape), np.zeros(saved.shape)
        leaders = np.zeros((_RULES_KEPT + 1, 4))
        first, kept = length * _WIDTH, 0
        for row in range(len(covered)):
            node = first + row
            for literal in range(width):
                total = own_bits[node] + prices.bits[literal]
                for side in range(1 + (prices.at[literal, 0] != prices.at[literal, 1])):
                    place = prices.at[literal, side]
                    is_near = nearest[node, place] < np.inf
                    total += nearest[node, place] if is_near else prices.place_bits[place]
                bits[row, literal] = total
                total = _surcharged(total, prices.usual_rule, prices.long_rule_share)
                cost[row, literal] = prices.weight * total
            for earlier in range(length):
                cost[row, literals[node, earlier]] = np.inf
            for literal in range(width):
                worth = saved[row, literal] - cost[row, literal]
                kept = _keep(leaders, kept, worth, saved, hoped, row, literal)
        for rank in range(kept):
            row, literal = int(leaders[rank, 2]), int(leaders[rank, 3])
            for earlier in range(length):
                found[count, earlier] = literals[first + row, earlier]
            found[count, length], worths[count] = literal, saved[row, literal] - cost[row, literal]
            best, count = max(best, worths[count]), count + 1
        least = max(floor, SHARE_OF_BEST * best) + 2
        leaders, kept = np.zeros((_WIDTH + 1, 4)), 0
        for row in range(len(covered)):
            for literal in range(width):
                most, net = hoped[row, literal], saved[row, literal]
                if most > 0 and most - net > 1 and most - cost[row, literal] > least:
                    # FOIL's measure: what is covered, by how far its precision has come towards 1.
                    promise = most * (1 - np.log(most / (2 * most - net)) / np.log(base_rate))
                    promise -= cost[row, literal]
                    kept = _keep(leaders, kept, promise, saved, hoped, row, literal)
        work += 6 * saved.size
        narrower = np.zeros((kept, sites), np.uint8)
        for rank in range(kept):
            row, literal = int(leaders[rank, 2]), int(leaders[rank, 3])
            parent, node = first + row, first + _WIDTH + rank
            for earlier in range(length):
                literals[node, earlier] = literals[parent, earlier]
            literals[node, length], own_bits[node] = literal, bits[row, literal]
            for place in range(places):
                one = prices.further_place_bits[prices.at[literal, 0], place]
                other = prices.further_place_bits[prices.at[literal, 1], place]
                nearest[node, place] = min(nearest[parent, place], min(one, other))
            for site in range(sites):
                narrower[rank, site] = covered[row, site] & holding[site, literal]
                work += narrower[rank, site] * width / 10
        if not kept:
            break
        covered = narrower
    return worths[:count], found[:count], work


@inner
def _keep(
    leaders: Floats, kept: int, value: float, saved: Floats, hoped: Floats, row: int, literal: int
) -> int:
    """Put a cell among the best, unless a better one covers the same sites. Return their number.

    A leader is its value, its coverage, its row and its literal. The last row is spare.
    """
    value, room = np.rint(100 * value), len(leaders) - 1
    if value == -np.inf or (kept == room and value <= leaders[kept - 1, 0]):
        return kept
    coverage = np.rint(saved[row, literal]) + 1e6 * np.rint(max(hoped[row, literal], 0.0))
    at = 0
    while at < kept and leaders[at, 1] != coverage:
        at += 1
    if at < kept and value <= leaders[at, 0]:
        return kept
    kept = min(kept + (at == kept), room)
    while at and value > leaders[at - 1, 0]:
        for column in range(4):
            leaders[at, column] = leaders[at - 1, column]
        at -= 1
    leaders[at, 0], leaders[at, 1], leaders[at, 2], leaders[at, 3] = value, coverage, row, literal
    return kept


@compiled
def _narrow(
    covered: Holding, literals: Holding, gains: Floats, choices: Choices, errors: Floats
) -> tuple[Floats, Floats]:
    """Return what each rule would save with each literal added, and would if it did no harm.

    covered[rule, site] and literals[site, literal] say what holds where. The runs of `choices`
    are runs of sites, and its bits are what each candidate costs beyond its choice's best. No
    candidate can save more than its `errors` cost.
    """
    width = literals.shape[1]
    saved, hoped = np.zeros((len(covered), width)), np.zeros((len(covered), width))
    sums, best = np.zeros((2, width), np.float32), np.zeros((2, width), np.float32)
    for rule in range(len(covered)):
        for choice in range(len(choices.first_candidate) - 1):
            untouched, is_fresh = np.float32(-np.inf), True
            for candidate in range(
                choices.first_candidate[choice], choices.first_candidate[choice + 1]
            ):
                is_touched, extra = False, np.float32(choices.bits[candidate])
                for site in range(
                    choices.first_trial[candidate], choices.first_trial[candidate + 1]
                ):
                    if covered[rule, site]:
                        is_touched, gain = True, np.float32(gains[site])
                        side = 1 if gain < 0 else 0
                        for literal in range(width):
                            sums[side, literal] += gain * np.float32(literals[site, literal])
                if not is_touched:
                    untouched = max(untouched, -extra)
                    continue
                most = np.float32(errors[candidate])
                for literal in range(width):
                    good = min(sums[0, literal], most) - extra
                    net = good + sums[1, literal]
                    best[0, literal] = net if is_fresh else max(best[0, literal], net)
                    best[1, literal] = good if is_fresh else max(best[1, literal], good)
                    sums[0, literal] = sums[1, literal] = 0
                is_fresh = False
            if not is_fresh:
                for literal in range(width):
                    saved[rule, literal] += max(best[0, literal], untouched)
                    hoped[rule, literal] += max(best[1, literal], untouched)
    return saved, hoped
