"""A ranking run backwards: the inputs that have a given surface form among their optima."""

import pynini

from fstlearn.base import limits
from fstlearn.grammar import Grammar
from fstlearn.machines.arcs import without_symbols
from fstlearn.machines.paths import Strings
from fstlearn.machines.text.tokens import at_least, linear_fst, words_fst
from fstlearn.ot.candidates.candidate_set import NotFiniteStateError
from fstlearn.ot.candidates.optima import levels_of
from fstlearn.ot.system.system import System
from fstlearn.ot.tableaux.strata import as_strata
from fstlearn.segments import Alphabet
from fstlearn.segments.packed import Labels

# A typology may have hundreds of languages that count, and each uses up the whole budget.
_BUDGET = 6_000


class Inverse:
    """Inverts the compiled `grammar`. If there is none, it inverts GEN and tries each input.

    Inputs have no boundaries. A set of them is the input side of a trim transducer.
    """

    def __init__(self, system: System, ranking: list[str]) -> None:
        self._alphabet, self._candidates = Alphabet(system.segments), system.candidate_set
        self._heard = system.moves.outputs
        self._levels = levels_of(as_strata(ranking, system.names), system.names)
        self.grammar: Grammar | None
        try:
            self.grammar = system.grammar(ranking, budget=_BUDGET)
            fst, shortest = self.grammar.fst, 0
        except NotFiniteStateError:
            self.grammar = None
            fst, shortest = self._candidates.uncounted.to_fst(), int(self._outputs(()) <= {()})
        words = at_least(shortest, self._alphabet, "standard")
        self._fst = pynini.compose(words, without_symbols(fst)).arcsort("olabel")

    def audible(self) -> pynini.Fst:
        """Return the inputs that can yield a form that is not empty."""
        return pynini.compose(self._fst, at_least(1, self._heard, "standard"))

    def inputs(self, form: Labels) -> pynini.Fst:
        """Return the inputs of a form. With no grammar, too many raise NotFiniteStateError."""
        sources = pynini.compose(self._fst, linear_fst(form))
        if self.grammar is not None:
            return sources
        inputs = Strings(sources.project("input").rmepsilon())
        if not inputs.is_infinite:
            words = [word for word, _ in inputs.best(limits.INPUTS_TRIED + 1)]
            if len(words) <= limits.INPUTS_TRIED:
                wanted, decode = self._heard.decode(form), self._alphabet.decode
                found = [decode(word) for word in words if wanted in self._outputs(word)]
                return words_fst(self._alphabet.encode_all(found)).connect()
        raise NotFiniteStateError("The form has too many possible inputs to try one by one.")

    def _outputs(self, word: Labels) -> set[tuple[str, ...]]:
        return {candidate.output for candidate in self._candidates.optima(word, self._levels)}
