"""Grammars that are written as rules, by hand or by a learner."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pynini

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike, read_text
from fstlearn.grammar.grammar import Grammar, Mismatch
from fstlearn.grammar.written import WrittenGrammar
from fstlearn.machines.subsequential import Subsequential
from fstlearn.rules import Compiled, RuleSystem, compile_rules
from fstlearn.rules.syntax.parser import TableLike, parse_rule_file
from fstlearn.rules.syntax.printer import rule_file_text
from fstlearn.segments import Alphabet, FeatureTable

__all__ = ["grammar_arguments", "grammar_from_rules", "parse_rules", "read_rules", "rule_file_text"]


def parse_rules(text: str, features: TableLike | None = None) -> WrittenGrammar:
    """Return the grammar of some rules. Without a feature table, segments have IPA's features."""
    return _grammar_from_text(text, features, None)


def read_rules(path: PathLike, features: TableLike | None = None) -> WrittenGrammar:
    """Return the grammar of a rule file. `features` takes the place of any table that it names."""
    text = read_text(path)
    if not text.strip():
        raise FstlearnError(f"{path} is empty. A rule file needs a rule, or at least a comment.")
    return _grammar_from_text(text, features, Path(path))


def grammar_from_rules(
    system: RuleSystem,
    input_alphabet: Alphabet | None = None,
    output_alphabet: Alphabet | None = None,
    *,
    table: FeatureTable | None = None,
    exceptions: Iterable[Mismatch] = (),
) -> Grammar:
    """Return the grammar of a system, which prints as text that `parse_rules` reads back."""
    inputs = Alphabet(system.features.segments) if input_alphabet is None else input_alphabet
    outputs = Alphabet((), inputs.spaced) if output_alphabet is None else output_alphabet
    description = rule_file_text(system, inputs, outputs, table)
    arguments = grammar_arguments(system, inputs, outputs)
    return Grammar(**arguments, description=description, exceptions=exceptions)


def grammar_arguments(system: RuleSystem, inputs: Alphabet, outputs: Alphabet) -> dict[str, Any]:
    """Compile a system into keyword arguments for Grammar. `outputs` grows as the rules need."""
    compiled = compile_rules(system, inputs.symbols)
    symbols = tuple(dict.fromkeys([*outputs.symbols, *compiled.symbols]))
    outputs = Alphabet(symbols, outputs.spaced)
    return {
        "fst": _relabelled(compiled, inputs, outputs),
        "input_alphabet": inputs,
        "output_alphabet": outputs,
        "right_to_left": compiled.right_to_left,
        "features": system.output_features,
    }


def _relabelled(
    compiled: Compiled, inputs: Alphabet, outputs: Alphabet
) -> Subsequential | pynini.Fst:
    machine, symbols = compiled.machine, compiled.symbols
    if inputs.symbols == symbols[: len(inputs)] and outputs.symbols == symbols:
        return machine
    reads, writes = ([0, *(a.labels.get(s, 0) for s in symbols)] for a in (inputs, outputs))
    if isinstance(machine, Subsequential):
        return machine.relabelled(reads, writes)
    return machine.relabel_pairs(list(enumerate(reads)), list(enumerate(writes)))


def _grammar_from_text(text: str, features: TableLike | None, path: Path | None) -> WrittenGrammar:
    file = parse_rule_file(text, features, path)
    declared = file.declarations
    symbols = tuple(s for s in file.system.features if s not in declared.output_only)
    inputs, outputs = Alphabet(symbols, declared.spacing[0]), Alphabet((), declared.spacing[1])
    arguments = grammar_arguments(file.system, inputs, outputs)
    return WrittenGrammar(
        **arguments, description=text.rstrip().lstrip("\ufeff\r\n"), table=file.table
    )
