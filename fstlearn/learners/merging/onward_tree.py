"""The onward prefix tree of a sample, as arrays: where every provable learner starts.

It is built a level at a time with NumPy, and copies no output: each arc writes a slice of the
output of one word that passes through it.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fstlearn.base.arrays import Indices
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments.packed import Labels, PackedWords, offsets_of, ranges

END = 0
"""The label of the arc that ends a word. Its output is the final output of the state it leaves."""


@dataclass(frozen=True, eq=False)
class OnwardTree:
    """Nodes in breadth-first order, each with the arc that enters it.

    The arc into node n leaves parent[n], reads label[n] and writes pool[start[n] : stop[n]],
    which is part of the output of the pair word[n]. The root, node 0, writes the initial output.
    Depth d holds the nodes from levels[d] to levels[d + 1]. Pair i ends at the node leaf[i].
    """

    parent: Indices
    label: Indices
    word: Indices
    start: Indices
    stop: Indices
    levels: Indices
    leaf: Indices
    outputs: PackedWords

    @classmethod
    def build(cls, inputs: PackedWords, outputs: PackedWords) -> "OnwardTree":
        """Return the tree of one or more pairs. Pairs with the same input share a leaf."""
        parent, label, word, levels, leaf = _branches(inputs)
        written = _written(parent, word, levels, outputs)
        base = outputs.offsets[word]
        start = base + written[parent]
        start[0] = base[0]
        return cls(parent, label, word, start, base + written, levels, leaf, outputs)

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def pool(self) -> NDArray[np.int32]:
        """The outputs of all the pairs, end to end."""
        return self.outputs.labels

    def output(self, node: int) -> Labels:
        """Return what the arc into a node writes."""
        return tuple(self.pool[self.start[node] : self.stop[node]].tolist())

    def children(self, node: int) -> range:
        """Return the nodes that a node leads to."""
        first, last = self.parent[1:].searchsorted((node, node + 1)).tolist()
        return range(first + 1, last + 1)

    def machine(self, nodes: ArrayLike, source: ArrayLike, target: ArrayLike) -> Subsequential:
        """Return the machine in which the arc into each of `nodes` joins two given states."""
        chosen, sources, targets = map(np.asarray, (nodes, source, target))
        lengths = self.stop[chosen] - self.start[chosen]
        outputs = PackedWords(self.pool[ranges(self.start[chosen], lengths)], offsets_of(lengths))
        _, examples, output = np.unique(outputs.ranks(), return_index=True, return_inverse=True)
        ends = self.label[chosen] == END
        final = np.full(max(sources.max(), targets[~ends].max(initial=0)) + 1, -1)
        final[sources[ends]] = output[ends]
        return Subsequential.from_arrays(
            source=sources[~ends],
            label=self.label[chosen[~ends]],
            output=output[~ends],
            target=targets[~ends],
            final=final,
            strings=outputs.take(examples),
            initial=self.output(0),
        )

    def unmerged(self) -> Subsequential:
        """Return the tree itself as a machine, with a state for each prefix of an input."""
        is_state = self.label != END
        state = np.cumsum(is_state)
        return self.machine(np.arange(1, len(self)), state[self.parent[1:]], state[1:])

    def top(self, size: int) -> "OnwardTree":
        """Return the first `size` nodes, which write what they do in the whole tree."""
        columns = (self.parent, self.label, self.word, self.start, self.stop)
        parent, label, word, start, stop = (column[:size] for column in columns)
        levels = np.minimum(self.levels, size)
        return OnwardTree(parent, label, word, start, stop, levels, self.leaf, self.outputs)

    def held_back(self, delay: int) -> "OnwardTree":
        """Return the tree that keeps its output at least `delay` labels behind its input.

        With a delay as long as any word, that is the plain prefix tree.
        """
        depth = np.repeat(np.arange(len(self.levels) - 1), np.diff(self.levels))
        base = self.outputs.offsets[self.word]
        written = self.stop - base
        np.minimum(written, np.maximum(depth - delay, 0), out=written, where=self.label != END)
        written[0] = 0
        return replace(self, start=base + written[self.parent], stop=base + written)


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
