"""A Grammar, and the ways to get one that take or give other grammars.

    Grammar              alphabets, rules if there are any, and a cascade of machines
    grammar_from_rules   a learner's rules -> Grammar
    parse_rules, read_rules, load, open_grammar, as_grammar   text, a file or a machine -> Grammar
    compose              several of those -> Grammar

They share a file because a Grammar's own methods take files and machines too.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeAlias, TypeVar, overload

import numpy as np
import pynini

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike, archive_member, read_text, write_atomically
from fstlearn.base.options import whole_number
from fstlearn.grammar import model_file
from fstlearn.grammar.cascade import Cascade
from fstlearn.grammar.loading import cascade_of, is_model, read_cascade
from fstlearn.grammar.model_file import Record
from fstlearn.grammar.rule_cascade import OpenRuleCascade, RuleCascade
from fstlearn.grammar.text_cascade import TextCascade
from fstlearn.grammar.weighted_cascade import WeightedCascade
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.text.tokens import TokenType
from fstlearn.machines.transducer import Transducer
from fstlearn.rules import RuleSystem
from fstlearn.rules.rule import PlacedRule
from fstlearn.rules.syntax.parser import TableLike, parse_rule_file
from fstlearn.rules.syntax.printer import rule_file_text
from fstlearn.rules.weighted.text import has_competition, parse_competition
from fstlearn.segments import Alphabet, FeatureTable, Word, WordLike
from fstlearn.segments.chart import ipa_chart

LexiconLike: TypeAlias = "Iterable[WordLike] | Mapping[Any, WordLike] | MachineLike"
Form = TypeVar("Form")


class Mismatch(NamedTuple):
    """A pair that a grammar does not derive, and what it gives instead, if anything."""

    input: Word
    expected: Word
    actual: Word | None


def read_mismatches(rows: Iterable[Any]) -> list[Mismatch]:
    """Return the mismatches that a model file lists."""
    return [
        Mismatch(tuple(word), tuple(expected), None if actual is None else tuple(actual))
        for word, expected, actual in rows
    ]


class Output(tuple[Form, float], Generic[Form]):
    """An output of a word and its probability, as a pair. It also has the output's `weight`."""

    form: Form
    probability: float
    weight: float

    def __new__(cls, form: Form, probability: float, weight: float) -> Self:
        output = super().__new__(cls, (form, probability))
        vars(output).update(form=form, probability=probability, weight=weight)
        return output

    def __getnewargs__(self) -> tuple[Form, float, float]:
        return self.form, self.probability, self.weight

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"An output cannot be changed: {name} is read-only.")

    def __repr__(self) -> str:
        return f"Output(form={self.form!r}, probability={self.probability}, weight={self.weight})"


class Grammar:
    """A function or relation from words to words. Call it on a word, print it, or take its FST.

    A word is a string or a tuple of segments, and comes back in the same form. A word with a
    segment that the grammar does not know is an FstlearnError. Every answer comes from the machines
    of `cascade`; a subclass only adds facts.
    """

    _record_type: ClassVar[str] = "grammar"

    def __init__(
        self,
        fst: Cascade | pynini.Fst | Subsequential,
        input_alphabet: Alphabet | None = None,
        output_alphabet: Alphabet | None = None,
        *,
        right_to_left: bool = False,
        description: str = "",
        features: FeatureTable | None = None,
        exceptions: Iterable[Mismatch] = (),
    ) -> None:
        """Wrap a cascade, or one machine over the labels of two alphabets.

        With `right_to_left`, a Subsequential machine reads and writes words backwards, and a
        pynini machine is read from the right if either end will do.
        """
        if not isinstance(fst, Cascade):
            if input_alphabet is None or output_alphabet is None:
                raise FstlearnError("A machine needs its alphabets. Use Grammar.from_fst(machine).")
            source = fst.minimize() if isinstance(fst, Subsequential) else fst
            fst = Cascade.of(Transducer(source, input_alphabet, output_alphabet, right_to_left))
        self.cascade: Cascade = fst
        self.description = description
        self.features = features
        self.exceptions = tuple(exceptions)

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__dict__:
            raise AttributeError(f"A grammar cannot be changed: {name} is read-only.")
        super().__setattr__(name, value)

    @staticmethod
    def from_fst(
        fst: pynini.Fst | Sequence[pynini.Fst],
        token_type: TokenType = "byte",
        *,
        description: str = "",
        features: FeatureTable | None = None,
        sums_paths: bool = False,
    ) -> "Grammar":
        """Make the grammar of a user's machine, which is left as it was. Its weights are kept.

        Args:
            fst: The machine, or the machines that `to_cascade` gave.
            token_type: "byte", "utf8" or a SymbolTable, for a side that has no table of its own.
            description: What the grammar prints as.
            features: The features of its symbols, for pictures.
            sums_paths: Whether an output is worth all its paths together, or its best path.

        Raises:
            FstlearnError: The labels cannot be read as symbols.
        """
        machines = fst if isinstance(fst, list | tuple) and fst else [fst]
        cascade = cascade_of(machines, token_type, sums_paths)
        return Grammar(cascade, description=description, features=features)

    # What it is

    @property
    def input_alphabet(self) -> Alphabet:
        """The symbols that it reads."""
        return self.cascade.inputs

    @property
    def output_alphabet(self) -> Alphabet:
        """The symbols that it writes."""
        return self.cascade.outputs

    @property
    def rules(self) -> Sequence[PlacedRule]:
        """The rules in order, those of a parallel block one by one; none if it is only machines."""
        if isinstance(self.cascade, WeightedCascade):
            return self.cascade.competition
        return () if self.cascade.rules is None else self.cascade.rules

    @property
    def sums_paths(self) -> bool:
        """Whether an output is worth all its paths together, as in MaxEnt, or its best path."""
        return self.cascade.sums

    @property
    def kind(self) -> str:
        """One of "subsequential", "function", "relation", "weighted" and "undecided"."""
        return self.cascade.classification.kind

    @property
    def machine(self) -> Subsequential | None:
        """The canonical minimal machine, if the grammar is subsequential in either direction."""
        return self.cascade.classification.machine

    @property
    def right_to_left(self) -> bool:
        """Whether `machine` reads and writes words from their end."""
        return self.cascade.classification.right_to_left

    @property
    def num_states(self) -> int:
        """The states of its one machine, not counting those that only spell a long output."""
        return self.cascade.num_states

    # Its machines

    @property
    def fst(self) -> pynini.Fst:
        """Its one machine, with a label for each segment and symbol tables attached."""
        return self.cascade.exported(None, composed=True)[0]

    def to_fst(
        self,
        token_type: TokenType = "byte",
        *,
        separator: str | None = None,
        arc_type: str | None = None,
    ) -> pynini.Fst:
        """Return the grammar as one machine, which takes and gives the same strings.

        Args:
            token_type: "byte", "utf8", or a SymbolTable whose labels to use.
            separator: What stands between segments in text. By default, as the grammar has it.
            arc_type: "standard", "log" or "log64". By default, the grammar's own.

        Raises:
            BudgetError: One machine would be too large. `to_cascade` has no such limit.
            FstlearnError: The table lacks a symbol that the grammar writes.
        """
        return self.cascade.exported(token_type, separator, arc_type, composed=True)[0]

    def to_cascade(
        self,
        token_type: TokenType = "byte",
        *,
        separator: str | None = None,
        arc_type: str | None = None,
    ) -> list[pynini.Fst]:
        """Return machines to compose a word with in turn; the shortest path is then its output.

        The arguments are those of `to_fst`, and say what the first machine reads and the last
        writes. Between them are labels of the grammar's own, with symbol tables attached.
        """
        return self.cascade.exported(token_type, separator, arc_type, composed=False)

    def inverse(self) -> "Grammar":
        """Return the grammar that takes this one's outputs to its inputs, with the same weights."""
        return Grammar(self.cascade.inverted(), features=self.features)

    def with_pass_through(self) -> "Grammar":
        """Return the grammar that copies what this one does not know, such as capitals or spaces.

        Each stretch between such symbols is rewritten as a word of its own.
        """
        from fstlearn.grammar.passing import passing_through

        return Grammar(passing_through(self.cascade), features=self.features)

    def __matmul__(self, other: "MachineLike") -> "Grammar":
        return compose(self, other)

    def __rmatmul__(self, other: PathLike) -> "Grammar":
        # A pynini.Fst never gets here: it raises a TypeError where it should decline.
        return compose(other, self)

    # Words

    @overload
    def __call__(self, word: str) -> str: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, word: Sequence[str]) -> Word: ...
    def __call__(self, word: WordLike) -> str | Word:
        """Return the one output of a word or, if the grammar is weighted, a best one.

        Of outputs that tie, it is the shortest, and then the first in Unicode order.

        Raises:
            FstlearnError: The word has no output, or several and no weights to choose by.
        """
        best = self.cascade.best(word)
        if not best:
            raise self.cascade.no_output(word)
        if len(best) > 1:
            raise FstlearnError(
                f"{word!r} has several outputs, such as {best[0]!r} and {best[1]!r}."
                " List them with outputs(), or with apply --all."
            )
        return best[0]

    @overload
    def apply_all(self, words: Iterable[str]) -> list[str | None]: ...
    @overload
    def apply_all(self, words: Iterable[Word | list[str]]) -> list[Word | None]: ...
    @overload
    def apply_all(self, words: Iterable[WordLike]) -> list[str | Word | None]: ...
    def apply_all(self, words: Iterable[WordLike]) -> Sequence[str | Word | None]:
        """Return the output of each word, or None where calling the grammar would be an error."""
        return self.cascade.apply_all(_word_list(words))

    @overload
    def outputs(self, word: str, limit: int | None = None) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def outputs(self, word: Sequence[str], limit: int | None = None) -> list[Word]: ...
    @overload
    def outputs(
        self, word: WordLike, limit: int | None = None, *, weights: bool
    ) -> Sequence[Any]: ...
    def outputs(
        self, word: WordLike, limit: int | None = None, *, weights: bool = False
    ) -> Sequence[Any]:
        """Return every output of a word, best and shortest first; or only the first `limit`.

        With `weights`, each is a pair of the output and its weight.

        Raises:
            FstlearnError: There are too many outputs, and no limit was given.
        """
        return (self.cascade.weighed if weights else self.cascade.listed)(word, limit)

    def outputs_all(
        self, words: Iterable[WordLike], limit: int | None = None, *, weights: bool = False
    ) -> list[Any]:
        """Return what `outputs` does for each of many words, or None where that is an error."""
        if limit is not None:
            whole_number("limit", limit)
        return self.cascade.list_all(_word_list(words), limit, weights)

    @overload
    def n_best(self, word: str, n: int = 10) -> list[Output[str]]: ...  # type: ignore[overload-overlap]
    @overload
    def n_best(self, word: Sequence[str], n: int = 10) -> list[Output[Word]]: ...
    def n_best(self, word: WordLike, n: int = 10) -> Sequence[Output[Any]]:
        """Return the n most probable outputs of a word, with their probabilities and weights.

        A probability is in proportion to exp(-weight), so with no weights all are equal.

        Raises:
            FstlearnError: The word has no output, or its outputs' weights have no finite sum.
        """
        alternatives, cascade = self.cascade.alternatives(word)
        return [
            Output(cascade.written_like(cascade.outputs.decode(labels), word), chance, weight)
            for labels, chance, weight in alternatives.likeliest(whole_number("n", n))
        ]

    def probability(self, word: WordLike, output: WordLike) -> float:
        """Return the probability of an output, given a word. Errors are as for `n_best`."""
        return self.cascade.probability(word, output)

    @overload
    def sample(self, word: str, n: int = 1, seed: int | None = None) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def sample(self, word: Sequence[str], n: int = 1, seed: int | None = None) -> list[Word]: ...
    def sample(self, word: WordLike, n: int = 1, seed: int | None = None) -> Sequence[str | Word]:
        """Draw n outputs of a word, each with its probability. Errors are as for `n_best`."""
        random = np.random.default_rng(None if seed is None else whole_number("seed", seed))
        alternatives, cascade = self.cascade.alternatives(word)
        drawn = alternatives.distribution.sample(whole_number("n", n), random)
        return [cascade.written_like(cascade.outputs.decode(labels), word) for labels in drawn]

    @overload
    def derivation(self, word: str) -> list[tuple[str, str]]: ...  # type: ignore[overload-overlap]
    @overload
    def derivation(self, word: Sequence[str]) -> list[tuple[str, Word]]: ...
    def derivation(self, word: WordLike) -> Sequence[tuple[str, str | Word]]:
        """Return each rule's name, or else its text, and the form after it has applied.

        A parallel block is one step, which without a name shows those of its rules that applied.
        Optional rules apply wherever they can. A grammar with no rules has one step, "the machine".
        A rule with a rate applies if it usually does. Weighted rules have a step for each letter,
        which shows the rule that did most to decide it.
        """
        if isinstance(self.cascade, RuleCascade | WeightedCascade):
            return list(self.cascade.derivation(word))
        return [("the machine", self(word))]

    @overload
    def underlying_forms(  # type: ignore[overload-overlap]
        self, surface: str, lexicon: "LexiconLike | None" = None, limit: int | None = None
    ) -> list[str]: ...
    @overload
    def underlying_forms(
        self, surface: Sequence[str], lexicon: "LexiconLike | None" = None, limit: int | None = None
    ) -> list[Word]: ...
    def underlying_forms(
        self, surface: WordLike, lexicon: "LexiconLike | None" = None, limit: int | None = None
    ) -> Sequence[str | Word]:
        """Return every input that can give an output, best and shortest first.

        Args:
            surface: The output.
            lexicon: The inputs to choose from: words, a mapping's values, or a machine's outputs.
            limit: How many to return at most.

        Raises:
            FstlearnError: There are too many inputs, and no limit was given.
        """
        from fstlearn.grammar.inversion import underlying_forms

        if isinstance(lexicon, Grammar | pynini.Fst | str | os.PathLike):
            entries = as_grammar(lexicon).cascade.composed.labelled
            return underlying_forms(self.cascade, surface, entries, limit)
        words = lexicon.values() if isinstance(lexicon, Mapping) else lexicon
        return underlying_forms(self.cascade, surface, words if words is None else [*words], limit)

    # Showing and saving

    def __str__(self) -> str:
        from fstlearn.grammar.listing import list_transitions

        return self.description or list_transitions(self.cascade, self.features)

    def __repr__(self) -> str:
        if isinstance(cascade := self.cascade, TextCascade) and cascade.is_large:
            return f"<Grammar of {cascade.fst.num_states():,} states, {cascade.token_type} tokens>"
        return (
            f"<{type(self).__name__} from {len(self.input_alphabet)} symbols"
            f" to {len(self.output_alphabet)}>"
        )

    def draw(self, path: PathLike) -> None:
        """Write a picture of the machine, as the suffix says: svg, png, pdf or dot.

        Raises:
            BudgetError: The machine is too large to draw.
        """
        write_atomically(path, self._picture(Path(path).suffix.lower().removeprefix(".")))

    def _picture(self, file_format: str) -> bytes:
        """Return the picture that `draw` writes and a notebook shows. A subclass may differ."""
        from fstlearn.drawing.graphviz import render_dot
        from fstlearn.drawing.machines import draw_transducer

        return render_dot(draw_transducer(self.cascade.composed, self.features), file_format)

    def _repr_svg_(self) -> str | None:
        try:
            is_small = not self.cascade.is_large and self.cascade.quickly_composed
            return self._picture("svg").decode() if is_small else None
        except FstlearnError:
            return None  # Too large, or no Graphviz: the notebook shows the text instead.

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text((self.description or repr(self)) if self.cascade.is_large else str(self))

    def _rule_text(self) -> str | None:
        """Return the grammar as a rule file, if it has rules."""
        return self.description if isinstance(self.cascade, RuleCascade | WeightedCascade) else None

    def save(self, path: PathLike) -> None:
        """Write the model file that `fstlearn.load` reads. A failure leaves any old file whole."""
        model_file.write_record(path, self._record_type, self._to_record())

    def _to_record(self) -> Record:
        """Return the whole grammar as JSON values. A subclass adds its own."""
        return {
            "description": self.description,
            "features": None if self.features is None else self.features.as_rows(),
            "exceptions": self.exceptions,
            **model_file.cascade_record(self.cascade),
        }

    @classmethod
    def _from_record(cls, record: Record, **facts: Any) -> Self:
        """Return the grammar that `_to_record` describes. A subclass reads its own `facts`."""
        return cls(
            model_file.read_cascade(record),
            description=str(record["description"]),
            features=model_file.read_feature_rows(record["features"]),
            exceptions=read_mismatches(record["exceptions"]),
            **facts,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_record, (self._to_record(),)


def _word_list(words: Iterable[WordLike]) -> list[WordLike]:
    if isinstance(words, str):
        raise FstlearnError("Give a list of words. For one word, call the grammar.")
    return words if isinstance(words, list) else list(words)


# What may be given wherever a machine is asked for.
MachineLike: TypeAlias = Grammar | pynini.Fst | PathLike


def grammar_from_rules(
    system: RuleSystem,
    input_alphabet: Alphabet | None = None,
    output_alphabet: Alphabet | None = None,
    *,
    table: FeatureTable | None = None,
    exceptions: Iterable[Mismatch] = (),
) -> Grammar:
    """Return the grammar of a system, which prints as text that `parse_rules` reads back.

    Nothing is compiled yet, so a BudgetError comes only when the grammar is first used.

    Args:
        system: The rules.
        input_alphabet: By default, the segments of the system's table.
        output_alphabet: It grows by the segments that the rules know or make.
        table: The user's feature table, whose segments the text then need not list.
        exceptions: The training pairs that the rules do not derive.
    """
    inputs = Alphabet(system.features.segments) if input_alphabet is None else input_alphabet
    outputs = Alphabet((), inputs.spaced) if output_alphabet is None else output_alphabet
    return Grammar(
        RuleCascade(system, inputs, outputs),
        description=rule_file_text(system, inputs, outputs, table),
        features=system.output_features,
        exceptions=exceptions,
    )


def parse_rules(text: str, features: TableLike | None = None) -> Grammar:
    """Return the grammar of some rules.

    Args:
        text: The rules, as in a rule file.
        features: A feature table. Without one, segments have IPA's features.

    Raises:
        FstlearnError: The text has a mistake, at the line and column that are named.
    """
    return _written(text, features, None)


def read_rules(path: PathLike, features: TableLike | None = None) -> Grammar:
    """Return the grammar of a rule file.

    Args:
        path: The file.
        features: A feature table, in place of any that the file names.

    Raises:
        FstlearnError: The file cannot be read, is empty, or has a mistake.
    """
    text = read_text(path)
    if not text.strip():
        raise FstlearnError(f"{path} is empty. A rule file needs a rule, or at least a comment.")
    return _written(text, features, Path(path))


def _written(text: str, features: TableLike | None, path: Path | None) -> Grammar:
    if has_competition(text):
        competition = parse_competition(text, features, path)
        return Grammar(WeightedCascade(competition), description=_as_printed(text))
    file = parse_rule_file(text, features, path)
    system, declared = file.system, file.declarations
    alphabets = Alphabet(file.inputs, declared.spacing[0]), Alphabet((), declared.spacing[1])
    if declared.is_open:
        chart = ipa_chart() if file.table is None else None
        cascade: Cascade = OpenRuleCascade(system, *alphabets, chart=chart)
    else:
        cascade = RuleCascade(system, *alphabets)
    return Grammar(cascade, description=_as_printed(text), features=system.output_features)


def _as_printed(text: str) -> str:
    return text.rstrip().lstrip("\ufeff\r\n")


def load(path: PathLike) -> Grammar:
    """Open a model that `Grammar.save` wrote, in this release or any earlier one.

    Returns:
        A grammar of the class that was saved, such as an Analysis.

    Raises:
        FstlearnError: The file is not a model, is damaged, or is from a later release.
    """
    from fstlearn.grammar.migration import migrated

    version, record_type, record = model_file.read_record(path)
    model_class: type[Grammar] = model_file.model_class(record_type, path)
    try:
        return model_class._from_record(migrated(version, record_type, record))
    except (FstlearnError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise model_file.damaged(path) from error


def open_grammar(
    path: PathLike,
    *,
    token_type: TokenType = "byte",
    dialect: str | None = None,
    features: FeatureTable | None = None,
) -> Grammar:
    """Open a file of any kind that holds a grammar.

    Args:
        path: A model, a rule file (.rules), a binary FST, AT&T text, an archive of one machine or
            of a cascade, or archive.far:MEMBER.
        token_type: "byte", "utf8" or a SymbolTable, for an FST with no symbol tables.
        dialect: "openfst", "foma", "hfst" or "lttoolbox", for AT&T text that does not show which
            tool wrote it.
        features: A feature table, for rules and FSTs.

    Raises:
        FstlearnError: The file cannot be read as any of these.
    """
    if not isinstance(path, str | os.PathLike):
        raise FstlearnError("open_grammar takes a file. For a machine, use Grammar.from_fst.")
    file, member = archive_member(path)
    suffix = file.suffix.lower()
    if suffix == ".toml":
        raise FstlearnError(
            f"{file} is an OT system, which needs a ranking to be a grammar. Use fstlearn ot eval,"
            " or make a model with fstlearn ot compile."
        )
    if suffix == ".rules":
        return read_rules(file, features)
    if suffix == ".fstl" or is_model(file):
        return load(file)
    return Grammar(read_cascade(file, member, token_type, dialect), features=features)


def as_grammar(machine: MachineLike, token_type: TokenType = "byte") -> Grammar:
    """Return a Grammar as it is, and make one of a pynini machine or a file."""
    if isinstance(machine, Grammar):
        return machine
    if isinstance(machine, str | os.PathLike):
        if not Path(machine).suffix and not Path(machine).exists():
            raise FstlearnError(
                f"There is no file {os.fspath(machine)!r}. For a word, give pynini.accep(word);"
                " for rules, fstlearn.parse_rules(text)."
            )
        return open_grammar(machine, token_type=token_type)
    return Grammar(cascade_of([machine], token_type))


def compose(
    *machines: MachineLike,
    token_type: TokenType = "byte",
    pass_through: bool = False,
    separator: str | None = None,
) -> Grammar:
    """Return the grammar that applies each machine to the output of the one before.

    Machines are matched by symbol, never by label. If any sums over paths, so does the result.

    Args:
        machines: Grammars, pynini machines or files.
        token_type: "byte", "utf8" or a SymbolTable, for machines with no symbol tables.
        pass_through: Copy a symbol that a machine does not know, and rewrite the stretches on
            either side of it as words of their own.
        separator: What a byte or utf8 machine has between the segments of its neighbour.

    Raises:
        FstlearnError: No word gets through, for want of symbols. If only some do not, there is an
            AlphabetWarning.
    """
    from fstlearn.grammar.composition import compose_cascades

    if not machines:
        raise FstlearnError("There is nothing to compose. Give the machines in order, one by one.")
    grammars = [as_grammar(machine, token_type) for machine in machines]
    if len(grammars) == 1:
        return grammars[0]
    steps = [
        f"% Step {number} of {len(grammars)}\n{grammar.description or '% A machine'}"
        for number, grammar in enumerate(grammars, 1)
    ]
    return Grammar(
        compose_cascades([grammar.cascade for grammar in grammars], pass_through, separator),
        description="\n\n".join(steps) * any(grammar.description for grammar in grammars),
        features=next((g.features for g in grammars if g.features is not None), None),
    )
