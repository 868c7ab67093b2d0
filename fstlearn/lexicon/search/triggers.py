"""Rules that only some affixes set off, such as umlaut in the plural but not before a like suffix.

Such an affix has a diacritic at its inner edge: a symbol with no features, which rules can ask for
and which is then erased (Chomsky & Halle 1968). Given none, a search lists every word of the affix,
or makes a diacritic of some segment that it stores and always deletes.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import compress

from fstlearn.induction import code_lengths
from fstlearn.induction.ordered.scoring import LabelString, Lexicon
from fstlearn.lexicon.morphophonology import diacritic
from fstlearn.lexicon.search.corpus import Corpus
from fstlearn.lexicon.search.fitting import FittedGrammar
from fstlearn.lexicon.search.gaps import CellFrame
from fstlearn.lexicon.search.problem import ParadigmProblem
from fstlearn.segments import Word

# An affix is suspected if so many of its words, and this share of them, are unlike the others.
_LEAST_WORDS, _LEAST_SHARE = 3, 0.25


def suspected_triggers(
    problem: ParadigmProblem, fit: FittedGrammar, corpus: Corpus, first_cut: Lexicon
) -> dict[str, Word]:
    """Return the affixes that may have rules of their own, each in its form with a diacritic.

    They are those with which stems sound as with no other, in the first cut of a corpus. But none
    is suspected, unless one has a lookalike or the grammar in `fit` is strained.
    """
    if problem.triggers:
        return {}
    heard = [
        {frame: "".join(allomorph) for frame, allomorph in own.items()}
        for own in corpus.stem_allomorphs(first_cut).values()
    ]
    counts = Counter(affix for own in heard for affix in _with_own_alternants(own))
    suspects = [
        affix
        for affix in corpus.affixes
        if affix not in corpus.fixed and _is_many(counts[affix], len(corpus.words_of[affix]))
    ]
    has_lookalike = any(_has_lookalike(affix, corpus, first_cut) for affix in suspects)
    if not (suspects and (has_lookalike or _is_strained(fit))):
        return {}
    found = {}
    for affix in suspects:
        name, form = corpus.names[affix], problem.spelt(first_cut[affix])
        mark = (diacritic(name),)
        found[name] = form + mark if corpus.is_prefix(affix) else mark + form
    return found


def asked_for(problem: ParadigmProblem, fit: FittedGrammar) -> dict[str, Word]:
    """Return those of a problem's triggers whose diacritic a rule names."""
    classes = {labels for rule in fit.best.rules for labels in rule.classes.values()}
    label = problem.tables.inventory.labels
    return {m: form for m, form in problem.triggers.items() if 1 << label[diacritic(m)] in classes}


def bits_beyond_stems(problem: ParadigmProblem, fit: FittedGrammar) -> float:
    """Return the length by which grammars with and without triggers are compared.

    Stems are left out: diacritics widen the alphabet, and so make every stored segment dearer.
    """
    triggers = code_lengths.TRIGGER * len(problem.triggers) * fit.scorer.rule_weight
    return fit.best.bits + triggers - fit.scorer.corpus.stem_bits(fit.best.lexicon)


def _with_own_alternants(heard: Mapping[CellFrame, LabelString]) -> Iterator[int]:
    """Yield the affixes with which a stem never sounds as it does without them."""
    uses = Counter((m, form) for frame, form in heard.items() for m in set(frame) if m is not None)
    totals = Counter(heard.values())
    shared = {affix for (affix, form), count in uses.items() if count < totals[form]}
    for affix in {affix for affix, _ in uses} - shared:
        if any(affix not in frame for frame in heard):
            yield affix


def _has_lookalike(affix: int, corpus: Corpus, lexicon: Lexicon) -> bool:
    """Say whether an affix is alone with its stems, and meets them as another of theirs does."""

    def edge(morpheme: int) -> tuple[bool, LabelString]:
        is_prefix, form = corpus.is_prefix(morpheme), lexicon[morpheme]
        return is_prefix, form[-1:] if is_prefix else form[:1]

    cells = (
        {m for frame in own if len(frame) == 2 for m in frame}
        for own in corpus.cells.frames.values()
    )
    others = {m for own in cells if affix in own for m in own if m is not None} - {affix}
    return edge(affix) in map(edge, others)


def _is_strained(fit: FittedGrammar) -> bool:
    """Say whether an affix has many exceptions, or a segment that is always deleted."""
    corpus, (_, rules, lexicon) = fit.scorer.corpus, fit.best
    derived, changed = fit.scorer.derived(rules, lexicon), fit.scorer.changed(rules, lexicon)
    shortens = (len(rule.change.writes) < rule.change.reads for rule in rules)
    losing = [set(words.tolist()) for words in compress(changed, shortens)]
    return any(
        _is_many(sum(derived[word] != corpus.surfaces[word] for word in words), len(words))
        or (
            corpus.surprisal(affix, lexicon[affix]) > 1
            and any(some.issuperset(words) for some in losing)
        )
        for affix in corpus.affixes
        for words in [corpus.words_of[affix]]
    )


def _is_many(count: int, words: int) -> bool:
    return count >= max(_LEAST_WORDS, _LEAST_SHARE * words)
