"""Rules that only some affixes set off, such as umlaut in the plural but not before a like suffix.

Such an affix has a diacritic at its inner edge: a symbol with no features, which rules can ask for
and which is then erased (Chomsky & Halle 1968). Given none, a search lists every word of the affix,
or makes a diacritic of some segment that it stores and always deletes.
"""

from collections import Counter, defaultdict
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

# So many words of an affix are no accident, if they are also this share of all that it has: words
# with alternants of their own, or exceptions, of which real lexicons have more.
_LEAST_WORDS, _ALTERNANTS_SHARE, _EXCEPTIONS_SHARE = 3, 0.1, 0.25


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
        if affix not in corpus.fixed
        and counts[affix] >= max(_LEAST_WORDS, _ALTERNANTS_SHARE * len(corpus.words_of[affix]))
    ]
    if not suspects:
        return {}
    contrasts = Counter(m for own in heard for m in _unlike_lookalikes(own, corpus, first_cut))
    has_lookalike = any(contrasts[affix] >= _LEAST_WORDS for affix in suspects)
    if not (has_lookalike or _is_strained(fit)):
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


def _unlike_lookalikes(
    heard: Mapping[CellFrame, LabelString], corpus: Corpus, lexicon: Lexicon
) -> Iterator[int]:
    """Yield the lone affixes that meet a stem as another does, with which it sounds otherwise."""
    alike = defaultdict[tuple[bool, LabelString], dict[int, LabelString]](dict)
    for frame, form in heard.items():
        for affix in (m for m in frame if m is not None and len(frame) == 2):
            is_prefix = corpus.is_prefix(affix)
            alike[is_prefix, lexicon[affix][-1:] if is_prefix else lexicon[affix][:1]][affix] = form
    for forms in alike.values():
        yield from forms if len(set(forms.values())) > 1 else ()


def _is_strained(fit: FittedGrammar) -> bool:
    """Say whether an affix has many exceptions, or a segment that is always deleted."""
    corpus, (_, rules, lexicon) = fit.scorer.corpus, fit.best
    wrong, changed = fit.scorer.are_wrong(rules, lexicon), fit.scorer.changed(rules, lexicon)
    shortens = (len(rule.change.writes) < rule.change.reads for rule in rules)
    losing = [set(words.tolist()) for words in compress(changed, shortens)]
    for affix in corpus.affixes:
        words, is_seldom_heard = corpus.words_of[affix], corpus.surprisal(affix, lexicon[affix]) > 1
        if wrong[words].sum() >= max(_LEAST_WORDS, _EXCEPTIONS_SHARE * len(words)):
            return True
        if is_seldom_heard and any(some.issuperset(words) for some in losing):
            return True
    return False
