"""The search for rules, with the attempts that only a lexicon calls for.

A wrong underlying form can hold wrong rules in place, and they it. So grammars are also regrown
with another form for an affix, and with every stem held as it sounds in one inflection.
"""

from collections.abc import Iterator, Sequence
from itertools import product

from fstlearn.induction.ordered.residue import Residue
from fstlearn.induction.ordered.scoring import Hypothesis, Lexicon, Scorer
from fstlearn.induction.ordered.search import RANDOM_ATTEMPTS, GrammarSearch
from fstlearn.lexicon.search.corpus import CorpusScorer
from fstlearn.lexicon.search.segmentation import other_affixes, with_stems
from fstlearn.rules.compile.matching import bits_of

_MAX_STEMS_EDITED = 6


class LexiconSearch(GrammarSearch):
    """Finds short descriptions of a corpus."""

    scorer: CorpusScorer

    def __init__(self, scorer: CorpusScorer, starts: Sequence[Hypothesis]) -> None:
        super().__init__(scorer, starts)
        self._bases_tried: set[Lexicon] = set()
        self._base_sketcher = self.sketcher.varied(open_slots=0)
        self._stem_stages = self.sketcher.varied(open_slots=1), scorer.varied(open_slots=1)

    def first_grammars(self) -> Iterator[Hypothesis]:
        yield from super().first_grammars()
        yield from self._from_a_base()

    def upheavals(self, origin: Hypothesis) -> Iterator[Hypothesis]:
        yield from self._from_a_base()
        others = other_affixes(self.scorer, origin.lexicon)
        for lexicon in self.random.sample(others, min(len(others), RANDOM_ATTEMPTS)):
            if not self.must_stop:
                rules = self.some_of(origin) if self.random.random() < 0.5 else origin.rules
                start = with_stems(self.scorer, lexicon)._replace(rules=rules)
                yield self.regrow(start, *self._stem_stages)
        yield from super().upheavals(origin)

    def refitted(self, hypothesis: Hypothesis, scorer: Scorer) -> Hypothesis:
        hypothesis = super().refitted(hypothesis, scorer)
        edited = (
            _with_hidden_segments(self.scorer, hypothesis) if scorer is self.scorer else hypothesis
        )
        return super().refitted(edited, scorer) if edited.bits < hypothesis.bits else hypothesis

    def _from_a_base(self) -> Iterator[Hypothesis]:
        """Yield a grammar sketched with every stem held as it is in one inflection.

        Otherwise a wrong first rule may drag the stems after it, and be hard to dislodge.
        """
        for base in self.scorer.corpus.bases(self.best.lexicon):
            if base not in self._bases_tried and not self.must_stop:
                self._bases_tried.add(base)
                yield self.regrow(Hypothesis(float("inf"), (), base), self._base_sketcher)
                return


def _with_hidden_segments(scorer: CorpusScorer, hypothesis: Hypothesis) -> Hypothesis:
    """Try every single edit to the stems of a few exceptions, for forms that no allomorph shows."""
    corpus, (_, rules, lexicon) = scorer.corpus, hypothesis
    present = scorer.varied(open_slots=0).pool(lexicon, 0)
    errors = Residue(scorer, rules, present).errors.tolist()
    wrong = [stem for stem, bits in zip(corpus.slots[0], errors, strict=False) if bits]
    if not 0 < len(wrong) <= _MAX_STEMS_EDITED:
        return hypothesis
    pieces = [chr(label) for label in bits_of(scorer.inventory.segments)]
    candidates = {stem: [lexicon[stem]] for stem in wrong}
    for stem, forms in candidates.items():
        form = lexicon[stem]
        for at, skipped in product(range(len(form) + 1), (0, 1)):
            forms += [form[:at] + piece + form[at + skipped :] for piece in pieces]
    return scorer.rank([rules], corpus.pool_of(lexicon, candidates))[0]
