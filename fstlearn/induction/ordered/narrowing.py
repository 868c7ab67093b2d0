"""Naming the one segment that a rule is ever seen to change or make, or the classes that it swaps.

A class is often shorter to write than a segment. But if all the evidence is of m, then m -> b
claims less than [+lab] -> [-nasal], and reads better.
"""

from collections.abc import Container, Iterator
from math import log2

from fstlearn.base.arrays import bits_of
from fstlearn.induction.drafts import SAME, TARGET, Change, Draft, Place
from fstlearn.induction.identity import MANY_FEATURES, asks_for_identity, copies_a_segment
from fstlearn.induction.inventory import SegmentInventory
from fstlearn.induction.ordered.scoring import Drafts
from fstlearn.induction.ordered.tables import RuleTables
from fstlearn.induction.pricing import RuleCode
from fstlearn.induction.proposals import MOST_PAIRS
from fstlearn.segments import PackedWords
from fstlearn.segments.alignment import differing

METATHESIS = Change(2, (SAME - 1, SAME))


def narrowed(
    tables: RuleTables, rules: Drafts, words: PackedWords, only: Container[Draft] | None = None
) -> Drafts:
    """Return rules that do the same to some words, with a segment as target where one does.

    If `only` is given, other rules stay as they are.
    """
    found = []
    for rule in rules:
        derived = tables.derive([rule], words)
        changed = differing(words, derived)
        before, after = words.take(changed), derived.take(changed)
        is_open = rule.change.reads and (only is None or rule in only)
        for place in [TARGET, *rule.change.inner_places] if is_open else ():
            options = _with_each_segment(tables, rule, place, before)
            rule = _first_alike(tables, options, before, after) or rule
        found.append(rule)
        words = derived
    return tuple(found)


def narrowed_metatheses(tables: RuleTables, rules: Drafts, words: PackedWords) -> Drafts:
    """Return rules that do the same to some words, with the classes that are seen to be swapped.

    Where only t + s meet, C C -> <2> <1> is shortest. But a narrower class is taken if it makes so
    many swaps likelier by more than the bits of one feature value.
    """
    found = []
    for rule in rules:
        derived = tables.derive([rule], words)
        swaps = len(differing(words, derived))
        for place in (TARGET, Place(1)) if rule.change == METATHESIS else ():
            options = _with_smaller_classes(tables, rule, place, swaps)
            rule = _first_alike(tables, options, words, derived) or rule
        found.append(rule)
        words = derived
    return tuple(found)


def with_identities(tables: RuleTables, rules: Drafts, words: PackedWords) -> Drafts:
    """Return rules that do the same to some words, with identity for agreement in many features.

    Six features may tell apart the consonants that meet, and are shorter than those that would
    tell all apart. But degemination is about the same consonant twice.
    """
    found = []
    for rule in rules:
        derived = tables.derive([rule], words)
        options = _with_each_identity(rule, tables.inventory)
        found.append(_first_alike(tables, options, words, derived) or rule)
        words = derived
    return tuple(found)


def without_idle_variables(rule: Draft, code: RuleCode) -> Draft:
    """Return a rule that copies several features as a plain one, if they can do only one thing.

    So u -> o / o _ is written, and not the copying of a round vowel's height and backness.
    """
    change, inventory = rule.change, code.inventory
    targets = bits_of(rule.target & inventory.segments)
    only_copies = change == Change(copied=change.copied, source=change.source)
    if len(change.copied) < 2 or len(targets) > 1 or not only_copies:
        return rule
    case, written = code.effects.of(change)
    sources = rule.classes.get(change.source, change.source.whole(inventory)) & inventory.segments
    active = [x for x in bits_of(sources) if (written[case[x], targets, 0] != targets).any()]
    results = set(written[case[active], targets, 0].tolist())
    if len(results) != 1 or inventory.unknown in results:
        return rule
    plain = rule._replace(change=Change(writes=tuple(results)))
    return plain.with_class(change.source, sum(1 << label for label in active))


def as_pairs(rule: Draft, code: RuleCode) -> Draft:
    """Return a change of many features as a list, if that is no longer or spares a 0.

    So {i, u} -> {j, w} is written, and not [+syl] -> [-syl -ant 0tense].
    """
    change, inventory = rule.change, code.inventory
    if change != Change(values=change.values) or change.features & inventory.level_features:
        return rule
    targets = bits_of(rule.target & inventory.segments & code.altered(change))
    results = code.effects.of(change).written[0, targets, 0].tolist()
    most = max(len(change.values), MOST_PAIRS * ("0" in dict(change.values).values()))
    is_short = len(change.values) >= MANY_FEATURES and len(targets) <= most
    if not is_short or len(targets) < 2 or inventory.unknown in results:
        return rule
    return rule._replace(change=Change(pairs=tuple(zip(targets, results, strict=True))))


def _first_alike(
    tables: RuleTables, options: Iterator[Draft], words: PackedWords, derived: PackedWords
) -> Draft | None:
    """Return the first of some rules that makes `derived` of `words`."""
    return next(
        (x for x in options if not len(differing(tables.derive([x], words), derived))), None
    )


def _with_smaller_classes(
    tables: RuleTables, rule: Draft, place: Place, uses: int
) -> Iterator[Draft]:
    inventory = tables.inventory
    labels = (rule.classes | {TARGET: rule.target}).get(place, inventory.segments)
    heard = labels & inventory.attested
    singles = [1 << label for label in bits_of(heard)]
    for part in sorted([*singles, *inventory.single_values], key=lambda c: (c & heard).bit_count()):
        size = (part & heard).bit_count()
        if size and uses * log2(heard.bit_count() / size) > tables.code.catalogue.value_bits:
            yield rule.with_class(place, labels & part)


def _with_each_identity(rule: Draft, inventory: SegmentInventory) -> Iterator[Draft]:
    def within(major: int, place: Place, draft: Draft) -> Draft:
        labels = (draft.classes | {TARGET: draft.target}).get(place, place.whole(inventory))
        return draft.with_class(place, labels & major) if labels & ~major else draft

    for major, features in inventory.identities.items():
        for old in (c for c in rule.agreements if len(c.features) >= MANY_FEATURES):
            new = old._replace(features=features)
            other = rule.with_conditions(new if c == old else c for c in rule.conditions)
            if asks_for_identity(other := within(major, old.partner, other), new, inventory):
                yield other
        if len(rule.change.copied) >= MANY_FEATURES:
            other = rule._replace(change=rule.change._replace(copied=features))
            if copies_a_segment(other := within(major, rule.change.source, other), inventory):
                yield other


def _with_each_segment(
    tables: RuleTables, rule: Draft, place: Place, words: PackedWords
) -> Iterator[Draft]:
    labels = (rule.classes | {TARGET: rule.target}).get(place, tables.inventory.segments)
    for label in sorted(set(words.labels.tolist())):
        if labels >> label & 1 and not rule.trusted:
            yield rule.with_class(place, 1 << label)
