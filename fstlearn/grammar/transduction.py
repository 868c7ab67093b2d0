"""A machine with its alphabets: what kind it is, and what it does to words."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count
from typing import Any, overload

import pynini

from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.grammar.bulk import apply_in_bulk
from fstlearn.machines import paths
from fstlearn.machines.decide.classification import Classification, classify
from fstlearn.machines.decide.passes import Passes, find_two_passes
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.text import tokens
from fstlearn.machines.text.labelled import Labelled
from fstlearn.segments import Alphabet, Word, WordLike
from fstlearn.segments.packed import Labels

# For fewer words than this, composing each is quicker than finding a deterministic machine.
_WORDS_WORTH_CLASSIFYING = 1000


class Transduction:
    """The part of a Grammar that maps words to words. It is classified only when that is needed."""

    def __init__(
        self,
        fst: pynini.Fst | Subsequential,
        input_alphabet: Alphabet,
        output_alphabet: Alphabet,
        *,
        right_to_left: bool = False,
    ) -> None:
        self._source = (
            fst.minimize() if isinstance(fst, Subsequential) else tokens.without_symbols(fst)
        )
        self._reads_backwards = right_to_left
        self._words_applied = count()
        self.input_alphabet = input_alphabet
        self.output_alphabet = output_alphabet

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__dict__:
            raise AttributeError(f"A grammar cannot be changed: {name} is read-only.")
        super().__setattr__(name, value)

    @property
    def kind(self) -> str:
        """One of "subsequential", "function", "relation", "weighted" and "undecided"."""
        if isinstance(self._source, Subsequential):
            return "subsequential"
        return self._classification.kind

    @property
    def machine(self) -> Subsequential | None:
        """The canonical minimal machine, if the grammar is subsequential in either direction."""
        if isinstance(self._source, Subsequential):
            return self._source
        return self._classification.machine

    @property
    def right_to_left(self) -> bool:
        """Whether `machine` reads and writes words from their end."""
        if isinstance(self._source, Subsequential):
            return self._reads_backwards
        return self._classification.right_to_left

    @property
    def is_classified(self) -> bool:
        """Whether `kind` and `machine` can be had without a search."""
        return isinstance(self._source, Subsequential) or "_classification" in self.__dict__

    @property
    def num_states(self) -> int:
        """The number of states, not counting those that only spell a long output."""
        return int(self._fst.num_states()) if self.machine is None else self.machine.num_states

    @property
    def fst(self) -> pynini.Fst:
        """A copy of the machine, with one label for each segment and symbol tables attached."""
        fst = self._fst.copy().set_input_symbols(self.input_alphabet.symbol_table())
        return fst.set_output_symbols(self.output_alphabet.symbol_table())

    @property
    def labelled(self) -> Labelled:
        """A copy of the machine without symbol tables, beside its alphabets."""
        return Labelled(self._fst.copy(), self.input_alphabet, self.output_alphabet)

    def labelled_for(self, symbols: Iterable[str]) -> Labelled:
        """Return `labelled`, made to read these symbols too where the grammar says how."""
        return self.labelled

    def to_fst(
        self, token_type: tokens.TokenType = "byte", *, separator: str | None = None
    ) -> pynini.Fst:
        """Return the machine over "byte" or "utf8" tokens, or over a SymbolTable's labels.

        A text machine takes and gives the same strings as the grammar, unless `separator` says
        what stands between segments.
        """
        if isinstance(token_type, pynini.SymbolTableView):
            return tokens.to_symbol_machine(self.labelled, token_type)
        return tokens.to_text_machine(self.labelled, token_type, separator)

    @overload
    def __call__(self, word: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, word: Sequence[str]) -> Word: ...
    def __call__(self, word: WordLike) -> str | Word:
        """Return the one output of a word or, if the grammar is weighted, the one best."""
        if (wider := self._listing([word])) is not self:
            return wider(word)
        best = self._best(self.input_alphabet.encode(word))
        if len(best) == 1:
            return self._written(best[0], word)
        if not best:
            raise FstlearnError(f"The grammar has no output for {word!r}.")
        first, second = (self._written(labels, word) for labels in best)
        raise FstlearnError(
            f"{word!r} has several outputs, such as {first!r} and {second!r}."
            " List them with outputs(), or with apply --all."
        )

    def outputs(self, word: WordLike, limit: int | None = None) -> list[Any]:
        """Return every output of a word, best and shortest first; or only the first `limit`."""
        if (wider := self._listing([word])) is not self:
            return wider.outputs(word, limit)
        labels = self.input_alphabet.encode(word)
        if isinstance(self._source, Subsequential):
            return [self._written(output, word) for output in self._best(labels)[:limit]]
        lattice = paths.output_lattice(self._fst, labels)
        found = paths.listed_strings(lattice, limit, f"{word!r} has", "outputs")
        return [self._written(output, word) for output in found]

    def apply_all(self, words: Iterable[WordLike]) -> list[Any]:
        """Return the output of each word, or None where a word has no single output."""
        if isinstance(words, str):
            raise FstlearnError("apply_all takes a list of words. For one word, call the grammar.")
        listed = words if isinstance(words, list) else list(words)
        if (wider := self._listing(listed)) is not self:
            return wider.apply_all(listed)
        if (passes := self._passes_for(len(listed))) is None:
            return [self._output_or_none(word) for word in listed]
        return apply_in_bulk(passes, self.input_alphabet, self.output_alphabet, listed)

    @cached_property
    def _classification(self) -> Classification:
        if self.input_alphabet.is_open:
            # One symbol cannot show that a machine must remember which character it has read.
            wider = classify(self.labelled.with_stand_ins()[0].fst)
            if wider.machine is None:
                return wider
        return classify(self._fst, prefer_right_to_left=self._reads_backwards)

    @cached_property
    def _fst(self) -> pynini.Fst:
        if not isinstance(self._source, Subsequential):
            return self._source.arcsort()
        fst = self._source.to_fst()
        return (pynini.reverse(fst).rmepsilon() if self._reads_backwards else fst).arcsort()

    @cached_property
    def _passes(self) -> Passes | None:
        if self.machine is not None:
            return Passes(((self.machine, self.right_to_left),))
        return find_two_passes(self._fst) if self.kind == "function" else None

    def _passes_for(self, words: int) -> Passes | None:
        """Return the passes that apply a function, if finding them pays for so many words."""
        return self._passes if self.is_classified or words >= _WORDS_WORTH_CLASSIFYING else None

    @cached_property
    def _widest(self) -> "list[Transduction]":
        """Holds the last grammar that `_listing` made."""
        return []

    def _listing(self, words: Sequence[WordLike]) -> "Transduction":
        """Return the same grammar, with labels of their own for any OTHER symbols of the words."""
        if not self.input_alphabet.is_open:
            return self
        symbols = {symbol for word in words for symbol in self.input_alphabet.split(word)}
        if symbols <= self.input_alphabet.labels.keys():
            return self
        wider = self._widest[0] if self._widest else self
        if not symbols <= wider.input_alphabet.labels.keys():
            wider = Transduction(*wider.labelled.including(sorted(symbols)))
            self._widest[:] = [wider]
        return wider

    def _best(self, labels: Labels) -> list[Labels]:
        """Return the best output; two if it is not the only one, and none if there is none."""
        if (passes := self._passes_for(next(self._words_applied))) is not None:
            output = passes.apply(labels)
            return [] if output is None else [output]
        found = paths.best_strings(paths.output_lattice(self._fst, labels), 2)
        return [output for output, weight in found if weight == found[0][1]]

    def _written(self, labels: Labels, like: WordLike) -> str | Word:
        return self.written_like(self.output_alphabet.decode(labels), like)

    def written_like(self, segments: Word, like: WordLike) -> str | Word:
        """Return output segments in the form that an answer to the input `like` takes."""
        if not isinstance(like, str):
            return segments
        return self.output_alphabet.join(segments, self.input_alphabet.is_spaced(like))

    def _output_or_none(self, word: WordLike) -> str | Word | None:
        try:
            return self(word)
        except BudgetError:
            raise
        except FstlearnError:
            return None
