"""Idempotence: a function must take each of its own outputs, and leave it as it is."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
import pynini

from fstlearn.checks.difference import FIRST, find_domain_difference, find_missing_input
from fstlearn.checks.subject import Subject
from fstlearn.machines import paths
from fstlearn.machines.budget import finish
from fstlearn.machines.decide.classification import QUICK_SHARE, BothWays
from fstlearn.machines.decide.delays import find_disagreement
from fstlearn.machines.decide.realtime import END, RealTime
from fstlearn.machines.explorer import breadth_first
from fstlearn.machines.graphs import shortest_input
from fstlearn.machines.text.labelled import Labelled
from fstlearn.segments.packed import Labels

_JOB = "Testing idempotence"
_STATES_TRIED = 30


def find_unstable_input(subject: Subject) -> Labels | None:
    """Return an input of a function whose output would change again, or be refused."""
    # Where short words already refute the claim, the whole range need not be built.
    for word in _short_inputs(subject.forwards.real_time):
        (output,) = subject.run(word)
        if subject.run_again(output) != [output]:
            return word
    subject = subject.with_one_alphabet()
    if not subject.smaller_direction(QUICK_SHARE):
        return _unstable_input(subject)
    mirror = Labelled(subject.backwards.machine().to_fst(), subject.inputs, subject.outputs)
    mirrored = _unstable_input(Subject(mirror, subject.budget))
    return None if mirrored is None else mirrored[::-1]


def _unstable_input(subject: Subject) -> Labels | None:
    machine, budget = subject.forwards.real_time, subject.budget
    copier = BothWays(replace(subject.arcs, ilabel=subject.arcs.olabel), budget).forwards.real_time
    unstable = finish(budget, _JOB, find_disagreement, copier, machine)
    if unstable is None and not _takes_every_output(subject):
        unstable = finish(budget, _JOB, find_domain_difference, copier, machine, math.inf, [FIRST])
    if unstable is None:
        return None
    return paths.best_strings(paths.output_lattice(pynini.invert(subject.fst), unstable), 1)[0][0]


def _takes_every_output(subject: Subject) -> bool:
    """Say whether the function takes every word over the labels that it reads or writes."""
    labels = np.flatnonzero(np.bincount(np.r_[END, subject.arcs.ilabel, subject.arcs.olabel]))
    return find_missing_input(subject.forwards.real_time, labels[1:], subject.budget) is None


def _short_inputs(machine: RealTime) -> Iterator[Labels]:
    """Yield a shortest input, and one that ends at each of the first few states."""
    arcs = machine.arcs
    if arcs.num_arcs:
        yield shortest_input(arcs, machine.end)
    for state, word_to in islice(breadth_first(arcs.start, arcs.moves), _STATES_TRIED):
        if (END, machine.end) in arcs.moves(state):
            yield word_to(state)
