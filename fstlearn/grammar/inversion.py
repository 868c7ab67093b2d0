"""Running a grammar backwards, from a surface form to its underlying forms."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pynini

from fstlearn.grammar.grammar import Grammar
from fstlearn.grammar.importing import as_grammar
from fstlearn.machines import paths
from fstlearn.machines.text.junction import join
from fstlearn.machines.text.labelled import Labelled
from fstlearn.machines.text.tokens import at_least, words_fst
from fstlearn.segments import Alphabet, WordLike
from fstlearn.segments.words import normalize, normalize_word, segment_pattern


def underlying_forms(
    grammar: Grammar,
    surface: WordLike,
    lexicon: Iterable[WordLike] | Grammar | pynini.Fst | None = None,
    limit: int | None = None,
) -> list[Any]:
    """Return every input that can give `surface`: best first, then shortest.

    In a form, <other> stands for any character that the grammar does not mention.
    """
    if isinstance(lexicon, Grammar | pynini.Fst | str | os.PathLike):
        entries = as_grammar(lexicon).labelled
        machine, written = _reading(grammar, surface, entries.outputs)
        machine = _limited_by_machine(machine, entries)
    elif lexicon is not None:
        words = list(lexicon.values() if isinstance(lexicon, Mapping) else lexicon)
        machine, written = _reading(grammar, surface, _new_symbols(grammar.input_alphabet, words))
        machine = _limited_by_words(machine, words)
    else:
        machine, written = _reading(grammar, surface, ())
    segments = written.split(surface)
    fst, inputs, outputs = machine
    if not all(segment in outputs for segment in segments):
        return []
    lattice = paths.output_lattice(pynini.invert(fst), outputs.encode(segments))
    found = paths.listed_strings(lattice, limit, f"{surface!r} has", "underlying forms")
    forms = [inputs.decode(labels) for labels in found]
    if not isinstance(surface, str):
        return forms
    return [inputs.join(form, written.is_spaced(surface)) for form in forms]


def _reading(grammar: Grammar, surface: WordLike, more: Iterable[str]) -> tuple[Labelled, Alphabet]:
    """Return the machine with the symbols that a search may meet, and how to split the surface."""
    new = _new_symbols(grammar.output_alphabet, [surface])
    machine = grammar.labelled_for([*new, *more])
    written = machine.outputs
    if new and not written.is_open:
        # A segment that is read but never written is no mistake: it has no underlying form.
        written = written.extended(machine.inputs)
    return machine.including(written.split(surface)), written


def _new_symbols(alphabet: Alphabet, words: list[WordLike]) -> set[str]:
    """Return the segments of those words that the alphabet cannot spell."""
    symbols: set[str] = set()
    for index in np.flatnonzero(~alphabet.encode_valid(words).valid).tolist():
        word = words[index]
        if isinstance(word, str) and not alphabet.is_spaced(word):
            text = normalize(word)
            symbols.update(segment_pattern(text, alphabet.symbols).findall(text))
        else:
            symbols.update(normalize_word(word.split() if isinstance(word, str) else word))
    return symbols


def _limited_by_machine(machine: Labelled, lexicon: Labelled) -> Labelled:
    machine = machine.including(lexicon.outputs)
    inputs = machine.inputs
    copier = Labelled(at_least(0, inputs, "standard"), inputs, inputs)
    entries = join(lexicon, copier).machine
    allowed = Labelled(entries.fst.project("output"), entries.outputs, entries.outputs)
    return join(allowed.over(inputs, inputs), machine).machine


def _limited_by_words(machine: Labelled, words: list[WordLike]) -> Labelled:
    if machine.inputs.is_open:
        machine = machine.including(s for word in words for s in machine.inputs.split(word))
    encoded = machine.inputs.encode_valid(words)
    allowed = words_fst(encoded.words.take(np.flatnonzero(encoded.valid)), machine.fst.arc_type())
    return machine._replace(fst=pynini.compose(allowed, machine.fst))
