"""Sharing bundles of arcs keeps every path, and only those."""

from itertools import product

import pynini

from fstlearn.machines.arcs import count_arcs
from fstlearn.machines.sharing import share_bundles


def test_a_machine_shrinks_and_keeps_one_path_for_each_word():
    sigma = pynini.union(*"abcdefgh").closure()
    fst = pynini.cdrewrite(pynini.cross("a", "h"), pynini.union("bc", "ac", "ca"), "", sigma)
    shared = share_bundles(fst.optimize())
    assert count_arcs(shared) < count_arcs(fst)
    for word in map("".join, product("abcde", repeat=4)):
        assert list((word @ shared).paths().ostrings()) == [(word @ fst).string()]
