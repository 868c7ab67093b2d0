"""The onward prefix tree of a sample: where every provable learner starts.

It is built a level at a time with NumPy, and copies no output: each arc writes a slice of the
output of one word that passes through it.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Indices, Integers
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.decide.realtime import END
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments.packed import Labels, PackedWords, offsets_of, ranges


@dataclass(frozen=True, eq=False)
class OnwardTree(Arcs):
    """States in breadth-first order, so that arc n enters state n + 1.

    An arc that reads END ends a word, and writes the final output of the state that it leaves. An
    output label is the index of a pair whose input passes through the arc, and the arc writes
    pool[begin : end], a part of that pair's output. Depth d holds the states from levels[d] to
    levels[d + 1]. Pair i ends at the state leaf[i].
    """

    begin: Indices
    end: Indices
    initial: Labels
    levels: Indices
    leaf: Indices
    outputs: PackedWords

    columns = (*Arcs.columns, "begin", "end")

    @staticmethod
    def of(inputs: PackedWords, outputs: PackedWords) -> "OnwardTree":
        """Return the tree of one or more pairs. Pairs with the same input share a leaf."""
        parent, label, word, levels, leaf = _branches(inputs)
        written = _written(parent, word, levels, outputs)
        base, final = outputs.offsets[word[1:]], np.full(len(parent), np.inf)
        final[leaf] = 0
        return OnwardTree(
            start=0,
            offsets=offsets_of(np.bincount(parent[1:], minlength=len(parent))),
            ilabel=label[1:].astype(np.int32),
            olabel=word[1:].astype(np.int32),
            weight=np.broadcast_to(0.0, len(base)),
            target=np.arange(1, len(parent), dtype=np.int32),
            final=final,
            begin=base + written[parent[1:]],
            end=base + written[1:],
            initial=outputs[0][: written[0]],
            levels=levels,
            leaf=leaf,
            outputs=outputs,
        )

    @property
    def pool(self) -> NDArray[np.int32]:
        """The outputs of all the pairs, end to end."""
        return self.outputs.labels

    def output(self, arc: int) -> Labels:
        """Return what an arc writes."""
        return tuple(self.pool[self.begin[arc] : self.end[arc]].tolist())

    def machine(self, arcs: Integers, source: Integers, target: Integers) -> Subsequential:
        """Return the machine in which each of these arcs joins two given states."""
        lengths = self.end[arcs] - self.begin[arcs]
        outputs = PackedWords(self.pool[ranges(self.begin[arcs], lengths)], offsets_of(lengths))
        _, examples, output = np.unique(outputs.ranks(), return_index=True, return_inverse=True)
        ends = self.ilabel[arcs] == END
        final = np.full(max(source.max(), target[~ends].max(initial=0)) + 1, -1)
        final[source[ends]] = output[ends]
        return Subsequential.from_arrays(
            source=source[~ends],
            label=self.ilabel[arcs[~ends]],
            output=output[~ends],
            target=target[~ends],
            final=final,
            strings=outputs.take(examples),
            initial=self.initial,
        )

    def unmerged(self) -> Subsequential:
        """Return the tree itself as a machine, with a state for each prefix of an input."""
        state = np.cumsum(~self.is_final) - 1
        return self.machine(np.arange(self.num_arcs), state[self.source], state[self.target])

    def top(self, size: int) -> "OnwardTree":
        """Return the first `size` states, whose arcs write what they do in the whole tree."""
        return replace(
            self,
            offsets=np.minimum(self.offsets[: size + 1], size - 1),
            final=self.final[:size],
            levels=np.minimum(self.levels, size),
            **{name: getattr(self, name)[: size - 1] for name in self.columns},
        )

    def held_back(self, delay: int) -> "OnwardTree":
        """Return the tree that keeps its output at least `delay` labels behind its input.

        With a delay as long as any word, that is the plain prefix tree.
        """
        depth = np.repeat(np.arange(len(self.levels) - 1), np.diff(self.levels))
        base = self.outputs.offsets[self.olabel]
        written = np.append(0, self.end - base)
        np.minimum(written, np.maximum(depth - delay, 0), out=written, where=~self.is_final)
        return replace(self, begin=base + written[self.source], end=base + written[1:], initial=())


def _branches(inputs: PackedWords) -> tuple[Indices, Indices, Indices, Indices, Indices]:
    """Return each node's parent, label and first word; the levels; and each word's leaf."""
    ended = np.insert(inputs.labels, inputs.offsets[1:], END)
    width = int(ended.max()) + 1
    words = np.arange(len(inputs))
    cursors = inputs.offsets[:-1] + words
    nodes, leaf = np.zeros_like(words), np.zeros_like(words)
    root = np.zeros(1, dtype=np.int64)
    arcs, firsts, count = [root], [root], 1
    while len(words):
        keys = nodes * width + ended[cursors]
        # The words are in order of node already, which a stable sort turns to account.
        order = np.argsort(keys, kind="stable")
        keys, words, cursors = keys[order], words[order], cursors[order]
        is_new = np.append(True, keys[1:] != keys[:-1])
        nodes = np.cumsum(is_new) + (count - 1)
        arcs.append(keys[is_new])
        firsts.append(words[is_new])
        count += len(arcs[-1])
        leaf[words] = nodes
        going = ended[cursors] != END
        words, nodes, cursors = words[going], nodes[going], cursors[going] + 1
    parent, label = np.divmod(np.concatenate(arcs), width)
    return parent, label, np.concatenate(firsts), offsets_of(list(map(len, arcs))), leaf


def _written(parent: Indices, word: Indices, levels: Indices, outputs: PackedWords) -> Indices:
    """Return, for each node, the length of the common prefix of all the outputs below it."""
    written = outputs.lengths[word]
    shared = written.copy()
    forks = np.flatnonzero(word != word[parent])
    shared[forks] = _common_prefix_lengths(outputs, word[forks], word[parent[forks]])
    for low, high in reversed(list(pairwise(levels[1:].tolist()))):
        np.minimum.at(written, parent[low:high], np.minimum(written[low:high], shared[low:high]))
    return written


def _common_prefix_lengths(words: PackedWords, first: Indices, second: Indices) -> Indices:
    """Return how many labels words[first[i]] and words[second[i]] share at their beginning."""
    lengths = words.lengths
    common = np.minimum(lengths[first], lengths[second])
    left, right = words.offsets[first], words.offsets[second]
    alike, position = np.flatnonzero(common), 0
    while len(alike):
        differ = words.labels[left[alike] + position] != words.labels[right[alike] + position]
        common[alike[differ]] = position
        position += 1
        alike = alike[common[alike] > position]
    return common
