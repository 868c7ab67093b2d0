"""The grammar of a rule file, which keeps its rules beside its machine."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

from fstlearn.base.errors import FstlearnError
from fstlearn.grammar import model_file
from fstlearn.grammar.grammar import Grammar
from fstlearn.grammar.model_file import Record
from fstlearn.machines.text.labelled import Labelled
from fstlearn.rules import RuleSystem, all_outputs, derive
from fstlearn.rules.syntax.parser import RuleFile, parse_rule_file, table_of
from fstlearn.rules.syntax.vocabulary import is_admissible
from fstlearn.segments import FeatureTable, Word, WordLike
from fstlearn.segments.words import is_mark, lookalike, normalize_word, segment_pattern


class WrittenGrammar(Grammar):
    """Rules read from text, which can also give derivations.

    If the text declares no segments, a word may hold some that the machine lacks (ẽː, + or a
    syllable dot). The rules are then applied to that word one by one.
    """

    record_type: ClassVar[str] = "rules"

    def __init__(self, *arguments: Any, table: FeatureTable | None = None, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._table = table
        self._systems: dict[frozenset[str], RuleSystem] = {}

    @property
    def system(self) -> RuleSystem:
        """The rules."""
        return self._file.system

    def derivation(self, word: WordLike) -> list[tuple[str, Any]]:
        """Return each rule's name, or else its text, and the form after it has applied."""
        system, segments = self._prepared(word)
        steps = zip(system.blocks, derive(system, segments), strict=True)
        return [(block.name or str(block), self._spelt_like(form, word)) for block, form in steps]

    def __call__(self, word: WordLike) -> Any:
        if self._is_for_machine(word):
            return super().__call__(word)
        first, *others = self.outputs(word, limit=2)
        if others:
            raise FstlearnError(f"{word!r} has several outputs: {first!r}, {others[0]!r}, ...")
        return first

    def outputs(self, word: WordLike, limit: int | None = None) -> list[Any]:
        if self._is_for_machine(word):
            return super().outputs(word, limit)
        forms = sorted(all_outputs(*self._prepared(word)), key=lambda form: (len(form), form))
        return [self._spelt_like(form, word) for form in forms[:limit]]

    def apply_all(self, words: Iterable[WordLike]) -> list[Any]:
        listed = words if isinstance(words, str | list) else list(words)
        results = super().apply_all(listed)
        for index in [index for index, result in enumerate(results) if result is None]:
            if not self._is_for_machine(listed[index]):
                with suppress(FstlearnError):
                    results[index] = self(listed[index])
        return results

    def labelled_for(self, symbols: Iterable[str]) -> Labelled:
        from fstlearn.grammar.rule_grammar import grammar_arguments

        alphabet = self.input_alphabet
        # A lone mark or a look-alike is left out, so that composing reports it.
        new = [
            symbol
            for symbol in sorted(set(symbols).difference(alphabet))
            if not (symbol.isspace() or is_mark(symbol[0]) or lookalike(symbol) in alphabet)
            and is_admissible(symbol, self._table)
        ]
        if not new or self._file.declarations.segments is not None:
            return self.labelled
        system = replace(self.system, features=table_of([*self.system.features, *new], self._table))
        arguments = grammar_arguments(system, alphabet.extended(new), self.output_alphabet)
        return Grammar(**arguments).labelled

    def to_record(self) -> Record:
        rows = None if self._table is None else self._table.as_rows()
        return super().to_record() | {"table": rows}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        table = model_file.read_feature_rows(record["table"])
        return cls(**cls.arguments_from_record(record), table=table)

    @cached_property
    def _file(self) -> RuleFile:
        return parse_rule_file(self.description, self._table)

    def _is_for_machine(self, word: WordLike) -> bool:
        try:
            self.input_alphabet.split(word)
        except FstlearnError:
            return self._file.declarations.segments is not None
        return True

    def _prepared(self, word: WordLike) -> tuple[RuleSystem, Word]:
        """Return a word's segments, and the rules over a table that has them all."""
        alphabet = self.input_alphabet
        if self._is_for_machine(word):
            return self.system, alphabet.split(word)
        given, spelling = normalize_word(word), str.maketrans(self._respelling(word))
        if isinstance(given, str) and not alphabet.is_spaced(given):
            text = given.translate(spelling)
            segments = tuple(segment_pattern(text, alphabet.symbols).findall(text))
        else:
            parts = given.split() if isinstance(given, str) else given
            segments = tuple(part.translate(spelling) for part in parts)
        new = frozenset(segments).difference(alphabet)
        if new not in self._systems:
            for symbol in sorted(new):
                if not is_admissible(symbol, self._table):
                    raise FstlearnError(
                        f"Unknown segment {symbol!r} in {word!r}. Correct the word, or add the"
                        " segment to a feature table or to a line 'segments: ...' of the rules."
                    )
            features = table_of([*self.system.features, *sorted(new)], self._table)
            self._systems[new] = replace(self.system, features=features)
        return self._systems[new], segments

    def _respelling(self, word: WordLike) -> dict[str, str]:
        """Map letters such as g to the look-alikes, such as ɡ, that the rules know."""
        known, used = "".join(self.input_alphabet), "".join(word)
        return {c: lookalike(c) for c in used if c not in known and lookalike(c) in known}

    def _spelt_like(self, form: Word, word: WordLike) -> str | Word:
        spelling = {ord(known): typed for typed, known in self._respelling(word).items()}
        segments = tuple(segment.translate(spelling) for segment in form)
        return self.written_like(segments, word)
