"""The cascade of weighted rules, which keeps them beside its machines."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pynini

from fstlearn.base import limits
from fstlearn.base.arrays import Flags
from fstlearn.base.errors import BudgetError
from fstlearn.grammar.bulk import apply_in_bulk
from fstlearn.grammar.cascade import Cascade, ScoringCascade
from fstlearn.machines.arcs import count_arcs
from fstlearn.machines.text.tokens import linear_fst
from fstlearn.machines.transducer import Transducer, compose_all
from fstlearn.rules.weighted.competition import Competition
from fstlearn.segments import PackedWords, Word, WordLike

if TYPE_CHECKING:
    from fstlearn.rules.weighted.machines import Scorers
    from fstlearn.rules.weighted.viterbi import Viterbi

# Composing multiplies states, so machines that add up to this share of the limit are past it.
_SHARE_WORTH_COMPOSING = 0.01
# Fewer words are composed with the machines in less time than it takes to import Numba.
_WORDS_WORTH_THE_LOOP = 20


class WeightedCascade(ScoringCascade):
    """The machines of a competition, compiled when they are first needed."""

    is_weighted = True

    def __init__(self, competition: Competition) -> None:
        super().__init__(
            competition.inputs,
            competition.outputs,
            self._compiled,
            compose=self._compiled_as_one,
            arc_type="standard",
        )
        self.competition = competition

    def apply_all(self, words: list[WordLike]) -> list[Any]:
        self._words_applied += len(words)
        return apply_in_bulk(self._best_all, self.inputs, self.outputs, words)

    def best(self, word: WordLike) -> list[str | Word]:
        self.split(word)  # This names any unknown segment.
        return [output for output in self.apply_all([word]) if output is not None]

    def derivation(self, word: WordLike) -> Iterator[tuple[str, str | Word]]:
        """Yield the rule that decides each letter of the best output, and the form after it."""
        rules, segments = self.competition, self.split(word)
        letters, written = rules.letters(segments), tuple[int, ...]()
        for site, chosen in enumerate(self._best_rewrites(segments)):
            deciding = rules.deciding_rule(rules.matching(letters, site, written), chosen)
            written += rules.rewrites[chosen].writes
            form = rules.symbols.decode(written + letters[site + 1 :])
            yield str(rules[deciding]), self.written_like(form, word)

    def inverted(self) -> Cascade:
        """Backwards, silent letters may stand anywhere, and all the machines' states multiply."""
        try:
            return Cascade.of(self.composed.inverted())
        except BudgetError as error:
            raise BudgetError(
                "The weighted rules are too many to invert. Give underlying_forms a list of words"
                " as the lexicon, or learn from the pairs turned round."
            ) from error

    def _best_rewrites(self, segments: Word) -> list[int]:
        *weighing, spelling = (machine.fst for machine in self.machines)
        lattice = linear_fst(self.inputs.encode(segments))
        for fst in weighing:
            lattice = pynini.compose(lattice, fst).project("output")
        output = linear_fst(self.outputs.encode(self.best(segments)[0]))
        path = pynini.shortestpath(lattice @ spelling @ output).paths()
        return [label - 1 for label in path.ilabels() if label]

    def _compiled(self) -> list[Transducer]:
        return self._scorers.machines()

    @cached_property
    def _scorers(self) -> "Scorers":
        from fstlearn.rules.weighted.machines import Scorers

        return Scorers(self.competition)

    @cached_property
    def _viterbi(self) -> "Viterbi":
        from fstlearn.rules.weighted.viterbi import Viterbi

        return Viterbi.of(self._scorers, self.order_over(self.outputs).ranks)

    def _best_all(self, words: PackedWords) -> tuple[PackedWords, Flags]:
        outputs, defined = words, np.zeros(len(words), np.bool_)
        if self._words_applied >= _WORDS_WORTH_THE_LOOP:
            rewrites, defined = self._viterbi.best(words.spelt(self._scorers.letters))
            outputs = rewrites.spelt(self._scorers.strings)
        left = np.flatnonzero(~defined)
        found = [self.searcher.alternatives(words[index], "").best(1) for index in left.tolist()]
        defined[left] = list(map(bool, found))
        return outputs.replaced(
            left, PackedWords.pack(f[0][0] if f else () for f in found)
        ), defined

    def _compiled_as_one(self) -> Transducer:
        arcs = sum(count_arcs(machine.fst) for machine in self.machines)
        if arcs > _SHARE_WORTH_COMPOSING * limits.CASCADE_ARCS:
            raise BudgetError(f"The machines have {arcs:,} arcs apart.")
        return compose_all(self.machines)
