"""Small edits to a rule or to the order of rules, each to be scored exactly."""

from collections.abc import Iterator
from itertools import islice

from fstlearn.base.arrays import bits_of
from fstlearn.induction.catalogue import Catalogue
from fstlearn.induction.drafts import LEFT, RIGHT, TARGET, Change, Draft, Place
from fstlearn.induction.inventory import BOUNDARIES, EDGE, SEGMENTS, SegmentInventory
from fstlearn.induction.ordered.scoring import Drafts
from fstlearn.induction.pricing import RuleCode, constant_values

_MAX_SHORTER_CLASSES = 8


def placements(rules: Drafts, rule: Draft) -> list[Drafts]:
    """Return the rules with one more at each position, the last first."""
    return [(*rules[:at], rule, *rules[at:]) for at in range(len(rules), -1, -1)]


def without(rules: Drafts, *positions: int) -> Drafts:
    """Return the rules but those at some positions."""
    return tuple(rule for at, rule in enumerate(rules) if at not in positions)


def added(rules: Drafts, before: Drafts) -> Drafts:
    """Return the rules that an earlier grammar did not have."""
    return tuple(rule for rule in rules if rule not in before)


def directions(rule: Draft) -> list[Draft]:
    """Return the rule as it applies at once, rightward and leftward."""
    return list(dict.fromkeys(map(rule.iterating, (0, LEFT, RIGHT))))


def can_feed_itself(rule: Draft) -> bool:
    """Say whether a rule changes features and has segments like its target in its context."""
    classes = {place: place.tier for place in rule.places} | rule.classes
    return bool(rule.change.features) and any(labels & rule.target for labels in classes.values())


def revisions(rule: Draft, code: RuleCode) -> list[Draft]:
    """Return the rules that differ from one in a single respect."""
    inventory = code.inventory
    if rule.trusted:
        return []
    found = [
        *directions(rule),
        *_other_changes(rule, inventory),
        *_looser_agreements(rule, inventory),
    ]
    classes = [(TARGET, rule.target)] * bool(rule.change.reads)
    for place, labels in (*classes, *rule.classes.items()):
        found += directions(rule.with_class(place, 0))
        if place.holds_position:
            found += [rule.with_class(place, c) for c in code.catalogue.simple_classes(place)]
        elif labels != BOUNDARIES:
            found += [
                rule.with_class(place, c) for c in _other_classes(place, labels, code.catalogue)
            ]
            found += _on_other_tiers(rule, place, labels, inventory)
    if rule.target & code.lacking_results(rule.change):
        found += [rule._replace(target=rule.target & c) for c in inventory.single_values]
    return [other for other in dict.fromkeys(found) if other != rule]


def _other_classes(place: Place, labels: int, catalogue: Catalogue) -> Iterator[int]:
    """Yield the class with and without the edge, and shorter classes that have most of it."""
    if place.offset:
        yield labels ^ EDGE
    edge, segments = labels & EDGE, labels & ~EDGE
    if not segments:
        yield from (EDGE | major & place.tier for major in catalogue.inventory.major_classes)
        return
    bits = catalogue.class_bits(place, segments)
    shorter = []
    for length, members, _ in catalogue.segment_classes:
        if length > bits:
            break
        if 2 * (members & segments).bit_count() >= segments.bit_count():
            shorter.append(members & place.tier)
    shorter.sort(key=lambda c: 4 * (segments & ~c).bit_count() + (c & ~segments).bit_count())
    yield from (edge | c for c in islice(dict.fromkeys(shorter), _MAX_SHORTER_CLASSES))


def _on_other_tiers(
    rule: Draft, place: Place, labels: int, inventory: SegmentInventory
) -> Iterator[Draft]:
    if abs(place.offset) == 1:
        # On a tier of its own, a segment may be at any distance.
        own = [labels] * (
            place.is_long_distance and labels.bit_count() == 1 and labels == rule.target
        )
        for tier in (SEGMENTS, *inventory.major_classes, *own):
            moved = place._replace(tier=tier)
            if moved not in rule.places and labels & (tier | EDGE):
                yield rule.with_class(place, 0).with_class(moved, labels & (tier | EDGE))


def _other_changes(rule: Draft, inventory: SegmentInventory) -> Iterator[Draft]:
    """Yield the rule with a feature fewer, with features for a symbol, or as an assimilation."""
    change = rule.change
    for symbol in change.symbols * (change.reads == 1):
        for segment in bits_of(rule.target)[:4]:
            if values := inventory.difference(segment, symbol):
                yield rule._replace(change=Change(values=values))
    for dropped in change.pairs:
        pairs = tuple(pair for pair in change.pairs if pair != dropped)
        (old, new), *others = pairs
        single = Draft(Change(writes=(new,)), 1 << old, rule.conditions)
        yield rule._replace(change=Change(pairs=pairs)) if others else single
    if (values := constant_values(rule, inventory)) and change.reads:
        yield rule._replace(change=Change(values=values))
    # A source is first seen in the output, where a later insertion may have moved it off.
    adjacent = change.source._replace(tier=SEGMENTS)
    if change.source != adjacent:
        moved = rule._replace(change=change._replace(source=adjacent)).with_class(change.source, 0)
        own = rule.classes.get(change.source, change.source.whole(inventory))
        yield moved if adjacent in rule.classes else moved.with_class(adjacent, own)
    if len(change.features) > 1:
        for feature in sorted(change.features):
            values = tuple(value for value in change.values if value[0] != feature)
            copied = tuple(other for other in change.copied if other != feature)
            source = change.source if copied else TARGET
            yield rule._replace(change=change._replace(values=values, copied=copied, source=source))
    for place in rule.classes if change.values else ():
        if place.tier & inventory.segments and not place.holds_position:
            copying = Change(copied=tuple(sorted(change.features)), source=place)
            yield rule._replace(change=copying)
            yield rule._replace(change=copying).with_class(place, 0)


def _looser_agreements(rule: Draft, inventory: SegmentInventory) -> Iterator[Draft]:
    """Yield the rule with agreement in a feature fewer, or with a major class in its place."""
    for agreement in rule.agreements:
        others = [condition for condition in rule.conditions if condition != agreement]
        yield rule.with_conditions(others)
        for dropped in agreement.features:
            features = tuple(feature for feature in agreement.features if feature != dropped)
            looser = rule.with_conditions(
                others + [agreement._replace(features=features)] * bool(features)
            )
            yield looser
            for major in inventory.major_classes:
                narrowed, classes = looser, rule.classes | {TARGET: rule.target}
                for place in (agreement.place, agreement.partner):
                    narrowed = narrowed.with_class(place, classes.get(place, place.tier) & major)
                yield narrowed
