"""Machines that apply one after another, and are composed only when that is asked for."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import compress
from typing import Any

import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.grammar.alternatives import Alternatives
from fstlearn.grammar.bulk import apply_in_bulk, list_in_bulk
from fstlearn.grammar.searcher import Searcher
from fstlearn.machines.arcs import with_arc_type
from fstlearn.machines.decide.classification import Classification
from fstlearn.machines.decide.passes import Passes
from fstlearn.machines.paths import Shortlex
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.text import tokens
from fstlearn.machines.text.labelled import Labelled
from fstlearn.machines.transducer import Transducer, compose_all, compose_deterministic
from fstlearn.rules import RuleSystem
from fstlearn.segments import Alphabet, Word, WordLike
from fstlearn.segments.packed import Labels
from fstlearn.segments.words import normalize, segmentations

ARC_TYPES = ("standard", "log", "log64")

# For fewer words than this, composing each is quicker than finding a deterministic machine.
_WORDS_WORTH_CLASSIFYING = 1000
# A machine with more than a few states takes longer to classify than to search, but for many words.
_FEW_STATES, _WORDS_FOR_EACH_STATE = 2000, 100
# And for fewer than this, a pass for each machine is quicker than making one machine of them.
_WORDS_WORTH_COMPOSING = 20_000
# The part of the limits on composing that is spent without being asked for.
_QUICK_SHARE = 0.1


class AlphabetWarning(UserWarning):
    """A machine lacks some symbols that it may meet, so some words have no output."""


class Cascade:
    """Machines of which each reads the labels that the one before writes.

    Only the first one's inputs and the last one's outputs need be segments. Weights add along a
    path. With `sums` an output is worth all its paths together, and otherwise its best path.
    """

    rules: RuleSystem | None = None
    # Whether it is a user's machine whose symbols take a while to find.
    is_large = False

    def __init__(
        self,
        inputs: Alphabet,
        outputs: Alphabet,
        build: Callable[[], Iterable[Transducer]],
        *,
        compose: Callable[[], Transducer] | None = None,
        sums: bool = False,
        arc_type: str | None = None,
    ) -> None:
        """`build` makes the machines, when they are first needed.

        `compose` makes their composition, if there is a better way than from left to right.
        `arc_type` is that of exports, by default the machines' own.
        """
        self.inputs, self.outputs = inputs, outputs
        self._start(build, compose, sums, arc_type)

    def _start(
        self,
        build: Callable[[], Iterable[Transducer]],
        compose: Callable[[], Transducer] | None,
        sums: bool,
        arc_type: str | None,
    ) -> None:
        if arc_type not in (None, *ARC_TYPES):
            raise FstlearnError(f"Unknown arc type {arc_type!r}. Use standard, log or log64.")
        self.sums = sums
        self._build, self._compose, self._arc_type = build, compose, arc_type
        self._words_applied = 0
        self._widest = self

    @staticmethod
    def of(*machines: Transducer, sums: bool = False, arc_type: str | None = None) -> "Cascade":
        """Return the cascade of machines that are already built."""
        inputs, outputs = machines[0].inputs, machines[-1].outputs
        return Cascade(inputs, outputs, lambda: machines, sums=sums, arc_type=arc_type)

    # The machines

    @cached_property
    def machines(self) -> tuple[Transducer, ...]:
        """The machines, in order."""
        return tuple(self._build())

    @property
    def arc_type(self) -> str:
        """The type of arcs that exports have."""
        return self._arc_type or max((m.arc_type for m in self.machines), key=ARC_TYPES.index)

    @cached_property
    def quickly_composed(self) -> Transducer | None:
        """The one machine, if that is no work to speak of."""
        machines = self.machines
        return machines[0] if len(machines) == 1 else compose_deterministic(machines, _QUICK_SHARE)

    @property
    def composed(self) -> Transducer:
        """The one machine. Raises BudgetError if it would be too large."""
        if isinstance(self._composition, BudgetError):
            raise self._composition
        return self._composition

    @property
    def fewest(self) -> tuple[Transducer, ...]:
        """The one machine if it is within the limits, or else all of them."""
        return self.machines if isinstance(self._composition, BudgetError) else (self.composed,)

    @cached_property
    def _composition(self) -> Transducer | BudgetError:
        if minimal := self.quickly_composed or compose_deterministic(self.machines):
            return minimal
        try:
            if self._compose is not None:
                return self._compose()
            return compose_all(self.machines, "log64" if self.sums else self.arc_type)
        except BudgetError as error:
            return _too_large(error)

    @property
    def classification(self) -> Classification:
        """What kind of machine the one machine is."""
        if self.sums:
            return Classification("weighted")
        first, *rest = self.fewest
        return Classification("undecided") if rest else first.classification

    @property
    def num_states(self) -> int:
        """The states of the minimal machine, or else of the one machine, or else of all."""
        if (minimal := self.classification.machine) is not None:
            return minimal.num_states
        return sum(machine.num_states for machine in self.fewest)

    def inverted(self) -> "Cascade":
        """Return the cascade from outputs to inputs, with the same weights."""
        machines = [machine.inverted() for machine in reversed(self.machines)]
        return Cascade(
            machines[0].inputs,
            machines[-1].outputs,
            lambda: machines,
            compose=lambda: self.composed.inverted(),
            sums=self.sums,
            arc_type=self._arc_type,
        )

    def exported(
        self,
        token_type: tokens.TokenType | None,
        separator: str | None = None,
        arc_type: str | None = None,
        *,
        composed: bool | None,
    ) -> list[pynini.Fst]:
        """Return the machines, or the one, over text, a table's labels, or else their own.

        If `composed` is None, it is one machine where that is within the limits.
        """
        if isinstance(token_type, pynini.SymbolTableView):
            listed = self.extended(symbol for label, symbol in token_type if label)
            return tokens.to_symbol_machines(listed._labelled(arc_type, composed), token_type)
        if token_type is None:
            return [machine.with_tables() for machine in self._labelled(arc_type, composed)]
        return self._as_text(token_type, separator, arc_type, composed)

    def _as_text(
        self, token_type: str, separator: str | None, arc_type: str | None, composed: bool | None
    ) -> list[pynini.Fst]:
        return tokens.to_text_machines(self._labelled(arc_type, composed), token_type, separator)

    def _labelled(self, arc_type: str | None, composed: bool | None) -> list[Labelled]:
        chosen = (
            self.fewest if composed is None else (self.composed,) if composed else self.machines
        )
        machines = [machine.labelled for machine in chosen]
        return [m._replace(fst=with_arc_type(m.fst, arc_type or self.arc_type)) for m in machines]

    # Symbols beyond the alphabets

    @property
    def reads_text(self) -> bool:
        """Whether its inputs are characters, rather than segments."""
        return self.inputs.is_text

    @property
    def is_open(self) -> bool:
        """Whether it reads any symbol."""
        return self.inputs.is_open

    def split(self, word: WordLike) -> Word:
        """Return the segments of an input, which `reading` then has labels for.

        Text is put in NFC, unless the machines take it only as it is written.
        """
        segments, written = self._spellings(word)
        if written is None:
            return segments
        labels = tuple(map(self.inputs.labels.__getitem__, segments))
        return segments if self.searcher.alternatives(labels, word) else written

    def _spellings(self, word: WordLike) -> tuple[Word, Word | None]:
        letters = self._letters(word)
        return letters.split(word), letters.split_unnormalized(word)

    def _letters(self, text: WordLike) -> Alphabet:
        """Return the alphabet that says how the letters of some text are written."""
        return self.inputs

    def split_output(self, word: WordLike) -> Word:
        """Return the segments of an output."""
        return self.outputs.split(word)

    def extended(self, symbols: Iterable[str]) -> "Cascade":
        """Return the cascade with those of these symbols that its rules can take as well."""
        return self

    def reading(self, symbols: Iterable[str]) -> "Cascade":
        """Return the same cascade, with labels of their own for the segments of some words."""
        wanted = set(symbols)
        if wanted <= self.inputs.labels.keys():
            return self
        widest = self._widest
        if not wanted <= widest.inputs.labels.keys():
            earlier = () if widest is self else widest.inputs
            widest = self._widest = self._widened([*earlier, *sorted(wanted.difference(earlier))])
        return widest

    def _widened(self, symbols: Sequence[str]) -> "Cascade":
        first, *rest = self.machines
        wider = Transducer(*first.labelled.including(symbols))
        return Cascade.of(wider, *rest, sums=self.sums, arc_type=self._arc_type)

    # Words

    @cached_property
    def is_weighted(self) -> bool:
        """Whether outputs are chosen by weight, and so a tie is broken by `order_over`."""
        return self.sums or any(machine.is_weighted for machine in self.machines)

    def order_over(self, alphabet: Alphabet) -> Shortlex:
        """Return the order of words that weigh the same: by length, and then alphabetical.

        Where it decides an answer it follows Unicode, since labels change from machine to machine.
        """
        is_by_text = self.is_weighted or alphabet.is_text
        return Shortlex.of(alphabet.symbols if is_by_text else range(len(alphabet)))

    @cached_property
    def searcher(self) -> Searcher:
        """What finds the outputs of labels."""
        return Searcher(self.machines, self.order_over(self.outputs), self.sums)

    def best(self, word: WordLike) -> list[str | Word]:
        """Return a word's best output, or none. With no weights to choose by, there may be two."""
        cascade, labels = self._prepared(word)
        if (passes := cascade._passes_for(1)) is None:
            found = cascade.searcher.best(labels, word)
        else:
            found = [] if (output := passes.apply(labels)) is None else [output]
        return [cascade.written_like(cascade.outputs.decode(text), word) for text in found]

    def listed(self, word: WordLike, limit: int | None) -> list[str | Word]:
        """Return a word's outputs in order, or only the first `limit`."""
        return [form for form, _ in self.weighed(word, limit)]

    def weighed(self, word: WordLike, limit: int | None) -> list[tuple[str | Word, float]]:
        """Return the same outputs as `listed`, each with its weight."""
        if self._passes_for(0) is not None and (limit is None or limit > 0):
            return [(form, 0.0) for form in self.best(word)]
        cascade, labels = self._prepared(word)
        return [
            (cascade.written_like(cascade.outputs.decode(text), word), weight)
            for text, weight in cascade.searcher.listed(labels, word, limit)
        ]

    def alternatives(self, word: WordLike) -> tuple[Alternatives, "Cascade"]:
        """Return a word's outputs, of which there must be some, and the cascade of their labels."""
        cascade, labels = self._prepared(word)
        if not (alternatives := cascade.searcher.alternatives(labels, word)):
            raise self.no_output(word)
        return alternatives, cascade

    def probability(self, word: WordLike, output: WordLike) -> float:
        """Return the probability of an output, given a word."""
        alternatives, cascade = self.alternatives(word)
        distribution, outputs = alternatives.distribution, cascade.outputs
        readings = {self.split_output(output)}
        if isinstance(output, str) and not outputs.is_spaced(output):
            readings.update(segmentations(output, outputs))  # tʃ may have been written as t and ʃ.
        known = (reading for reading in readings if all(s in outputs for s in reading))
        return sum((distribution.probability(outputs.encode(one)) for one in known), 0.0)

    def apply_all(self, words: list[WordLike]) -> list[Any]:
        """Return the output of each word, or None where a word has no single output."""
        wider = self._reading_all(words)
        results = self._applied_in_bulk(words) if wider is self else wider.apply_all(words)
        for index in self._respelt(words):
            results[index] = self._output_or_none(words[index])
        return results

    def _applied_in_bulk(self, words: list[WordLike]) -> list[Any]:
        if (passes := self._passes_for(len(words))) is not None:
            return apply_in_bulk(passes.apply_all, self.inputs, self.outputs, words)
        results: list[Any] = []
        while len(results) < len(words) and not self.searcher.pays(len(words)):
            results.append(self._output_or_none(words[len(results)]))
        rest = words[len(results) :]
        return results + apply_in_bulk(self.searcher.apply_all, self.inputs, self.outputs, rest)

    def list_all(self, words: list[WordLike], limit: int | None, weights: bool) -> list[Any]:
        """Return what `weighed` or `listed` does for each word, or None where that is an error."""
        listed = partial(self._listed_or_none, limit=limit, weights=weights)
        if (wider := self._reading_all(words)) is not self:
            results = wider.list_all(words, limit, weights)
        elif (limit is None or limit > 0) and self._passes_for(len(words)) is not None:
            return self._only_outputs(words, limit, weights)
        elif not self.searcher.pays(len(words)):
            return list(map(listed, words))
        else:
            search = partial(self.searcher.listed_all, limit=limit)
            results = list_in_bulk(search, self.inputs, self.outputs, words, weights)
            if limit is not None or None in results:
                pairs = zip(words, results, strict=True)
                results = [listed(w) if found is None else found[:limit] for w, found in pairs]
        for index in self._respelt(words):
            results[index] = listed(words[index])
        return results

    def _only_outputs(self, words: list[WordLike], limit: int | None, weights: bool) -> list[Any]:
        """List outputs where most words have just one, which weighs nothing."""
        return [
            self._listed_or_none(word, limit, weights)
            if output is None
            else [(output, 0.0) if weights else output]
            for word, output in zip(words, self.apply_all(words), strict=True)
        ]

    def written_like(self, segments: Word, like: WordLike) -> str | Word:
        """Return output segments in the form that an answer to the input `like` takes."""
        if not isinstance(like, str):
            return segments
        text = self.outputs.join(segments, self.inputs.is_spaced(like))
        if (letters := self._letters(like)).is_open:
            # A letter that was taken apart for the machine, and came through, is whole again.
            for letter, parts in sorted(letters.taken_apart(like).items(), reverse=True):
                text = text.replace(parts, letter) if normalize(parts) == letter else text
        return text

    def no_output(self, word: WordLike) -> FstlearnError:
        """Return the error for a word that has no output."""
        return FstlearnError(f"The grammar has no output for {word!r}.")

    def _prepared(self, word: WordLike) -> tuple["Cascade", Labels]:
        segments = self.split(word)
        cascade = self.reading(segments)
        return cascade, tuple(map(cascade.inputs.labels.__getitem__, segments))

    def _reading_all(self, words: list[WordLike]) -> "Cascade":
        if not self.inputs.is_open:
            return self
        unread = compress(words, ~self.inputs.encode_valid(words).valid)
        return self.reading(symbol for word in unread for symbol in self.split(word))

    def _respelt(self, words: list[WordLike]) -> list[int]:
        """Return the places of the words whose spelling must be settled one by one."""
        inputs = self.inputs
        if not (inputs.has_two_spellings or (inputs.is_text and inputs.is_open)):
            return []
        return self._not_as_written([word if isinstance(word, str) else "" for word in words])

    def _not_as_written(self, words: list[str]) -> list[int]:
        text = "|".join(words)
        apart = self._letters(text).taken_apart(text).keys()
        if not apart and normalize(text) == text:
            return []
        return [i for i, w in enumerate(words) if normalize(w) != w or not apart.isdisjoint(w)]

    def _output_or_none(self, word: WordLike) -> str | Word | None:
        try:
            best = self.best(word)
        except BudgetError:
            raise
        except FstlearnError:
            return None
        return best[0] if len(best) == 1 else None

    def _listed_or_none(self, word: WordLike, limit: int | None, weights: bool) -> list[Any] | None:
        with suppress(FstlearnError):
            return (self.weighed if weights else self.listed)(word, limit)
        return None

    def _passes_for(self, words: int) -> Passes | None:
        """Return the passes that apply a function, if finding them pays for the words so far."""
        self._words_applied += words
        if self.is_weighted or self._words_applied < self._words_worth_classifying:
            return None
        return (
            self._fewest_passes if self._words_applied >= _WORDS_WORTH_COMPOSING else self._passes
        )

    @cached_property
    def _words_worth_classifying(self) -> int:
        unknown = [machine.fst for machine in self.machines if not machine.is_classified]
        if not unknown:
            return 0
        states = max(fst.num_states() for fst in unknown)
        return max(_WORDS_WORTH_CLASSIFYING, _WORDS_FOR_EACH_STATE * (states - _FEW_STATES))

    @cached_property
    def _passes(self) -> Passes | None:
        steps: list[tuple[Subsequential, bool]] = []
        for machine in self.machines:
            if machine.passes is None:
                return None
            steps += machine.passes.steps
        return Passes(tuple(steps))

    @cached_property
    def _fewest_passes(self) -> Passes | None:
        one = self._passes and self.quickly_composed
        return one.passes if one else self._passes


class ScoringCascade(Cascade):
    """Machines that each add weights, so it is described without trying to compose them."""

    @property
    def classification(self) -> Classification:
        return Classification("weighted")

    @property
    def num_states(self) -> int:
        return sum(machine.num_states for machine in self.machines)


class DeferredCascade(Cascade):
    """A cascade that answers some questions itself, and builds another only for the rest."""

    def __init__(self, build: Callable[[], Cascade], sums: bool, arc_type: str) -> None:
        self._build_cascade = build
        self._start(lambda: self.built.machines, None, sums, arc_type)

    @cached_property
    def built(self) -> Cascade:
        """The cascade that it stands for."""
        return self._build_cascade()

    @cached_property
    def inputs(self) -> Alphabet:  # type: ignore[override]
        """The symbols that it reads."""
        return self.built.inputs

    @cached_property
    def outputs(self) -> Alphabet:  # type: ignore[override]
        """The symbols that it writes."""
        return self.built.outputs

    def reading(self, symbols: Iterable[str]) -> Cascade:
        return self.built.reading(symbols)


def _too_large(cause: BudgetError) -> BudgetError:
    """Return the error for a cascade that cannot be made one machine."""
    error = BudgetError(
        f"As one machine the grammar would have over {limits.CASCADE_ARCS:,} arcs, the limit."
        " Take its machines one by one, with to_cascade or as a .far file."
    )
    error.__cause__ = cause
    return error


def chained(first: Cascade, second: Cascade) -> Cascade:
    """Return the cascade in which `second` reads the very labels that `first` writes."""

    def compose() -> Transducer:
        return compose_all([*first.fewest, *second.fewest], "log64" if sums else both.arc_type)

    sums = first.sums or second.sums
    both = Cascade(
        first.inputs,
        second.outputs,
        lambda: (*first.machines, *second.machines),
        compose=compose,
        sums=sums,
    )
    return both
