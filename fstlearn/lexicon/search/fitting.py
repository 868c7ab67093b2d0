"""Rules and affixes carried over to other words: to more of them, or to all but some cells."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from fstlearn.grammar import Mismatch
from fstlearn.induction.budget import Budget
from fstlearn.induction.inventory import BOUNDARY_LABEL
from fstlearn.induction.ordered import moves
from fstlearn.induction.ordered.orderings import surfaces
from fstlearn.induction.ordered.scoring import Drafts, Hypothesis, LabelString, pack
from fstlearn.lexicon.irregular import IrregularStems
from fstlearn.lexicon.morphophonology import Words
from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.lexicon.search.corpus import CorpusScorer
from fstlearn.lexicon.search.listing import Allomorphy, FormsByName
from fstlearn.lexicon.search.neutralized import like_other_stems
from fstlearn.lexicon.search.problem import ParadigmProblem
from fstlearn.lexicon.search.segmentation import completed, stem_cuts
from fstlearn.segments import Word


class FittedGrammar(NamedTuple):
    """A grammar for the words of a scorer, whose affixes are named as `listing` chooses them."""

    scorer: CorpusScorer
    best: Hypothesis
    listing: Allomorphy

    @property
    def forms(self) -> dict[str, LabelString]:
        """The underlying form of each morpheme, and of each listed allomorph."""
        return self.scorer.corpus.named(self.best.lexicon)

    def with_likeliest_stems(self) -> "FittedGrammar":
        """Return it with the stems that are left open guessed, unless they choose allomorphs."""
        if self.listing.shapes:
            return self
        return self._replace(best=like_other_stems(self.scorer, self.best))


def carried_over(
    problem: ParadigmProblem,
    fit: FittedGrammar,
    words: Words,
    budget: Budget,
    rule_weight: float = 1.0,
) -> FittedGrammar:
    """Find the stems of some words afresh, and their classes, keeping the rules and the affixes."""
    stems = set(problem.paradigms.slots[0])
    affixes = {name: form for name, form in fit.forms.items() if name not in stems}

    def scorer_for(listing: Allomorphy, forms: FormsByName) -> CorpusScorer:
        return problem.scorer(listing.relabelled(words, forms), budget, rule_weight)

    def found(listing: Allomorphy, forms: FormsByName) -> FittedGrammar:
        scorer = scorer_for(listing, forms)
        return FittedGrammar(scorer, _with_stems(fit, affixes, scorer), listing)

    def fitted(members: Mapping[str, int]) -> FittedGrammar:
        listing = fit.listing._replace(members=members)
        if not listing.shapes:
            return found(listing, affixes)
        # Allomorphs that go by shape can be chosen only once there is a guess at the stems. With
        # the wrong one a stem may take in the difference, and then have the shape that suits it.
        guesses = [affixes | found(each, affixes).forms for each in listing.unconditional()]
        guesses.append(guesses[0] | fit.forms)
        cheapest = _cheapest([(scorer_for(listing, x), x) for x in guesses], fit.best.rules)
        return found(listing, affixes | {stem: guesses[n][stem] for stem, n in cheapest.items()})

    classes = (fitted(dict.fromkeys(stems, n)) for n in range(len(fit.listing.classes)))
    return fitted(_cheapest([(each.scorer, each.forms) for each in classes], fit.best.rules))


def chosen_again(problem: ParadigmProblem, fit: FittedGrammar, words: Words) -> FittedGrammar:
    """Return a grammar scored with the allomorphs that its stems now call for."""
    if not fit.listing.shapes:
        return fit
    forms, relabelled = fit.forms, fit.listing.relabelled(words, fit.forms)
    scorer = problem.scorer(relabelled, fit.scorer.budget)
    lexicon = scorer.corpus.numbered(forms)
    best = scorer.varied(open_slots=0).settle(fit.best.rules, lexicon)
    return FittedGrammar(scorer, best, fit.listing)


def refitted_forms(
    problem: ParadigmProblem,
    fit: FittedGrammar,
    budget: Budget,
    kept: Words,
    cells: list[Morphemes],
) -> list[Word | None]:
    """Predict some cells from the other words alone, as far as that can be done with no search.

    Stems are found afresh. Then affixes are chosen again, and each rule is dropped if it no longer
    pays, and made as simple as the remaining words allow.
    """
    scorer, start, listing = carried_over(problem, fit, kept, budget, fit.scorer.rule_weight)
    best = FittedGrammar(scorer, moves.polish(scorer, start), listing).with_likeliest_stems().best
    forms, joiner = fit.forms | scorer.corpus.named(best.lexicon), chr(BOUNDARY_LABEL)
    unknown = chr(problem.tables.inventory.unknown)

    def regular(words: list[Morphemes]) -> list[Word | None]:
        chosen = (map(forms.get, listing.chosen(names, forms)) for names in words)
        underlying = pack([joiner.join(filter(None, word)) for word in chosen])
        derived = surfaces(problem.tables, best.rules, underlying) if words else []
        return [None if unknown in form else problem.spelt(form) for form in derived]

    names, attested = map(list, zip(*kept, strict=True))
    outcomes = list(map(Mismatch, names, attested, regular(names)))
    irregular = IrregularStems(outcomes, set(problem.paradigms.slots[0])).filled(regular)
    return list(map(irregular.get, cells, regular(cells)))


def _with_stems(fit: FittedGrammar, affixes: FormsByName, scorer: CorpusScorer) -> Hypothesis:
    """An earlier stem is kept only if these words make it shorter than any that they suggest."""
    corpus, rules, earlier = scorer.corpus, fit.best.rules, fit.forms
    has_new_affixes = any(corpus.names[m] not in affixes for m in corpus.affixes)
    chooser = scorer.varied(open_slots=None if has_new_affixes else 1)
    lexicon = completed(scorer, affixes)
    cut = scorer.baseline(
        rules, scorer.counted(corpus.pool_of(lexicon, stem_cuts(corpus, lexicon)))
    )
    found = chooser.settle(rules, cut.lexicon).lexicon
    both = {m: [found[m], earlier.get(corpus.names[m], found[m])] for m in corpus.slots[0]}
    return scorer.baseline(rules, scorer.counted(corpus.pool_of(found, both)))


def _cheapest(ways: Sequence[tuple[CorpusScorer, FormsByName]], rules: Drafts) -> dict[str, int]:
    """Return for each stem the first way in which it costs least."""
    costs = [_stem_bits(scorer, rules, forms) for scorer, forms in ways]
    return {stem: int(np.argmin([x[stem] for x in costs])) for cost in costs[:1] for stem in cost}


def _stem_bits(scorer: CorpusScorer, rules: Drafts, forms: FormsByName) -> dict[str, float]:
    """Return what each stem's form costs, in segments, and the errors in its words."""
    corpus = scorer.corpus
    lexicon = corpus.numbered(forms)
    derived = scorer.derive(rules, pack(corpus.underlying_words(lexicon)))
    bits = scorer.error_bits(derived, pack(corpus.surfaces))
    return {
        corpus.names[stem]: float(bits[corpus.words_of[stem]].sum()) + len(lexicon[stem])
        for stem in corpus.slots[0]
    }
