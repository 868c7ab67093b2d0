"""Letting what a grammar does not know pass through it: capitals, punctuation, spaces.

Text is cut at unknown characters, and each stretch between them is a word of its own. If the
grammar's words are spaced, what passes is whatever stands between spaces and is no segment.
Applying does just that, so it needs no new machine. For exports and probabilities one is built that
does the same.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import groupby, product
from typing import Any
from unicodedata import category

import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.grammar.alternatives import Alternatives
from fstlearn.grammar.cascade import Cascade, DeferredCascade
from fstlearn.grammar.rule_cascade import OpenRuleCascade
from fstlearn.machines.text import junction, tokens
from fstlearn.machines.text.labelled import Labelled
from fstlearn.machines.transducer import Transducer
from fstlearn.machines.weights import UNITS
from fstlearn.segments import Alphabet, Word, WordLike
from fstlearn.segments.alphabet import OTHER
from fstlearn.segments.words import normalize

# Whether the grammar takes a part of a word, and its symbols.
_Part = tuple[bool, Word]


def as_characters(cascade: Cascade, separator: str | None = None) -> Labelled:
    """Return a cascade as one machine whose symbols are characters, tags and perhaps OTHER."""
    if isinstance(cascade, OpenRuleCascade):
        return tokens.from_code_points(cascade.exported("utf8", separator, composed=True)[0])
    machine = cascade.composed.labelled
    if not machine.inputs.is_text or separator:
        return tokens.to_characters(machine, separator)
    return _writing_text(machine, False)


def _writing_text(machine: Labelled, spaced: bool) -> Labelled:
    outputs = machine.outputs
    if outputs.is_text and not outputs.spaced:
        return machine
    whole = Alphabet(outputs.generated, is_text=True)
    return junction.writing_text(machine, whole, outputs.join(("", ""), spaced))


def passing_through(cascade: Cascade) -> Cascade:
    """Return a cascade that copies the symbols which this one does not know, if there are any."""
    return cascade if cascade.is_open else PassingCascade(cascade)


def _concatenated(
    beginnings: list[tuple[Any, float]], gap: Any, ends: list[tuple[Any, float]]
) -> list[tuple[Any, float]]:
    """Return each beginning with each end and the sum of their weights, in the order of outputs."""
    least: dict[Any, float] = {}
    for (beginning, before), (end, after) in product(beginnings, ends):
        form, weight = beginning + gap + end, round((before + after) * UNITS) / UNITS
        least[form] = min(weight, least.get(form, weight))
    return sorted(least.items(), key=lambda pair: (pair[1], len(pair[0]), pair[0]))


class PassingCascade(DeferredCascade):
    """A cascade that copies the symbols which another does not know."""

    reads_text = is_open = True

    def __init__(self, inner: Cascade) -> None:
        super().__init__(self._over_text, inner.sums, inner.arc_type)
        self._inner = inner
        self._is_spaced = junction.is_usually_spaced(inner.inputs)
        # What passes must not run into outputs that are spaced, as phones read from letters are.
        self._gap = " " if self._is_spaced or inner.outputs.spaced else ""
        # Rules that declare no segments cut a stretch themselves, so it is given as characters.
        self._cuts_itself = isinstance(inner, OpenRuleCascade)

    @cached_property
    def is_weighted(self) -> bool:
        return self._inner.is_weighted

    def best(self, word: WordLike) -> list[str | Word]:
        parts = self._parts(word)
        found = [self._inner.best(self._stretch(p, word)) if known else [p] for known, p in parts]
        if not all(found):
            return []
        choices = range(max(map(len, found)))
        return [self._joined(parts, [f[-choice] for f in found], word) for choice in choices]

    def apply_all(self, words: list[WordLike]) -> list[Any]:
        cut = list(map(self._parts, words))
        stretches = [
            self._stretch(part, word)
            for word, parts in zip(words, cut, strict=True)
            for known, part in parts
            if known
        ]
        outputs, results = iter(self._inner.apply_all(stretches)), []
        for word, parts in zip(words, cut, strict=True):
            found = [next(outputs) if known else part for known, part in parts]
            results.append(None if None in found else self._joined(parts, found, word))
        return results

    def weighed(self, word: WordLike, limit: int | None) -> list[tuple[str | Word, float]]:
        found: list[tuple[Any, float]] = []
        for index, (known, part) in enumerate(self._parts(word)):
            own = self._inner.weighed(self._stretch(part, word), limit) if known else [(part, 0.0)]
            ends = [(self._joined([(known, part)], [end], word), weight) for end, weight in own]
            if limit is None and len(found) * len(ends) > limits.OUTPUTS:
                raise BudgetError(f"{word!r} has over {limits.OUTPUTS:,} outputs. Give a limit.")
            gap = self._gap if isinstance(word, str) else ()
            found = _concatenated(found, gap, ends)[:limit] if index else ends
        return found

    def alternatives(self, word: WordLike) -> tuple[Alternatives, Cascade]:
        return self._for(word).alternatives(word)

    def probability(self, word: WordLike, output: WordLike) -> float:
        return self._for(word).probability(word, output)

    def list_all(self, words: list[WordLike], limit: int | None, weights: bool) -> list[Any]:
        if self.is_weighted or (limit is not None and limit < 1):
            return [self._listed_or_none(word, limit, weights) for word in words]
        return self._only_outputs(words, limit, weights)

    def exported(
        self,
        token_type: tokens.TokenType | None,
        separator: str | None = None,
        arc_type: str | None = None,
        *,
        composed: bool | None,
    ) -> list[pynini.Fst]:
        cascade = self.built if isinstance(token_type, str) else self._over_segments
        return cascade.exported(token_type, separator, arc_type, composed=composed)

    def _for(self, word: WordLike) -> Cascade:
        return self.built if isinstance(word, str) else self._over_segments

    # Cutting words

    def _parts(self, word: WordLike) -> list[_Part]:
        symbols: Iterable[str]
        if isinstance(word, str) and (self._is_spaced or self._cuts_itself):
            symbols = normalize(word).split(" ") if self._is_spaced else normalize(word)
        else:
            symbols = self._opened.split(word)
        parts = [(known, tuple(run)) for known, run in groupby(symbols, self._knows)]
        return parts if len(word) else [(True, ())]

    def _knows(self, symbol: str) -> bool:
        inner = self._inner
        if symbol in inner.inputs or not isinstance(inner, OpenRuleCascade):
            return symbol in inner.inputs
        repertoire = inner.open_rules.repertoire
        is_punctuation = category(symbol[0]).startswith("P") and symbol != ":"
        return not is_punctuation and (symbol in repertoire or repertoire.may_follow(symbol))

    def _stretch(self, part: Word, word: WordLike) -> WordLike:
        takes_text = self._cuts_itself or self._inner.inputs.has_two_spellings
        is_characters = takes_text and isinstance(word, str) and not self._is_spaced
        return "".join(part) if is_characters else part

    def _joined(self, parts: list[_Part], outputs: list[Any], word: WordLike) -> str | Word:
        if not isinstance(word, str):
            return tuple(symbol for output in outputs for symbol in output)
        gap, join = " " * self._is_spaced, self._inner.outputs.join
        return self._gap.join(
            output
            if isinstance(output, str)
            else join(output, bool(gap))
            if known
            else gap.join(output)
            for (known, _), output in zip(parts, outputs, strict=True)
        )

    @cached_property
    def _opened(self) -> Alphabet:
        return self._inner.inputs.extended([OTHER])

    # Machines that do the same

    @property
    def _words(self) -> Labelled:
        try:
            return self._inner.composed.labelled
        except BudgetError as error:
            raise BudgetError(
                "To pass symbols through in an export, a model or a probability, the grammar must"
                " be one machine, and this one is too large. Apply it, or leave the option out."
            ) from error

    @cached_property
    def _over_segments(self) -> Cascade:
        return self._cascade(junction.passing(self._words, [OTHER]))

    def _over_text(self) -> Cascade:
        if self._is_spaced:
            words = _writing_text(self._words, True)
            return self._cascade(junction.passing_tokens(words))
        if self._cuts_itself:
            words = as_characters(self._inner, None if self._gap else "")
            known = replace(words.inputs, symbols=tuple(filter(self._knows, words.inputs)))
            words = words.over(known, words.outputs)
        else:
            words = _writing_text(self._words, False)
        words = words._replace(outputs=words.outputs.extended(self._gap))
        return self._cascade(junction.passing(words, [OTHER], self._gap))

    def _cascade(self, machine: Labelled) -> Cascade:
        whole = Transducer(*machine.including(machine.outputs))
        return Cascade.of(whole, sums=self.sums, arc_type=self.arc_type)
