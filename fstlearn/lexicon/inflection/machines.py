"""A morphology as a cascade of tropical machines, from a lemma and its tags to its forms.

The first machine lists the cells of the known lemmas. For any other cell, the next ones put a
prefix before the lemma and weigh its contexts, and then likewise a suffix and a change inside.
Then they weigh each pair of those parts, carry them out, and weigh the runs of letters in the
result. A path costs minus its exponence's score.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.lexicon.inflection import stages
from fstlearn.lexicon.inflection.chooser import Chooser
from fstlearn.lexicon.inflection.frames import (
    INNER,
    OWN_EDGE,
    PAIRS,
    PARITY,
    PREFIX,
    SHAPES,
    SUFFIX,
    facts_of,
    keys_of,
    paired,
)
from fstlearn.lexicon.inflection.operation_machines import operation_machine
from fstlearn.lexicon.inflection.operations import (
    SLOTS,
    Exponence,
    Operation,
    shared_start,
)
from fstlearn.lexicon.inflection.respelling import apart
from fstlearn.lexicon.inflection.speller import Request
from fstlearn.lexicon.inflection.stages import LabelOf, Scaffold, copying, machine_of, mirrored
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.pool import Pool
from fstlearn.machines.transducer import Transducer
from fstlearn.segments import Alphabet

# Before a set of tags, which is one symbol.
TAGS_MARK = "+"

# The order in which the parts are chosen. They are carried out in the opposite one.
_ORDER = PREFIX, SUFFIX, INNER

# Each cell's lemma and tags, and the cost of each of its forms.
Listing = Iterable[tuple[str, str, Mapping[str, float]]]


def listing_fst(cells: Listing, labels: LabelOf) -> pynini.Fst:
    """Return the machine that has just these cells."""
    nodes = Pool([(0, 0, 0)])
    costs = {}
    for lemma, tags, forms in cells:
        for form, cost in forms.items():
            same, node = shared_start(lemma, form), 0
            pairs = [(labels[x], labels[x] * (at < same)) for at, x in enumerate(lemma)]
            pairs += [(labels[TAGS_MARK + tags], 0), *((0, labels[x]) for x in form[same:])]
            for pair in pairs:
                node = nodes.add((node, *pair))
            costs[node] = cost
    final = np.full(len(nodes), np.inf)
    final[list(costs)] = list(costs.values())
    source, ilabel, olabel = np.array(nodes.items)[1:].T
    target = np.arange(1, len(nodes))
    return Arcs.build(
        source=source, ilabel=ilabel, olabel=olabel, target=target, final=final
    ).to_fst()


def compile_morphology(
    chooser: Chooser, cells: Listing, outputs: Alphabet, inputs: Alphabet
) -> list[Transducer]:
    """Return the machines. The `inputs` are the outputs, and then the sets of tags.

    Raises:
        BudgetError: They would be too large.
    """
    letters = {x: label for x, label in outputs.labels.items() if apart(x) == x}
    tags = {x.removeprefix(TAGS_MARK): inputs.labels[x] for x in inputs.symbols[len(outputs) :]}
    edges = sum(len(edge.known) for edge, _ in chooser.menus.edges.values())
    if edges * len(tags) > limits.INFLECTION_MENUS:
        raise _too_large(f"{limits.INFLECTION_MENUS:,} menus of affixes")
    compiler = _Compiler(chooser, letters, tags, len(inputs) + 1)
    fsts, size = [], 0
    for machine in compiler.machines():
        if (size := size + machine.num_arcs) > limits.INFLECTION_ARCS:
            raise _too_large(f"{limits.INFLECTION_ARCS:,} arcs")
        fsts.append(machine.to_fst())
    spelt = ((apart(x), t, {apart(f): c for f, c in forms.items()}) for x, t, forms in cells)
    fsts.insert(0, _listing_or_not(listing_fst(spelt, inputs.labels), letters, tags))
    if len(letters) < len(outputs):
        spellings = {n: [letters[x] for x in apart(whole)] for whole, n in outputs.labels.items()}
        first = stages.taking_apart(spellings | {n: [n] for n in tags.values()})
        fsts = [first.to_fst(), *fsts, stages.joining(letters, outputs.labels).to_fst()]
    inner = inputs.extended(f"<part:{n}>" for n in range(sum(map(len, compiler.labels.values()))))
    sides = [inputs, *[inner] * (len(fsts) - 1), outputs]
    return [Transducer(*machine) for machine in zip(fsts, sides, sides[1:], strict=False)]


def _too_large(what: str) -> BudgetError:
    return BudgetError(
        f"The machines would have over {what}, the limit. Take the lexicon_machine, which has the"
        " known lemmas, or learn from one part of speech, or inflect words without the machines."
    )


def _listing_or_not(listing: pynini.Fst, letters: LabelOf, tags: LabelOf) -> pynini.Fst:
    listed = pynini.arcmap(pynini.project(listing, "input"), map_type="rmweight").optimize()
    moves = copying(letters.values(), 0, 0) + copying(tags.values(), 0, 1)
    return listing.union(pynini.difference(machine_of(moves, [np.inf, 0]).to_fst(), listed))


class _Compiler:
    """Makes the machines for the cells that are not listed, and the `labels` of their parts."""

    def __init__(self, chooser: Chooser, letters: LabelOf, tags: LabelOf, first: int) -> None:
        self._chooser, self._letters, self._tags, self._first = chooser, letters, tags, first
        self.labels: dict[int, dict[Any, int]] = {kind: {} for kind in _ORDER}
        # The parts that are ever offered to each set of tags.
        self._offered = {kind: defaultdict[str, dict[Any, int]](dict) for kind in _ORDER}
        self._operation = cache(self._operation_machine)
        self._weights: dict[int, dict[str, float]] = defaultdict(dict)
        for rule in chooser.rules:
            self._weights[rule.key][rule.context] = rule.weight

    def machines(self) -> Iterator[Arcs]:
        yield stages.fronting(self._letters, self._tags.values())
        for kind in _ORDER:
            yield stages.offering(self._stage(kind), self._offers(kind), self._gate)
            yield from self._weighing(kind)
        yield from map(self._pairing, PAIRS)
        for kind in reversed(_ORDER):
            yield from self._carrying_out(kind)
        yield stages.judging(self._chooser.phonotactics, self._letters, self._tags.values())

    def _parts(self, kinds: Iterable[int]) -> list[int]:
        return [label for kind in kinds for label in self.labels[kind].values()]

    def _stage(self, kind: int) -> Scaffold:
        return Scaffold(self._letters, self._parts(_ORDER[: _ORDER.index(kind)]))

    def _offers(self, kind: int) -> Iterator[tuple[int, int, float, Any]]:
        """Yield the tags, the part, its cost in any context, and what the lemma must be like."""
        menus, labels = self._chooser.menus, self.labels[kind]
        first = self._first + len(self._parts(_ORDER))
        for tags, label in self._tags.items():
            if kind == INNER:
                found = {"": menus.changes(tags)}
            else:
                edges = sorted(menus.edges[kind][0].known)
                requests = [Request(edge, tags) for edge in edges]
                found = dict(zip(edges, menus.affixes(kind, requests), strict=True))
            for edge, menu in found.items():
                scores = self._chooser.bare_scores(kind, tags, menu).tolist()
                for part, score in zip(menu.parts, scores, strict=True):
                    own = labels.setdefault(part, first + len(labels))
                    self._offered[kind][tags][part] = own
                    gate = (part[0] if part else None) if kind == INNER else (kind, edge)
                    yield label, own, -score, gate

    def _gate(self, name: Operation | tuple[int, str]) -> Arcs:
        """A change that cannot apply would fail later, but only after it was weighed."""
        if isinstance(name, Operation):
            return Arcs.from_fst(self._operation(name).to_fst().project("input").optimize())
        kind, edge = name
        machine = stages.with_edge(edge, self._chooser.menus.edges[kind][0].known, self._letters)
        return mirrored(machine) if kind == SUFFIX else machine

    def _weighing(self, kind: int) -> Iterator[Arcs]:
        """Yield a machine for the shapes that differ only in how long their contexts are."""
        groups = defaultdict[tuple[str, int, str], list[int]](list)
        for column, (fact, place, view, _) in enumerate(SHAPES[kind]):
            if view:
                groups[fact, place, view].append(column)
        offered = self._offered[kind]
        keys = {tags: keys_of(kind, tags, facts_of(kind, [*x])) for tags, x in offered.items()}
        for (*_, view), columns in groups.items():
            names = defaultdict[int, dict[int, Any]](dict)
            for tags, parts in offered.items():
                rows = keys[tags][:, columns].tolist()
                for (part, label), row in zip(parts.items(), rows, strict=True):
                    used = tuple(key for key in row if key in self._weights)
                    cut = len(part[0]) if view[0] == OWN_EDGE[kind] else 0
                    names[label][self._tags[tags]] = (used, view, cut) if used else None
            if any(any(own.values()) for own in names.values()):
                yield stages.obeying(self._stage(kind), names, self._contexts)

    def _contexts(self, name: tuple[Sequence[int], str, int]) -> Arcs:
        keys, view, cut = name
        weights = defaultdict[str, float](float)
        for context, weight in chain.from_iterable(self._weights[key].items() for key in keys):
            weights[context] += weight
        if view == PARITY:
            return stages.weighing_parity(weights, self._letters)
        build = stages.weighing_end if view[0] == "<" else stages.weighing_start
        return build(weights, view, cut, self._letters)

    def _pairing(self, kinds: tuple[int, int]) -> Arcs:
        left, right = (facts_of(kind, [*self.labels[kind]]) for kind in kinds)
        if len(left) * len(right) > limits.INFLECTION_ARCS:
            raise _too_large(f"{limits.INFLECTION_ARCS:,} arcs")
        costs = -np.array([self._chooser.total(paired(kinds, one, right)) for one in left])
        first, second = sorted(map(_ORDER.index, kinds))
        return stages.pairing(
            self._stage(_ORDER[first]),
            self._parts([_ORDER[first]]),
            self._parts(_ORDER[first + 1 : second]),
            self._parts([_ORDER[second]]),
            [*self._parts(_ORDER[second + 1 :]), *self._tags.values()],
            costs if _ORDER[first] == kinds[0] else costs.T,
        )

    def _carrying_out(self, kind: int) -> Iterator[Arcs]:
        steps = {part: _steps(kind, part) for part in self.labels[kind]}
        count = max(1, *map(len, steps.values()))
        for number in range(count):
            names = defaultdict[int, dict[int, Any]](dict)
            for tags, parts in self._offered[kind].items():
                for part, label in parts.items():
                    names[label][self._tags[tags]] = next(iter(steps[part][number:]), None)
            yield stages.obeying(self._stage(kind), names, self._operation, number == count - 1)

    def _operation_machine(self, operation: Operation) -> Arcs:
        machine = operation_machine(operation, self._letters)
        return mirrored(machine) if operation.from_end else machine


def _steps(kind: int, part: Any) -> list[Operation]:
    """Return a part's operations. An affix's outer letters go apart from any costly copying."""
    steps = []
    for operation in Exponence()._replace(**{Exponence._fields[kind]: part}).operations:
        from_end, place, _, new = operation
        slots = [at for at, letter in enumerate(new) if letter in SLOTS]
        if slots and not place:
            at = slots[-1] + 1 if from_end else slots[0]
            near, far = (new[:at], new[at:])[:: 1 if from_end else -1]
            steps += [operation._replace(new=near), Operation(from_end, "", "", far)]
        else:
            steps.append(operation)
    return steps
