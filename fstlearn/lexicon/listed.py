"""Whole words that are listed, and so pass by the machines that derive all the others."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np
import pynini

from fstlearn.grammar.cascade import Cascade
from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.transducer import Transducer, compose_all, determinized
from fstlearn.segments import Word
from fstlearn.segments.packed import Labels

_LISTED = "<listed>"


def with_listed(
    regular: Cascade, forms: Mapping[Morphemes, Word], stems: Collection[str]
) -> Cascade:
    """Return the cascade that gives some words these forms, and others what `regular` does.

    A first machine spells a listed word in symbols of its own, which the later ones hand on.
    """
    if not forms:
        return regular
    inputs, outputs = regular.inputs, regular.outputs
    passed = [_LISTED, *(_LISTED + symbol for symbol in outputs)]

    def handing_on(machines: tuple[Transducer, ...]) -> Iterator[Transducer]:
        wider = inputs.extended(passed)
        listed = {
            inputs.encode(word): wider.encode((_LISTED, *(_LISTED + symbol for symbol in form)))
            for word, form in forms.items()
        }
        stem_labels = set(inputs.encode(tuple(stems)))
        sorts = [stem_labels, set(inputs.labels.values()) - stem_labels]
        yield Transducer(_router(listed, sorts), inputs, wider)
        for number, machine in enumerate(machines, 1):
            reads, writes = machine.inputs.extended(passed), machine.outputs.extended(passed)
            after = [writes.labels[symbol] for symbol in passed]
            if number == len(machines):
                writes, after = outputs, list(range(len(passed)))
            bypass = Arcs.build(
                source=np.arange(len(passed)) > 0,
                ilabel=[reads.labels[symbol] for symbol in passed],
                olabel=after,
                target=[1] * len(passed),
                final=[False, True],
            )
            yield Transducer(pynini.union(machine.fst, bypass.to_fst()), reads, writes)

    return Cascade(
        inputs,
        outputs,
        lambda: handing_on(regular.machines),
        compose=lambda: determinized(compose_all(handing_on(regular.fewest))),
    )


def _router(listed: Mapping[Labels, Labels], sorts: list[set[int]]) -> pynini.Fst:
    """Return the machine that rewrites the listed words, and copies any other word of some labels.

    A state of their prefix tree that has no arc of one sort shares its way out with all others,
    or each would need an arc for every stem.
    """
    free, first_exit = 1, 2
    arcs = [(free, x, x, free) for sort in sorts for x in sort]
    arcs += [(first_exit + n, x, x, free) for n, sort in enumerate(sorts) for x in sort]
    prefixes = dict.fromkeys(word[:end] for word in listed for end in range(1, len(word) + 1))
    states = {(): 0} | {x: n for n, x in enumerate(prefixes, first_exit + len(sorts))}
    following: dict[Labels, set[int]] = {prefix: set() for prefix in states}
    for prefix in prefixes:
        following[prefix[:-1]].add(prefix[-1])
        arcs.append((states[prefix[:-1]], prefix[-1], prefix[-1], states[prefix]))
    for prefix, state in states.items():
        for n, sort in enumerate(sorts):
            if following[prefix].isdisjoint(sort):
                arcs.append((state, 0, 0, first_exit + n))
            else:
                arcs += [(state, x, x, free) for x in sort - following[prefix]]
    final = [() not in listed, True, *[False] * len(sorts), *(x not in listed for x in prefixes)]
    for word, form in listed.items():
        state = 0
        for pair in [*((x, 0) for x in word), *((0, x) for x in form)]:
            arcs.append((state, *pair, state := len(final)))
            final.append(False)
        final[-1] = True
    source, ilabel, olabel, target = np.array(arcs).T
    return Arcs.build(
        source=source, ilabel=ilabel, olabel=olabel, target=target, final=final
    ).to_fst()
