"""The input side of a user's machine, and how it spells the segments of some other alphabet."""

from collections.abc import Sequence

import pynini

from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import with_arc_type
from fstlearn.machines.text.symbols import find_symbols
from fstlearn.machines.text.tokens import text_labels, words_fst
from fstlearn.segments.packed import Labels, PackedWords
from fstlearn.segments.words import normalize


def read_acceptor(
    fst: pynini.Fst, token_type: str, segments: Sequence[str], marks: Sequence[str] = ()
) -> tuple[pynini.Fst, dict[str, Labels]]:
    """Return the acceptor of a machine's inputs, and the labels of each segment that it can read.

    A segment that its symbol table lacks is spelt in characters. `marks` are spelt too, but only
    where the machine names them, and not because it reads any character.
    """
    table = fst.input_symbols()
    whole = set() if table is None else {normalize(name) for _, name in table}
    pieces = {text: [text] if text in whole else list(text) for text in (*segments, *marks)}
    inputs, needed = pynini.project(fst, "input"), [p for s in segments for p in pieces[s]]
    try:
        acceptor = find_symbols(inputs, token_type).including(needed)
    except BudgetError:
        # A machine that counts bytes tells all of Unicode apart, but only these characters matter.
        spelt = PackedWords.pack(text_labels(piece, token_type) for piece in set(needed))
        narrowed = with_arc_type(words_fst(spelt).closure().optimize(), fst.arc_type()) @ inputs
        acceptor = find_symbols(narrowed, token_type)
    labels = {symbol: acceptor.inputs.labels[symbol] for symbol in acceptor.used_symbols()[0]}
    spellings = {
        text: tuple(labels[piece] for piece in spelling)
        for text, spelling in pieces.items()
        if labels.keys() >= set(spelling)
    }
    return acceptor.fst, spellings
