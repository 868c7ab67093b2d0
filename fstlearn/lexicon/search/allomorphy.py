"""The search for affixes whose forms are better listed than derived.

Rules can turn /ka/ into [i], or sort nouns into declensions by accidents of their shape. So once
the rules are found, affixes are tried with several forms. A listed form costs about as much as a
short rule, so it wins only over rules that are long, or many, or leave exceptions.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import log2
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.induction import code_lengths
from fstlearn.induction.drafts import LEFT, RIGHT, Draft
from fstlearn.induction.inventory import BOUNDARIES, EDGE
from fstlearn.induction.ordered import moves
from fstlearn.induction.ordered.scoring import Drafts, LabelString, Lexicon
from fstlearn.lexicon.morphophonology import Words
from fstlearn.lexicon.search.fitting import FittedGrammar, chosen_again
from fstlearn.lexicon.search.listing import Allomorphy, StemShape, beside, variant
from fstlearn.lexicon.search.problem import ParadigmProblem
from fstlearn.lexicon.search.strategy import LexiconSearch

# Fewer stems than this are exceptions, and no class or condition.
_LEAST_STEMS = 3
_MOST_FORMS, _MOST_CLASSES, _MOST_SYLLABLES = 5, 8, 3


class _Alternants(NamedTuple):
    """An affix's forms, the commonest first, and what each would cost in each of its words."""

    affix: int
    forms: list[LabelString]
    bits: Floats


class _Proposal(NamedTuple):
    listing: Allomorphy
    forms: dict[str, LabelString]
    bits: float


def with_listed_forms(
    problem: ParadigmProblem, words: Words, fit: FittedGrammar, first_cut: Lexicon
) -> FittedGrammar | None:
    """Return the shortest grammar with listed forms, or that they suggest, if it beats `fit`."""
    scorer, best = fit.scorer, fit.best
    if not scorer.corpus.affixes:
        return None
    found, least, tried, confined = None, best.bits, set(), _confined(fit)
    for proposal in _proposals(fit, first_cut, tuple(x for x in best.rules if x not in confined)):
        relabelled = proposal.listing.relabelled(words, proposal.forms)
        key = tuple(relabelled), tuple(proposal.forms.values())
        if key in tried:
            continue
        tried.add(key)
        other = problem.scorer(relabelled, scorer.budget)
        lexicon = tuple(map(proposal.forms.__getitem__, other.corpus.names))
        held = other.varied(open_slots=0)
        aimed = [
            rule
            for rule, affixes in confined.items()
            if _is_anchored(rule) and _has_peers(fit, affixes & proposal.listing.sides.keys())
        ]
        most_spared = code_lengths.AIMED_RULE * len(aimed)
        if held.pool(lexicon, 0).fixed_bits + proposal.bits > least + most_spared:
            continue
        start = best._replace(lexicon=lexicon)
        # Rules that did the listing's work must go before they can pull the forms back.
        start = moves.polish(other, moves.polish(held, start, ()), ())
        other, start, _ = chosen_again(
            problem, FittedGrammar(other, start, proposal.listing), words
        )
        bits = start.bits + proposal.bits - code_lengths.AIMED_RULE * len({*aimed} - {*start.rules})
        if bits < least and (latent := _as_latent(fit, proposal)):
            bits += code_lengths.LATENT_SEGMENT
            whole = LexiconSearch(scorer, [best]).regrow(
                start._replace(lexicon=latent), scorer.varied(open_slots=0)
            )
            if whole.bits < least:
                found, least = fit._replace(best=whole), whole.bits
        if bits < least:
            found, least = FittedGrammar(other, start, proposal.listing), bits
    return found


def _confined(fit: FittedGrammar) -> dict[Draft, set[str]]:
    """Return the learned rules that change only words with some affix, and those affixes."""
    corpus, (_, rules, lexicon) = fit.scorer.corpus, fit.best
    changed = fit.scorer.changed(rules, lexicon)
    shared = ({*corpus.affixes}.intersection(*(corpus.structures[w] for w in x)) for x in changed)
    pairs = zip(rules, shared, strict=True)
    return {rule: {corpus.names[m] for m in x} for rule, x in pairs if x and not rule.trusted}


def _is_anchored(rule: Draft) -> bool:
    """Say whether a rule looks for the edge of a word or a morpheme, to find an affix by."""
    return any(labels & (EDGE | BOUNDARIES) for labels in rule.classes.values())


def _has_peers(fit: FittedGrammar, affixes: set[str]) -> bool:
    """Say whether some affix has others in its slot that a rule could have applied to."""
    corpus, lexicon = fit.scorer.corpus, fit.best.lexicon
    slots = ({corpus.names[m] for m in slot if lexicon[m]} for slot in corpus.slots)
    return any(slot & affixes and slot - affixes for slot in slots)


def _proposals(fit: FittedGrammar, first_cut: Lexicon, general: Drafts) -> Iterator[_Proposal]:
    """Yield listings for the best lexicon and for two plainer ones, with and without its rules."""
    corpus, lexicon, trusted = fit.scorer.corpus, fit.best.lexicon, fit.scorer.restrictions.trusted
    shortest = min(corpus.bases(lexicon), key=lambda base: sum(map(len, base)))
    origins = [(lexicon, general), (lexicon, trusted), (shortest, trusted), (first_cut, trusted)]
    for start, applied in dict.fromkeys(origins):
        splits = list(_splits(fit, corpus.pinned(start), applied))
        names = corpus.named(start)
        shaped = [found for split in splits if (found := _by_shape(fit, start, split))]
        groups = [[one] for one in shaped] + [shaped] * (len(shaped) > 1)
        classes = _by_class(fit, splits)
        groups += [[classes]] if classes else []
        others = [x for x in splits if not any(corpus.names[x.affix] in y[0].sides for y in shaped)]
        if shaped and (classes := _by_class(fit, others)):
            groups.append([*shaped, classes])
        for group in groups:
            parts = [part.listing for part in group]
            sides = {affix: side for part in parts for affix, side in part.sides.items()}
            listing = parts[-1]._replace(
                sides={name: sides[name] for name in corpus.names if name in sides},
                shapes={affix: sets for part in parts for affix, sets in part.shapes.items()},
            )
            forms = names | {name: form for part in group for name, form in part.forms.items()}
            yield _Proposal(listing, forms, sum(part.bits for part in group))


def _splits(fit: FittedGrammar, lexicon: Lexicon, rules: Drafts) -> Iterator[_Alternants]:
    """Yield the affixes that several forms would serve better than one, given the other forms."""
    scorer, corpus = fit.scorer, fit.scorer.corpus
    for slot in range(1, len(corpus.slots)):
        for affix, forms, costs in scorer.candidate_errors(rules, lexicon, slot):
            chosen = [int(costs.sum(axis=1).argmin())]
            while len(chosen) < _MOST_FORMS:
                gains = np.maximum(costs[chosen].min(axis=0) - costs, 0)
                savings = gains.sum(axis=1) * (
                    ((gains > 0) & (costs == 0)).sum(axis=1) >= _LEAST_STEMS
                )
                if savings.max() <= 0:
                    break
                chosen.append(int(savings.argmax()))
            uses = Counter(costs[chosen].argmin(axis=0).tolist())
            chosen = [chosen[at] for at, count in uses.most_common() if count >= _LEAST_STEMS]
            if len(chosen) > 1:
                yield _Alternants(affix, [forms[at] for at in chosen], costs[chosen])


def _side(fit: FittedGrammar, affix: int) -> int:
    return RIGHT if fit.scorer.corpus.is_prefix(affix) else LEFT


def _named(name: str, forms: Sequence[LabelString]) -> dict[str, LabelString]:
    return {variant(name, number): form for number, form in enumerate(forms)}


def _by_shape(fit: FittedGrammar, lexicon: Lexicon, split: _Alternants) -> _Proposal | None:
    """Return the shapes of stem that choose an affix's forms, unless those are too alike."""
    corpus, catalogue = fit.scorer.corpus, fit.scorer.tables.code.catalogue
    if all(_are_alike(fit, *pair) for pair in combinations(split.forms, 2)):
        return None
    side, name = _side(fit, split.affix), corpus.names[split.affix]
    structures = [corpus.structures[word] for word in corpus.words_of[split.affix]]
    rests = [beside([lexicon[m] for m in s], s.index(split.affix), side) for s in structures]
    priced = {StemShape(entry.labels): entry.bits for entry in catalogue.segment_classes}
    if vowels := fit.scorer.inventory.nuclei:
        counting = code_lengths.SYLLABLE_COUNT
        priced |= {StemShape(vowels, n): counting + n for n in range(1, _MOST_SYLLABLES + 1)}
        priced |= {StemShape(vowels, n, True): counting + _MOST_SYLLABLES + 1 for n in (0, 1)}
    shapes, prices = list(priced), np.array(list(priced.values())) + code_lengths.LISTED_FORM
    masks = np.array([list(map(shape.fits, rests)) for shape in shapes], np.bool_)
    options = []
    for usual in range(len(split.forms)):
        costs, bits, cases = split.bits[usual], 0.0, list[tuple[int, StemShape]]()
        for other in (other for other in range(len(split.forms)) if other != usual):
            savings = masks @ (costs - split.bits[other]) - prices
            if savings[at := int(savings.argmax())] > 0:
                costs = np.where(masks[at], split.bits[other], costs)
                bits, cases = bits + prices[at], [(other, shapes[at]), *cases]
        options.append((costs.sum() + bits, usual, bits, cases))
    _, usual, bits, cases = min(options)
    forms = [split.forms[at] for at in (usual, *(other for other, _ in cases))]
    listing = Allomorphy({name: side}, {name: tuple(shape for _, shape in cases)})
    return _Proposal(listing, _named(name, forms), bits) if cases else None


def _are_alike(fit: FittedGrammar, first: LabelString, second: LabelString) -> bool:
    """Forms that differ only in their vowels, or in one consonant, are phonology's."""
    vowels = fit.scorer.inventory.nuclei
    pairs = [(x, y) for x, y in zip(first, second, strict=False) if x != y]
    kinds = [sum(vowels >> ord(label) & 1 for label in pair) for pair in pairs]
    return len(first) == len(second) and (kinds == [0] or set(kinds) <= {2})


def _by_class(fit: FittedGrammar, splits: Sequence[_Alternants]) -> _Proposal | None:
    """Return classes of stems, each of which takes one form of every affix."""
    corpus, stems = fit.scorer.corpus, set(fit.scorer.corpus.slots[0])
    costs: dict[int, dict[int, Floats]] = {}
    for at, split in enumerate(splits):
        for word, bits in zip(corpus.words_of[split.affix], split.bits.T, strict=True):
            for stem in stems.intersection(corpus.structures[word]):
                own = costs.setdefault(stem, {})
                own[at] = own.get(at, 0) + bits
    classes = _patterns([{at: int(x.argmin()) for at, x in own.items()} for own in costs.values()])
    if len(classes) < 2:
        return None
    members = {
        corpus.names[stem]: int(
            np.argmin([sum(x[forms.get(at, 0)] for at, x in own.items()) for forms in classes])
        )
        for stem, own in costs.items()
    }
    names = {
        at: corpus.names[split.affix]
        for at, split in enumerate(splits)
        if len({forms.get(at, 0) for forms in classes}) > 1
    }
    listing = Allomorphy(
        {name: _side(fit, splits[at].affix) for at, name in names.items()},
        {},
        tuple({name: forms.get(at, 0) for at, name in names.items()} for forms in classes),
        members,
    )
    forms = {m: x for at, name in names.items() for m, x in _named(name, splits[at].forms).items()}
    bits = sum(count * log2(len(members) / count) for count in Counter(members.values()).values())
    listed = code_lengths.LISTED_FORM * (len(classes) - 1)
    return _Proposal(listing, forms, bits + code_lengths.CLASSES + listed)


def _as_latent(fit: FittedGrammar, proposal: _Proposal) -> Lexicon | None:
    """Return the lexicon whose stems have what classes differ in, if that is one segment."""
    listing, forms = proposal.listing, dict(proposal.forms)
    edges: dict[tuple[int, int], LabelString] = {}
    for affix, side in listing.sides.items():
        if affix in listing.shapes:
            return None
        step = 1 if side == LEFT else -1
        outwards = [proposal.forms[variant(affix, x[affix])][::step] for x in listing.classes]
        if not (shared := set.intersection(*({form, form[1:]} for form in outwards))):
            return None
        rest = max(shared, key=len)
        forms[affix] = rest[::step]
        for number, form in enumerate(outwards):
            edges.setdefault((number, side), form.removesuffix(rest))
    for stem, number in listing.members.items():
        forms[stem] = edges.get((number, RIGHT), "") + forms[stem] + edges.get((number, LEFT), "")
    return tuple(map(forms.__getitem__, fit.scorer.corpus.names))


def _patterns(choices: list[dict[int, int]]) -> list[Mapping[int, int]]:
    """Return the commonest ways in which stems choose forms. A stem with gaps may fit several."""
    patterns: list[dict[int, int]] = []
    sizes: Counter[int] = Counter()
    counts = Counter(tuple(sorted(own.items())) for own in choices)
    for own in sorted(counts, key=lambda own: (-len(own), -counts[own])):
        fitting = (n for n, x in enumerate(patterns) if all(x.get(at, k) == k for at, k in own))
        if (number := next(fitting, len(patterns))) == len(patterns):
            patterns.append({})
        patterns[number].update(own)
        sizes[number] += counts[own]
    return [patterns[n] for n, size in sizes.most_common(_MOST_CLASSES) if size >= _LEAST_STEMS]
