"""Drafts as rules of the project's notation."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from fstlearn.base.arrays import bits_of
from fstlearn.induction.catalogue import Catalogue
from fstlearn.induction.drafts import LEFT, OWN_POSITION, RIGHT, SAME, TARGET, Change, Draft, Place
from fstlearn.induction.identity import asks_for_identity, copies_a_segment
from fstlearn.induction.inventory import BOUNDARIES, EDGE, SEGMENTS, SegmentInventory
from fstlearn.induction.positions import NUCLEI, POSITION_LABELS, WEIGHT_TIERS, position_class
from fstlearn.induction.pricing import constant_values
from fstlearn.rules import Block, Context, Element, Pattern, Rule
from fstlearn.rules.prosodic.expansion import stated
from fstlearn.rules.rule import Copy
from fstlearn.segments import BOUNDARY, VARIABLES, SegmentClass
from fstlearn.segments.classes import ALL_FEATURES, SYLLABLE, FeatureValues

_NUCLEUS = ("nucleus", "+")

# The elements on one side of one tier, in the input or the output, listed away from the target.
_ElementsAt = dict[Place, list[Element]]


def erasure(*symbols: str) -> Block:
    """Return the rule that deletes some symbols wherever they stand."""
    return Block((Rule(Pattern.of(SegmentClass.of(*symbols)), ()),))


ERASE_BOUNDARIES = erasure(BOUNDARY)


def as_block(draft: Draft, catalogue: Catalogue) -> Block:
    """Return a draft as a block of one rule, which starts from the side whose output it reads."""
    return Block((as_rule(draft, catalogue),), right_to_left=draft.written_side == RIGHT)


def as_rule(draft: Draft, catalogue: Catalogue) -> Rule:
    """Return the rule that does what a draft does, to every segment of the inventory."""
    inventory = catalogue.inventory
    draft = _with_constants(_with_whole_segments(draft, inventory), inventory)
    copied, variables = _variables(draft)
    change = _as_symbol(draft, inventory)
    values = change.values + tuple((f, "-" * change.opposite + name) for f, name in copied)
    runs = _runs(draft, variables, catalogue)
    target = [
        Element(_class(draft.target, inventory.segments, variables[TARGET], catalogue))
        for _ in range(min(change.reads, 1))
    ]
    target += [runs[Place(RIGHT)].pop(0) for _ in change.inner_places]
    contexts = _contexts({place: run for place, run in runs.items() if run}, catalogue)
    written = list(_written(change, values, target, inventory))
    if pairs := [pair for pair in change.pairs if draft.target >> pair[0] & 1]:
        old, new = (inventory.decode(side) for side in zip(*pairs, strict=True))
        target = [Element(SegmentClass(variables[TARGET], old))]
        written = [SegmentClass(among=new if len(set(new)) > 1 else new[:1])]
    placed = [Element(_in_position(first.segments, draft, inventory)) for first in target[:1]]
    rule = Rule(Pattern((*placed, *target[1:])), tuple(written), tuple(contexts))
    return _with_bare_vowels(rule, inventory)


def _with_whole_segments(draft: Draft, inventory: SegmentInventory) -> Draft:
    """Features that only ever single out a segment give way to the F of [αF]."""
    whole, change = (ALL_FEATURES,), draft.change
    conditions = tuple(
        c._replace(features=whole) if asks_for_identity(draft, c, inventory) else c
        for c in draft.conditions
    )
    if copies_a_segment(draft, inventory):
        change = change._replace(writes=(SAME,), copied=whole)
    return draft._replace(change=change, conditions=conditions)


def _with_constants(draft: Draft, inventory: SegmentInventory) -> Draft:
    """What is copied from [+back] vowels is written +back, and needs no variable."""
    change = draft.change
    if change.opposite or change.source not in draft.classes:
        return draft
    if draft.classes[change.source] & change.source.whole(inventory) & ~inventory.segments:
        return draft
    values = constant_values(draft, inventory, inventory.segments)
    copied = tuple(feature for feature in change.copied if feature not in dict(values))
    return draft._replace(change=change._replace(values=change.values + values, copied=copied))


def _written(
    change: Change, values: FeatureValues, target: list[Element], inventory: SegmentInventory
) -> Iterator[SegmentClass | Copy]:
    """Yield the items of a change. A segment that is moved or doubled is named, if all can be."""
    kept = [target[-label - 1].segments for label in change.writes if label < 0 and target]
    can_name = not values and all(read.size == len(read.among or ()) == 1 for read in kept)
    for label in change.writes:
        if label > 0:
            yield SegmentClass(values, inventory.decode([label]))
        elif change.writes == (SAME,) and (values or change.reads == 1):
            yield SegmentClass(values)
        elif can_name:
            yield target[-label - 1].segments
        else:
            yield Copy(-label, values)


def _with_bare_vowels(rule: Rule, inventory: SegmentInventory) -> Rule:
    """In the notation, a vowel's name is that vowel with any stress or tone that is read."""
    marked, attested = inventory.marked, inventory.decode(bits_of(inventory.attested))
    return stated(rule, marked, attested) if marked and marked.suprasegmentals.markings else rule


def _in_position(target: SegmentClass, draft: Draft, inventory: SegmentInventory) -> SegmentClass:
    """Add to a target what is asked of its position. It is σ if only syllables are counted."""
    labels = draft.classes.get(OWN_POSITION, 0)
    tiers = {place.written_tier(inventory) for place in draft.places - {OWN_POSITION}}
    if not inventory.marked or not (labels or NUCLEI in tiers):
        return target
    is_vowel = (
        not inventory.members(replace(target, values=_fixed(target.values))) & ~inventory.nuclei
    )
    is_nucleus = is_vowel and not inventory.marked.syllabifier.diphthongs
    values = position_class(labels).values if labels else (_NUCLEUS,) * is_nucleus
    is_listed = is_nucleus and values == (_NUCLEUS,) and target.among is not None
    # What is deleted is a vowel, where σ -> ∅ would read as the whole syllable.
    is_deleted = is_nucleus and values == (_NUCLEUS,) and not draft.change.writes
    if _NUCLEUS in values and tiers <= {NUCLEI} and not (is_listed or is_deleted):
        return _syllable(target.having_also(values), inventory)
    return target.having_also(tuple(v for v in values if not (v == _NUCLEUS and is_nucleus)))


def _fixed(values: FeatureValues) -> FeatureValues:
    return tuple(value for value in values if value[1][-1] not in VARIABLES)


def _syllable(segments: SegmentClass, inventory: SegmentInventory) -> SegmentClass:
    """Write a class of nuclei with σ, and without the values that they all have."""
    if segments.negated or (segments.among is not None and _NUCLEUS not in segments.values):
        return segments
    telling = (
        v for v in segments.values if v != _NUCLEUS and inventory.nuclei & ~inventory.having((v,))
    )
    return replace(segments, values=(*SYLLABLE.values, *telling))


def _variables(draft: Draft) -> tuple[FeatureValues, dict[Place, FeatureValues]]:
    """Return the variables of the change, and those of each place."""
    names = iter(VARIABLES)
    copied = tuple((feature, next(names)) for feature in draft.change.copied)
    at: dict[Place, FeatureValues] = defaultdict(tuple, {draft.change.source: copied})
    for place, _, features, partner in draft.agreements:
        shared = tuple((feature, next(names)) for feature in features)
        at[place] += shared
        at[partner] += shared
    return copied, at


def _as_symbol(draft: Draft, inventory: SegmentInventory) -> Change:
    """A change to the features of a single segment reads better as its result."""
    change = draft.change
    if change.features & inventory.level_features:
        return change
    if (
        draft.target.bit_count() == 1
        and change.values
        and change == Change(change.reads, values=change.values)
    ):
        result = int(inventory.with_values(change.values)[draft.target.bit_length() - 1])
        if result != inventory.unknown:
            return Change(change.reads, (result,))
    return change


def _class(labels: int, among: int, variables: FeatureValues, catalogue: Catalogue) -> SegmentClass:
    """Write a class. Its variables rule out the segments that have no value for them."""
    if not variables:
        return _shortest(labels, among, catalogue)
    features = [feature for feature, _ in variables if feature != ALL_FEATURES]
    specified = among & catalogue.inventory.specified(features)
    if not specified & ~labels:
        return SegmentClass(variables)
    plain = _shortest(labels, specified if specified & labels else among, catalogue)
    if plain.negated or dict(plain.values).keys() & dict(variables).keys():
        return SegmentClass(variables, among=(plain,))
    return replace(plain, values=plain.values + variables)


def _shortest(labels: int, among: int, catalogue: Catalogue) -> SegmentClass:
    """Return the cheapest class, unless there is one segment, or a list would read quicker."""
    segments, members = catalogue.describe(labels, among).segments, bits_of(labels & among)
    if not labels & POSITION_LABELS and 0 < len(members) < max(segments.size - segments.edge, 2):
        return SegmentClass(among=catalogue.inventory.decode(members), edge=segments.edge)
    return segments


def _runs(draft: Draft, variables: dict[Place, FeatureValues], catalogue: Catalogue) -> _ElementsAt:
    """Return each run of the context under its nearest place, in the window wherever it fits."""
    inventory, classes = catalogue.inventory, draft.spelt_out(catalogue.inventory)
    runs: _ElementsAt = defaultdict(list)
    classes.pop(OWN_POSITION, None)
    for place in sorted(classes, key=lambda place: abs(place.offset)):
        labels, among = classes[place], place.whole(inventory)
        if place.tier == inventory.stressed:
            # It is written among all the syllables, so its stress no longer goes without saying.
            labels, among = labels & (among | EDGE), inventory.nuclei
        segments = _class(labels, among, variables[place], catalogue)
        if place.written_tier(inventory) == NUCLEI:
            segments = _syllable(segments, inventory)
        runs[place._replace(offset=place.side)].append(Element(segments))
    weaker = WEIGHT_TIERS | {inventory.stressed: ("stress", "-")}
    for place in [place for place in runs if place.tier in weaker]:
        passed = Element(SYLLABLE.having_also((weaker[place.tier],)), "*")
        runs[place] = [element for each in runs[place] for element in (passed, each)]
    distant = {p.written_tier(inventory) for p in classes if p.is_long_distance}
    for tier in sorted(distant - {NUCLEI}):
        places = [place for place in classes if place.tier == tier]
        starred = {p: _starred(p, classes[p], variables[p], catalogue) for p in places}
        if all(run and place._replace(tier=SEGMENTS) not in runs for place, run in starred.items()):
            for place, run in starred.items():
                del runs[place]
                runs[place._replace(tier=SEGMENTS)] = run
    for place in [place for place in runs if place.tier == BOUNDARIES]:
        window = place._replace(tier=SEGMENTS)
        if not any(element.repeat for element in runs[window]):
            # A side that names + sees every +, so it must allow for the later ones.
            optional = Element(SegmentClass.of(BOUNDARY), "?")
            later = [element for e in runs[window] for element in (optional, e)]
            runs[window] = runs.pop(place) + later[1:]
    return runs


def _starred(
    place: Place, labels: int, variables: FeatureValues, catalogue: Catalogue
) -> list[Element]:
    """Return a condition on a tier as a run with *, if that reads better, and otherwise nothing."""
    segments, labels = catalogue.inventory.segments, labels & (place.tier | EDGE)
    tier = _shortest(place.tier, segments, catalogue)
    if abs(place.offset) == 1 and tier.negated:
        skipped = replace(tier, negated=False)
        return [Element(skipped, "*"), Element(_class(labels, segments, variables, catalogue))]
    if abs(place.offset) == 1 and labels == place.tier and not variables:
        return [Element(SegmentClass(), "*"), Element(tier)]
    return []


def _contexts(runs: _ElementsAt, catalogue: Catalogue) -> Iterator[Context]:
    """Yield a context for each tier, the window's first, or two if a side is on both tapes."""
    tiers = {place: place.written_tier(catalogue.inventory) for place in runs}
    for tier in sorted({*tiers.values()}, key=lambda t: (t != SEGMENTS, -t)):
        described = SYLLABLE if tier == NUCLEI else None
        if Place(tier=tier).is_long_distance and not described:
            described = _shortest(tier, catalogue.inventory.segments, catalogue)
        waiting = sorted(
            (p for p in runs if tiers[p] == tier), key=lambda p: (p.on_output, p.offset)
        )
        while waiting:
            # Only the side already written is read from the output, so the other can join it.
            first = waiting.pop(0)
            joined = [first, *[place for place in waiting if place.side != first.side][:1]]
            waiting = [place for place in waiting if place not in joined]
            sides = {place.side: tuple(runs[place]) for place in joined}
            left, right = Pattern(sides.get(LEFT, ())).reversed(), Pattern(sides.get(RIGHT, ()))
            yield Context(left, right, described, any(place.on_output for place in joined))
