"""Rules that only patch a few irregular stems, and are better left to listed exceptions.

The search pays for each wrong word apart, so it will pick out knife, leaf and wolf by an accident
of their shape, or turn go into went step by step. Here words that are wrong in the same way pay
once for the change, and then only to say which stems and inflections have it.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import comb, log2

from fstlearn.induction import code_lengths
from fstlearn.induction.drafts import Change
from fstlearn.induction.ordered import moves
from fstlearn.induction.ordered.kernels import ErrorPrices
from fstlearn.induction.ordered.revisions import without
from fstlearn.induction.ordered.scoring import Drafts, Hypothesis, pack
from fstlearn.lexicon.copying import without_shared_ends
from fstlearn.lexicon.search.corpus import Corpus, CorpusScorer
from fstlearn.lexicon.search.fitting import FittedGrammar, carried_over
from fstlearn.lexicon.search.problem import ParadigmProblem
from fstlearn.lexicon.search.segmentation import completed, with_longest_affixes
from fstlearn.lexicon.search.strategy import LexiconSearch
from fstlearn.lexicon.trust import FEW_STEMS

# Where some stems are irregular, one more is no surprise, and is best not mended by halves.
AMONG_IRREGULARS = ErrorPrices(12.0, 4.0)
# With fewer words than this in regular stems, it is the grammar that is wrong.
_REGULAR_SHARE = 2 / 3


def irregulars_aside(problem: ParadigmProblem, fit: FittedGrammar) -> FittedGrammar | None:
    """Return the grammar of the regular stems alone, carried over to all, if a few are irregular.

    A stem is irregular if it has a wrong word, or one that two rules of the stem's own spell out.
    """
    scorer, best, _ = fit
    changed = changed_stems(scorer, best)
    private = Counter(
        word
        for at, own in enumerate(scorer.changed(best.rules, best.lexicon))
        if _is_private(best.rules[at].change, len(changed.get(at, ())))
        for word in own.tolist()
    )
    irregular = _wrong_stems(scorer, best)
    has_weak_rule = any(len(stems) <= FEW_STEMS for stems in changed.values())
    if (irregular and has_weak_rule) or max(private.values(), default=0) > 1:
        best = _regrown(scorer.varied(prices=AMONG_IRREGULARS), best)
        irregular = _wrong_stems(scorer, best)
    regular = [word for word in problem.words if irregular.isdisjoint(word[0])]
    if not irregular or len(regular) < _REGULAR_SHARE * len(problem.words):
        return None
    fit = carried_over(problem, fit._replace(best=best), regular, scorer.budget)
    fit = fit._replace(best=_regrown(fit.scorer, fit.best))
    return carried_over(problem, fit, problem.words, scorer.budget)


def _is_private(change: Change, stems: int) -> bool:
    """Say whether a change names what it makes, and has no more than a stem for each result."""
    return not change.features and 0 < stems <= max(len(change.pairs), 1)


def _regrown(scorer: CorpusScorer, best: Hypothesis) -> Hypothesis:
    """Return the result of a short search, from a grammar and from plain forms with no rules."""
    search = LexiconSearch(scorer, [scorer.settle(best.rules, best.lexicon)])
    held, bare = scorer.varied(open_slots=0), scorer.corpus.with_bare_stems(best.lexicon)
    search.regrow(search.best)
    starts = bare, with_longest_affixes(scorer, bare), completed(scorer, {})
    for plain in dict.fromkeys(starts):
        search.regrow(held.settle(scorer.restrictions.trusted, plain), held)
    search.revise()
    return search.best


def _wrong_stems(scorer: CorpusScorer, best: Hypothesis) -> set[str]:
    corpus, wrong = scorer.corpus, scorer.are_wrong(best.rules, best.lexicon)
    return {corpus.names[m] for m in corpus.slots[0] if wrong[corpus.words_of[m]].any()}


def without_patches(scorer: CorpusScorer, best: Hypothesis) -> Hypothesis:
    """Return a grammar without the rules that are longer than a list of what they do."""
    stems_only, least = scorer.varied(open_slots=1), _listed_bits(scorer, best)
    while True:
        found = best
        for rules in dict.fromkeys(_fewer(scorer, best)):
            other = stems_only.baseline(rules, scorer.pool(best.lexicon, 0))
            # Another rule may go with them, if it only undid their work.
            if _listed_bits(scorer, other) < least + code_lengths.USUAL_RULE * scorer.rule_weight:
                other = moves.polish(scorer, other, ())
                if (bits := _listed_bits(scorer, other)) < least:
                    found, least = other, bits
        if found is best:
            return _from_bare_stems(scorer, best)
        best = found


def _from_bare_stems(scorer: CorpusScorer, best: Hypothesis) -> Hypothesis:
    """If either leaf or leaves must be an exception, it is leaves."""
    corpus = scorer.corpus
    bare = corpus.with_bare_stems(best.lexicon)
    stems = set(corpus.slots[0]).difference(corpus.fixed)
    other = tuple(bare[m] if m in stems else form for m, form in enumerate(best.lexicon))
    before, after = (scorer.are_wrong(best.rules, x) for x in (best.lexicon, other))
    mended = before & ~after
    lexicon = list(best.lexicon)
    for m, words in enumerate(corpus.words_of):
        is_in_doubt = mended[words].any() or before[words].all()
        if is_in_doubt and after[words].sum() <= before[words].sum():
            lexicon[m] = other[m]
    return best._replace(lexicon=tuple(lexicon))


def _fewer(scorer: CorpusScorer, best: Hypothesis) -> Iterator[Drafts]:
    """Yield the rules without each one, and without those that touch no other stems than it."""
    stems = changed_stems(scorer, best)
    for at, own in stems.items():
        yield without(best.rules, at)
        yield without(best.rules, *(other for other in stems if stems[other] <= own))


def changed_stems(scorer: CorpusScorer, best: Hypothesis) -> dict[int, set[tuple[int, ...]]]:
    """Return the stems whose words each learned rule changes, by the rule's position."""
    corpus, rules = scorer.corpus, best.rules
    changed = scorer.changed(rules, best.lexicon)
    return {
        at: {_parts(corpus, word)[0] for word in words}
        for at, words in enumerate(changed)
        if not rules[at].trusted
    }


def _listed_bits(scorer: CorpusScorer, hypothesis: Hypothesis) -> float:
    """Return a grammar's length if exceptions that share a change are written together."""
    corpus, (bits, rules, lexicon) = scorer.corpus, hypothesis
    derived = scorer.derived(rules, lexicon)
    alike = defaultdict[tuple[tuple[str, ...], ...], list[int]](list)
    for word, (ours, theirs) in enumerate(zip(derived, corpus.surfaces, strict=True)):
        if ours != theirs:
            alike[*without_shared_ends([(*ours,), (*theirs,)])].append(word)
    stems = changed_stems(scorer, hypothesis)
    for at, changed in enumerate(scorer.changed(rules, lexicon)):
        is_near = all(abs(x.offset) == 1 and not x.is_long_distance for x in rules[at].places)
        if len(stems.get(at, ())) == 1 and not is_near:
            named = (labels & scorer.inventory.attested for labels in rules[at].classes.values())
            is_aimed = 1 in map(int.bit_count, named) or any(corpus.is_free[x] for x in changed)
            bits += code_lengths.LONE_STEM * is_aimed
    segment_bits = scorer.tables.code.catalogue.segment_bits
    for (old, new), words in alike.items():
        if len(words) > 1:
            pair = pack([derived[w] for w in words]), pack([corpus.surfaces[w] for w in words])
            listed, frames = map(set, zip(*(_parts(corpus, word) for word in words), strict=True))
            exposed = {
                stem
                for word, form in enumerate(derived)
                if "".join(old) in form
                for stem, frame in [_parts(corpus, word)]
                if frame in frames
            }
            together = code_lengths.MINOR_RULE * scorer.rule_weight + segment_bits * len(old + new)
            together += log2(len(exposed) * comb(len(exposed), len(listed)))
            together += code_lengths.LATENT_SEGMENT * (len(new) == 1 and not old)
            # A change that is in no stem makes classes of them, for a sound of their affixes.
            is_in_affixes = any("".join(old) not in lexicon[m] for x in listed for m in x)
            together += code_lengths.CLASSES * is_in_affixes
            together += len(frames) * log2(len(corpus.affixes) + 1)
            bits -= max(scorer.error_bits(*pair).sum() - together, 0)
    return bits


def _parts(corpus: Corpus, word: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return a word's stems, which are numbered first, and its affixes."""
    structure, count = corpus.structures[word], len(corpus.slots[0])
    return tuple(m for m in structure if m < count), tuple(m for m in structure if m >= count)
