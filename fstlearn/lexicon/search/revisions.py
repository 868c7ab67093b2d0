"""Small edits to a rule or to the order of rules, each to be scored exactly."""

from collections.abc import Iterator
from itertools import islice

from fstlearn.lexicon.search.drafts import Change, Draft, Place, constant_values
from fstlearn.lexicon.search.inventory import EDGE, Inventory
from fstlearn.lexicon.search.scoring import Drafts
from fstlearn.lexicon.search.tables import RuleTables
from fstlearn.rules.compile.matching import bits_of

_MAX_SHORTER_CLASSES = 8


def placements(rules: Drafts, rule: Draft) -> list[Drafts]:
    """Return the rules with one more at each position, the last first."""
    return [(*rules[:at], rule, *rules[at:]) for at in range(len(rules), -1, -1)]


def without(rules: Drafts, *positions: int) -> Drafts:
    return tuple(rule for at, rule in enumerate(rules) if at not in positions)


def directions(rule: Draft) -> list[Draft]:
    """Return the rule as it applies at once, rightward and leftward."""
    return [rule._replace(direction=direction) for direction in (0, 1, -1)]


def can_feed_itself(rule: Draft) -> bool:
    """Say whether a rule changes features and has segments like its target in its context."""
    classes = {place: place.tier for place in rule.places} | dict(rule.tests)
    return bool(rule.change.features) and any(labels & rule.target for labels in classes.values())


def revisions(rule: Draft, tables: RuleTables) -> list[Draft]:
    """Return the rules that differ from one in a single respect."""
    inventory = tables.inventory
    found = [
        *directions(rule),
        *_other_changes(rule, inventory),
        *_looser_agreements(rule, inventory),
    ]
    classes = [] if rule.change.inserts else [(Place(0, inventory.segments), rule.target)]
    for place, labels in (*classes, *rule.tests):
        found += directions(rule.with_test(place, None))
        if labels != 1 << inventory.boundary:
            found += [rule.with_test(place, c) for c in _other_classes(place, labels, inventory)]
            found += _on_other_tiers(rule, place, labels, inventory)
    if rule.target & tables.reach(rule.change)[1]:
        found += [rule._replace(target=rule.target & c) for c in inventory.single_values]
    return [other for other in dict.fromkeys(found) if other != rule]


def _other_classes(place: Place, labels: int, inventory: Inventory) -> Iterator[int]:
    """Yield the class with and without the edge, and shorter classes that have most of it."""
    if place.offset:
        yield labels ^ EDGE
    edge, segments = labels & EDGE, labels & ~EDGE
    if not segments:
        yield from (EDGE | major & place.tier for major in inventory.major_classes)
        return
    bits = inventory.describe(segments, place.tier).bits
    shorter = []
    for members, description in inventory.short_classes:
        if description.bits > bits:
            break
        if 2 * (members & segments).bit_count() >= segments.bit_count():
            shorter.append(members & place.tier)
    shorter.sort(key=lambda c: 4 * (segments & ~c).bit_count() + (c & ~segments).bit_count())
    yield from (edge | c for c in islice(dict.fromkeys(shorter), _MAX_SHORTER_CLASSES))


def _on_other_tiers(
    rule: Draft, place: Place, labels: int, inventory: Inventory
) -> Iterator[Draft]:
    if abs(place.offset) == 1:
        for tier in (inventory.segments, *inventory.major_classes):
            moved = Place(place.offset, tier)
            if moved not in rule.places and labels & (tier | EDGE):
                yield rule.with_test(place, None).with_test(moved, labels & (tier | EDGE))


def _other_changes(rule: Draft, inventory: Inventory) -> Iterator[Draft]:
    """Yield the rule with a feature fewer, with features for a symbol, or as an assimilation."""
    change = rule.change
    if change.symbol and not change.inserts:
        for segment in bits_of(rule.target)[:4]:
            if values := inventory.difference(segment, change.symbol):
                yield rule._replace(change=Change(values=values))
    if (values := constant_values(rule, inventory)) and not change.inserts:
        yield rule._replace(change=Change(values=values))
    if len(change.features) > 1:
        for feature in sorted(change.features):
            values = tuple(value for value in change.values if value[0] != feature)
            copied = tuple(other for other in change.copied if other != feature)
            yield rule._replace(change=change._replace(values=values, copied=copied))
    for place, _ in rule.tests if change.values else ():
        if place.tier & inventory.segments:
            copying = Change(copied=tuple(sorted(change.features)), source=place)
            yield rule._replace(change=copying)
            yield rule._replace(change=copying).with_test(place, None)


def _looser_agreements(rule: Draft, inventory: Inventory) -> Iterator[Draft]:
    """Yield the rule with agreement in a feature fewer, or with a major class in its place."""
    if (agreement := rule.agreement) is None:
        return
    yield rule._replace(agreement=None)
    for dropped in agreement.features:
        features = tuple(feature for feature in agreement.features if feature != dropped)
        looser = rule._replace(
            agreement=agreement._replace(features=features) if features else None
        )
        yield looser
        for major in inventory.major_classes:
            narrowed = looser
            for place in (agreement.first, agreement.second):
                labels = dict(rule.tests).get(place, place.tier) if place.offset else rule.target
                narrowed = narrowed.with_test(place, labels & major)
            yield narrowed
