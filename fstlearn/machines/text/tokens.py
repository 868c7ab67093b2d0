"""Turning a machine over segments into one over bytes, UTF-8 characters or a user's symbols.

Labels are built from code points here. All that meets pynini's string compiler is the name of a
generated label, which came from it.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pynini

from fstlearn.base.errors import FstlearnError
from fstlearn.machines.arcs import Arcs, with_arc_type
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.text.labelled import Labelled
from fstlearn.machines.text.unicode import OTHER_LABEL, spell_out_others
from fstlearn.segments.alphabet import OTHER, Alphabet
from fstlearn.segments.packed import Labels, PackedWords
from fstlearn.segments.words import lookalike, normalize, spell_out

TokenType = str | pynini.SymbolTableView

_GENERATED_NAME = re.compile(r"\[[^\s\[\]]+\]")


def text_labels(text: str, token_type: str) -> Labels:
    """Return the labels of a text as bytes or as code points."""
    if token_type not in ("byte", "utf8"):
        raise FstlearnError(f"Unknown token type {token_type!r}. Use byte, utf8 or a SymbolTable.")
    return tuple(text.encode() if token_type == "byte" else map(ord, text))


def spellings_of(alphabet: Alphabet, token_type: str) -> list[Labels]:
    """Return each symbol as text. A generated label is made anew from its name."""

    def spelling(symbol: str) -> Labels:
        if symbol == OTHER:
            return (OTHER_LABEL,)
        if symbol in alphabet.generated and _GENERATED_NAME.fullmatch(symbol):
            return (next(pynini.accep(symbol).arcs(0)).ilabel,)
        return text_labels(symbol, token_type)

    return [spelling(symbol) for symbol in alphabet]


def linear_fst(labels: Sequence[int], arc_type: str = "standard") -> pynini.Fst:
    """Return the acceptor of one string of labels."""
    fst = pynini.Fst(arc_type)
    fst.add_states(len(labels) + 1)
    one = pynini.Weight.one(fst.weight_type())
    for state, label in enumerate(labels):
        fst.add_arc(state, pynini.Arc(label, label, one, state + 1))
    return fst.set_start(0).set_final(len(labels))


def words_fst(words: PackedWords, arc_type: str = "standard") -> pynini.Fst:
    """Return an acceptor with a path of its own for each word."""
    positions, filled = np.arange(len(words.labels)), words.lengths > 0
    source = positions.copy()
    source[words.offsets[:-1][filled]] = 0
    final = np.zeros(len(positions) + 1, dtype=np.bool_)
    final[words.offsets[1:] * filled] = True
    arcs = Arcs.build(
        source=source, ilabel=words.labels, olabel=words.labels, target=positions + 1, final=final
    )
    return arcs.to_fst(arc_type)


def without_symbols(fst: pynini.Fst) -> pynini.Fst:
    """Return a copy of a machine with no symbol tables."""
    return fst.copy().set_input_symbols(None).set_output_symbols(None)


def feed(first: pynini.Fst, second: pynini.Fst) -> pynini.Fst:
    """Compose two machines, so that the second finishes writing before the first reads on.

    OpenFst's usual order is the reverse, which needs a state for each unfinished output.
    """
    first, second = first.copy().arcsort("olabel"), second.copy().arcsort("ilabel")
    return pynini.compose(first, second, compose_filter="alt_sequence")


def speller(spellings: Sequence[Labels], gap: Labels) -> Subsequential:
    """Return the function that writes a word of segments as text, with a gap between segments."""
    return Subsequential.explore(
        False,
        range(1, len(spellings) + 1),
        lambda begun, label: (gap * begun + spellings[label - 1], bool(gap)),
        lambda _: (),
    )


def splitter(texts: Sequence[Labels], gap: Labels) -> Subsequential:
    """Return the function that reads text as segments: at gaps, or by longest match.

    A state is the text read but not yet given out as a segment.
    """
    segments = {text: label for label, text in enumerate(texts, 1)}
    # After the first segment, a separator is read as the start of the next one's spelling.
    spellings = {False: segments, True: {gap + text: label for text, label in segments.items()}}
    unfinished = {
        begun: {text[:length] for text in texts for length in range(len(text))}
        for begun, texts in spellings.items()
    }
    State = tuple[bool, Labels]  # noqa: N806

    def take(state: State, at_end: bool) -> tuple[Labels, State] | None:
        (begun, pending), taken = state, []
        while pending and (at_end or pending not in unfinished[begun]):
            prefixes = (pending[:length] for length in range(len(pending), 0, -1))
            match = next((prefix for prefix in prefixes if prefix in spellings[begun]), None)
            if match is None:
                return None
            taken.append(spellings[begun][match])
            begun, pending = bool(gap), pending[len(match) :]
        return tuple(taken), (begun, pending)

    def finish(state: State) -> Labels | None:
        rest = take(state, at_end=True)
        return None if rest is None else rest[0]

    start: State = False, ()
    return Subsequential.explore(
        start,
        sorted({label for text in spellings[True] for label in text}),
        lambda state, label: take((state[0], (*state[1], label)), at_end=False),
        finish,
    )


def to_text_machine(machine: Labelled, token_type: str, separator: str | None = None) -> pynini.Fst:
    """Return a machine that takes and gives text, as a Grammar with these alphabets does."""
    bare, inputs, outputs = machine
    alphabets = inputs, outputs
    if separator and inputs.is_open:
        raise FstlearnError("This grammar reads any character, so it cannot have a separator.")

    def written(spaced: bool, fst: pynini.Fst) -> pynini.Fst:
        gaps = [a.join(("", ""), spaced) if separator is None else separator for a in alphabets]
        before, after = (text_labels(gap, token_type) for gap in gaps)
        reader = splitter(spellings_of(inputs, token_type), before).minimize().to_fst()
        writer = speller(spellings_of(outputs, token_type), after).to_fst()
        reader, writer = (with_arc_type(m, fst.arc_type()) for m in (reader, writer))
        return feed(feed(reader, fst), writer)

    text = written(False, bare)
    if separator is None and inputs.spaced is None and needs_separator(inputs):
        # With no habit of its own the grammar answers in kind, and some words must be spaced.
        several = pynini.compose(at_least(2, inputs, bare.arc_type()), bare)
        text.union(written(True, several))
    text.rmepsilon()
    if inputs.is_open:
        text = spell_out_others(text, inputs.symbols, token_type)
    return text.arcsort()


def needs_separator(alphabet: Alphabet) -> bool:
    """Say whether some segment begins with another, and goes on as a third could."""
    initials = {symbol[0] for symbol in alphabet}
    return not (alphabet.is_text or alphabet.is_open) and any(
        symbol[:cut] in alphabet and symbol[cut] in initials
        for symbol in alphabet
        for cut in range(1, len(symbol))
    )


def at_least(length: int, alphabet: Alphabet, arc_type: str) -> pynini.Fst:
    """Return the acceptor of the words that have `length` symbols or more."""
    states = np.arange(length + 1)
    labels = np.tile(np.arange(1, len(alphabet) + 1), len(states))
    source = np.repeat(states, len(alphabet))
    target, final = np.minimum(source + 1, length), states == length
    arcs = Arcs.build(source=source, ilabel=labels, olabel=labels, target=target, final=final)
    return arcs.to_fst(arc_type)


def to_symbol_machine(labelled: Labelled, table: pynini.SymbolTableView) -> pynini.Fst:
    """Return the machine with the labels of a user's symbol table, and that table attached.

    Input segments that the table lacks can never be met, so their arcs go. An output that it
    lacks would lose words, so it is an error.
    """
    known = {normalize(symbol): label for label, symbol in table}
    fst, *alphabets = labelled.including(symbol for symbol, label in known.items() if label)
    for symbol in {*alphabets[0], *alphabets[1]}:
        if known.get(symbol) == 0:
            raise FstlearnError(
                f"The symbol table gives {symbol!r} label 0, which is epsilon. Add <eps> first."
            )
    arcs = Arcs.from_fst(fst)
    inputs, outputs = (np.array([0, *(known.get(s, -1) for s in a)]) for a in alphabets)
    kept = inputs[arcs.ilabel] >= 0
    readable = Arcs.build(
        source=arcs.source[kept],
        ilabel=inputs[arcs.ilabel[kept]],
        olabel=arcs.olabel[kept],
        weight=arcs.weight[kept],
        target=arcs.target[kept],
        final=arcs.final,
        start=arcs.start,
    )
    arcs = Arcs.from_fst(readable.to_fst(fst.arc_type()).connect())
    missing = alphabets[1].decode(np.unique(arcs.olabel[outputs[arcs.olabel] < 0]).tolist())
    missing += tuple(s for s in alphabets[0] if s not in known and lookalike(s) in known)
    if not missing and not (inputs > 0).any():
        missing = alphabets[0].symbols
    if missing:
        listed = ", ".join(map(spell_out, list(dict.fromkeys(missing))[:20]))
        raise FstlearnError(f"The symbol table lacks {listed}. Add each with add_symbol.")
    machine = replace(arcs, olabel=outputs[arcs.olabel].astype(np.int32)).to_fst(fst.arc_type())
    return machine.set_input_symbols(table).set_output_symbols(table)
