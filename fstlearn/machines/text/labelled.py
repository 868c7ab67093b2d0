"""A machine with the symbols that its labels stand for.

An open alphabet has OTHER, for every symbol that it does not list. An arc that writes OTHER also
reads it, and means a copy.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pynini

from fstlearn.base.errors import FstlearnError
from fstlearn.machines.arcs import Arcs
from fstlearn.segments.alphabet import OTHER, Alphabet

# Where stand-ins are looked for: letters first, so that a witness is easy to type.
_LETTERS = "xyzqwkjXYZQWKJ"
_IDEOGRAPHS = range(0x4E00, 0x110000)


class Labelled(NamedTuple):
    """A machine with no symbol tables, whose labels are those of two alphabets."""

    fst: pynini.Fst
    inputs: Alphabet
    outputs: Alphabet

    def including(self, symbols: Iterable[str]) -> "Labelled":
        """Return the same machine, with labels of their own for symbols that OTHER stood for."""
        if not self.inputs.is_open:
            return self
        new = [
            symbol
            for symbol in dict.fromkeys(symbols)
            if symbol not in self.inputs and (len(symbol) == 1 or not self.inputs.is_text)
        ]
        inputs = self.inputs.extended(new)
        outputs = self.outputs.extended(inputs if self.outputs.is_open else ())
        arcs = Arcs.from_fst(self.fst)
        general = np.flatnonzero(arcs.ilabel == inputs.labels[OTHER])
        copied = np.repeat(general, len(new))
        reads, writes = (
            np.tile([alphabet.labels.get(symbol, 0) for symbol in new], len(general))
            for alphabet in (inputs, outputs)
        )
        is_copy = arcs.olabel[copied] == outputs.labels.get(OTHER, -1)
        wider = arcs.extended(
            source=arcs.source[copied],
            ilabel=reads,
            olabel=np.where(is_copy, writes, arcs.olabel[copied]),
            weight=arcs.weight[copied],
            target=arcs.target[copied],
        )
        return Labelled(wider.to_fst(self.fst.arc_type()), inputs, outputs)

    def with_stand_ins(self, known: Iterable[str] = ()) -> tuple["Labelled", tuple[str, ...]]:
        """Return a machine with two real characters in place of OTHER, and those characters.

        Two outputs that differ still differ when all the unlisted characters are mapped to two in
        the right way, so two are enough. They are chosen from outside `known`, which is listed too.
        """
        if not self.inputs.is_open:
            return self, ()
        listed = dict.fromkeys([*self.inputs, *self.outputs, *known])
        unused = (c for c in chain(_LETTERS, map(chr, _IDEOGRAPHS)) if c not in listed)
        stand_ins = tuple(islice(unused, 2))
        return self.including([*listed, *stand_ins]).closed(), stand_ins

    def closed(self) -> "Labelled":
        """Return the machine on the symbols that it lists."""
        inputs, outputs = (
            replace(alphabet, symbols=tuple(symbol for symbol in alphabet if symbol != OTHER))
            for alphabet in (self.inputs, self.outputs)
        )
        return self.over(inputs, outputs)

    def over(self, inputs: Alphabet, outputs: Alphabet) -> "Labelled":
        """Return the machine with these alphabets' labels, less the arcs of symbols they lack."""
        if (inputs.symbols, outputs.symbols) == (self.inputs.symbols, self.outputs.symbols):
            return Labelled(self.fst, inputs, outputs)
        arcs = Arcs.from_fst(self.fst)
        reads, writes = (
            np.array([0, *(new.labels.get(symbol, -1) for symbol in old)], dtype=np.int32)
            for old, new in ((self.inputs, inputs), (self.outputs, outputs))
        )
        arcs = replace(arcs, ilabel=reads[arcs.ilabel], olabel=writes[arcs.olabel])
        kept = arcs.select((arcs.ilabel >= 0) & (arcs.olabel >= 0))
        return Labelled(kept.to_fst(self.fst.arc_type()).connect(), inputs, outputs)

    def naming(self, generated: Iterable[str]) -> "Labelled":
        """Return the machine, knowing that these symbols name generated labels."""
        names = set(generated)
        inputs, outputs = (
            replace(alphabet, generated=tuple(filter(names.__contains__, alphabet)))
            for alphabet in (self.inputs, self.outputs)
        )
        return Labelled(self.fst, inputs, outputs)

    def used_symbols(self) -> tuple[list[str], list[str]]:
        """Return the symbols that some arc reads, and those that some arc writes."""
        arcs = Arcs.from_fst(self.fst)
        reads, writes = (
            list(alphabet.decode(np.flatnonzero(np.bincount(labels)[1:]) + 1))
            for alphabet, labels in ((self.inputs, arcs.ilabel), (self.outputs, arcs.olabel))
        )
        return reads, writes

    def with_tables(self) -> pynini.Fst:
        """Attach the alphabets to the machine as symbol tables, and return it."""
        fst = self.fst.set_input_symbols(self.inputs.symbol_table())
        return fst.set_output_symbols(self.outputs.symbol_table())

    def inverted(self) -> "Labelled":
        """Return the machine with its two sides exchanged."""
        if self.inputs.is_open:
            arcs = Arcs.from_fst(self.fst)
            written = arcs.olabel[arcs.ilabel == self.inputs.labels[OTHER]]
            if (written != self.outputs.labels.get(OTHER, -1)).any():
                raise FstlearnError(
                    "This machine can delete or replace any character, so its inverse could write"
                    " any. Compose a lexicon or an alphabet before it, and invert that."
                )
        fst, inputs, outputs = self.including(self.outputs)
        return Labelled(pynini.invert(fst), outputs, inputs)
