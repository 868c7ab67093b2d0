"""Rules that only patch a few irregular stems, and are better left to listed exceptions.

The search pays for each wrong word apart, so it will pick out knife, leaf and wolf by an accident
of their shape, or turn go into went step by step. Here words that are wrong in the same way pay
once for the change, and then only to say which stems and inflections have it.
"""

from collections import defaultdict
from collections.abc import Iterator
from math import comb, log2

import numpy as np

from fstlearn.induction import code_lengths
from fstlearn.induction.ordered import moves
from fstlearn.induction.ordered.orderings import changed_words, surfaces
from fstlearn.induction.ordered.revisions import without
from fstlearn.induction.ordered.scoring import Drafts, Hypothesis, pack
from fstlearn.lexicon.copying import without_shared_ends
from fstlearn.lexicon.search.corpus import Corpus, CorpusScorer
from fstlearn.lexicon.search.fitting import error_bits

MINOR_RULE = 24.0


def without_patches(scorer: CorpusScorer, best: Hypothesis) -> Hypothesis:
    """Return a grammar without the rules that are longer than a list of what they do."""
    stems_only, least = scorer.varied(open_slots=1), _listed_bits(scorer, best)
    while True:
        found = best
        for rules in dict.fromkeys(_fewer(scorer, best)):
            other = stems_only.baseline(rules, scorer.pool(best.lexicon, 0))
            # Another rule may go with them, if it only undid their work.
            if _listed_bits(scorer, other) < least + code_lengths.USUAL_RULE * scorer.rule_weight:
                other = moves.polish(stems_only, other, ())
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
    before, after = (
        np.array(surfaces(scorer.tables, best.rules, pack(corpus.underlying_words(x))), object)
        != corpus.surfaces
        for x in (best.lexicon, other)
    )
    lexicon = (
        other[m] if 0 < after[words].sum() <= before[words].sum() else best.lexicon[m]
        for m, words in enumerate(corpus.words_of)
    )
    return best._replace(lexicon=tuple(lexicon))


def _fewer(scorer: CorpusScorer, best: Hypothesis) -> Iterator[Drafts]:
    """Yield the rules without each one, and without those that touch no other stems than it."""
    corpus, rules = scorer.corpus, best.rules
    changed = changed_words(scorer.tables, rules, pack(corpus.underlying_words(best.lexicon)))
    stems = {
        at: {_parts(corpus, word)[0] for word in words}
        for at, words in enumerate(changed)
        if not rules[at].trusted
    }
    for at, own in stems.items():
        yield without(rules, at)
        yield without(rules, *(other for other in stems if stems[other] <= own))


def _listed_bits(scorer: CorpusScorer, hypothesis: Hypothesis) -> float:
    """Return a grammar's length if exceptions that share a change are written together."""
    corpus, (bits, rules, lexicon) = scorer.corpus, hypothesis
    derived = surfaces(scorer.tables, rules, pack(corpus.underlying_words(lexicon)))
    alike = defaultdict[tuple[tuple[str, ...], ...], list[int]](list)
    for word, (ours, theirs) in enumerate(zip(derived, corpus.surfaces, strict=True)):
        if ours != theirs:
            alike[*without_shared_ends([(*ours,), (*theirs,)])].append(word)
    segment_bits = scorer.tables.code.catalogue.segment_bits
    for (old, new), words in alike.items():
        if len(words) > 1:
            pair = pack([derived[w] for w in words]), pack([corpus.surfaces[w] for w in words])
            stems, frames = map(set, zip(*(_parts(corpus, word) for word in words), strict=True))
            exposed = {
                stem
                for word, form in enumerate(derived)
                if "".join(old) in form
                for stem, frame in [_parts(corpus, word)]
                if frame in frames
            }
            together = MINOR_RULE * scorer.rule_weight + segment_bits * len(old + new)
            together += log2(len(exposed) * comb(len(exposed), len(stems)))
            together += len(frames) * log2(len(corpus.affixes) + 1)
            bits -= max(error_bits(scorer, *pair).sum() - together, 0)
    return bits


def _parts(corpus: Corpus, word: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """Return a word's stems, which are numbered first, and its affixes."""
    structure, count = corpus.structures[word], len(corpus.slots[0])
    return tuple(m for m in structure if m < count), tuple(m for m in structure if m >= count)
