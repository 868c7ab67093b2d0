"""The cascade of a morphology, which works out one cell without building the machines of all."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.grammar.cascade import Cascade, ScoringCascade
from fstlearn.lexicon.inflection.machines import TAGS_MARK, compile_morphology, listing_fst
from fstlearn.lexicon.inflection.morphology import Morphology
from fstlearn.lexicon.inflection.respelling import with_hangul
from fstlearn.machines.transducer import Transducer, minimal
from fstlearn.segments import Alphabet, Word, WordLike, normalize
from fstlearn.segments.packed import Labels


class InflectionCascade(ScoringCascade):
    """Reads a lemma's letters and then its tags, as in kedi+N;GEN;SG.

    The machines know the attested letters and sets of tags, and any `more` symbols.
    """

    is_weighted = True
    quickly_composed = None
    # The states of the machines that weigh would multiply.
    _composition = BudgetError(
        "As one machine, an inflector would be too large. Take its machines one by one, with"
        " to_cascade or as a .far file, or take its lexicon_machine, which has the known lemmas."
    )

    def __init__(self, morphology: Morphology, more: Sequence[str] = ()) -> None:
        self.morphology, self.more = morphology, tuple(more)
        symbols = {*morphology.letters, *(TAGS_MARK + tags for tags in morphology.tags), *more}
        symbols |= with_hangul(symbol for symbol in symbols if len(symbol) == 1)
        super().__init__(*_alphabets(symbols), self._compiled, arc_type="standard")

    def cell(self, word: WordLike) -> tuple[str, str]:
        """Return the lemma and tags in kedi+N;GEN;SG, in ("kedi", "N;GEN;SG"), or in symbols."""
        if isinstance(word, str):
            # A lemma may have the mark, and so may a feature, as in IN+ESS.
            cuts = [
                (word[:at], word[at + 1 :]) for at, x in enumerate(word) if x in TAGS_MARK + "\t"
            ]
            if not cuts:
                raise FstlearnError(f"{word!r} has no tags. Write a word as LEMMA+TAGS.").about(
                    word
                )
            return self.morphology.cell(
                *next((c for c in cuts if self.morphology.knows(c[1])), cuts[0])
            )
        if (
            not isinstance(word, Sequence)
            or len(word) < 2
            or not all(isinstance(s, str) for s in word)
        ):
            raise FstlearnError(
                f"{word!r:.60} is not a lemma and its tags, such as ('go', 'V;PST')."
            )
        return self.morphology.cell("".join(word[:-1]), word[-1].removeprefix(TAGS_MARK))

    def split(self, word: WordLike) -> Word:
        lemma, tags = self.cell(word)
        return *lemma, TAGS_MARK + tags

    def split_output(self, word: WordLike) -> Word:
        return tuple(normalize("".join(word)))

    def written_like(self, segments: Word, like: WordLike) -> str | Word:
        return "".join(segments) if isinstance(like, str) else segments

    def extended(self, symbols: Iterable[str]) -> "InflectionCascade":
        usable = (
            s
            for s in symbols
            if len(s) == 1 or (s[0] == TAGS_MARK and self.morphology.knows(s[1:]))
        )
        new = sorted(set(usable).difference(self.inputs))
        return InflectionCascade(self.morphology, [*self.more, *new]) if new else self

    reading = extended

    def apply_all(self, words: list[WordLike]) -> list[Any]:
        cells = {}
        for number, word in enumerate(words):
            with suppress(FstlearnError):
                cells[number] = self.cell(word)
        forms: list[Any] = [None] * len(words)
        for number, cell in zip(cells, self.morphology.prepared(cells.values()), strict=True):
            forms[number] = self.written_like(tuple(self.morphology.best(*cell)), words[number])
        return forms

    def best(self, word: WordLike) -> list[str | Word]:
        return [self.written_like(tuple(self.morphology.best(*self.cell(word))), word)]

    def list_all(self, words: list[WordLike], limit: int | None, weights: bool) -> list[Any]:
        return [self._listed_or_none(word, limit, weights) for word in words]

    @cached_property
    def known(self) -> Cascade:
        """One machine with every form of the known lemmas: attested, or else the best."""
        morphology = self.morphology
        forms = (
            (*cell, dict.fromkeys(morphology.attested.get(cell) or [morphology.best(*cell)], 0.0))
            for cell in self._known_cells()
        )
        fst = minimal(listing_fst(forms, self.inputs.labels))
        return Cascade.of(Transducer(fst, self.inputs, self.outputs))

    def inverted(self) -> Cascade:
        """New lemmas are left out: backwards, each machine would have to guess its instruction."""
        return self.known.inverted()

    def _prepared(self, word: WordLike) -> tuple[Cascade, Labels]:
        """Return the machine of the word's cell alone."""
        lemma, tags = self.cell(word)
        costs, symbols = self.morphology.costs(lemma, tags), self.split(word)
        inputs, outputs = _alphabets({*symbols, *"".join(costs)})
        fst = listing_fst([(lemma, tags, costs)], inputs.labels)
        return _CellCascade.of_machine(Transducer(fst, inputs, outputs)), tuple(
            map(inputs.labels.__getitem__, symbols)
        )

    def _known_cells(self) -> Iterator[tuple[str, str]]:
        morphology = self.morphology
        all_tags = [symbol[1:] for symbol in self.inputs.symbols[len(self.outputs) :]]
        cells = [
            (lemma, tags)
            for lemma in morphology.lemmas
            for tags in morphology.cells_of(lemma, all_tags)
        ]
        if len(cells) - len(morphology.attested) > limits.INFLECTION_GAPS:
            raise BudgetError(
                f"The machines would list over {limits.INFLECTION_GAPS:,} missing forms of known"
                " lemmas, the limit. Learn from fewer, or inflect words without the machines."
            )
        return morphology.prepared(cells)

    def _compiled(self) -> list[Transducer]:
        listing = ((*cell, self.morphology.costs(*cell)) for cell in self._known_cells())
        return compile_morphology(self.morphology.chooser, listing, self.outputs, self.inputs)


class _CellCascade(Cascade):
    is_weighted = True

    @classmethod
    def of_machine(cls, machine: Transducer) -> Cascade:
        return cls(machine.inputs, machine.outputs, lambda: [machine])


def _alphabets(symbols: set[str]) -> tuple[Alphabet, Alphabet]:
    """Return the letters and then the tags, and the letters alone, with the same labels."""
    ordered = tuple(sorted(symbols, key=lambda symbol: (len(symbol) > 1, symbol)))
    return Alphabet(ordered, False), Alphabet(tuple(s for s in ordered if len(s) == 1), False)
