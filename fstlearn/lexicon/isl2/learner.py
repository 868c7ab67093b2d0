"""Underlying forms and an input strictly 2-local phonology, from surface forms alone.

After Jardine's "A subregular approach to the problem of learning underlying representations"
(2019, with Hua and Dai). Start with the onward prefix tree over morphemes as the lexicon, and the
identity as the phonology. Where a morpheme has several outputs, change them all to one, and make
the opposite change in the phonology, until the lexicon has one environment. A regressive process
is a progressive one read backwards, so both directions are tried.

Guarantee: the analysis derives every word, or an error gives the reason why there is none. It is
the target if every change is seen between morphemes, every morpheme is seen unchanged, and no
simpler analysis fits as well.
Cost: linear in the number of words.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from fstlearn.base.errors import FstlearnError
from fstlearn.learners.merging.onward_tree import OnwardTree
from fstlearn.lexicon.analysis import Analysis
from fstlearn.lexicon.isl2.changes import EDGE, Allomorphs, NoAnalysisError, Reading
from fstlearn.lexicon.isl2.cuts import Cuts, candidate_cuts, unopposed
from fstlearn.lexicon.isl2.phonology import Process
from fstlearn.lexicon.isl2.trace import Trace, report, steps
from fstlearn.lexicon.paradigms import Morphemes, Paradigms
from fstlearn.machines.decide.realtime import END
from fstlearn.segments import Alphabet, FeatureTable, Word


class _Cost(NamedTuple):
    """What decides between analyses that fit, most important first.

    `changes` includes the words in which a morpheme is empty for no reason. Triggers are counted
    last, or a process with a large class of them would lose to its own inverse.
    """

    changes: int
    changes_inside_morphemes: int
    underlying_inventory: int
    segments_pushed_back: int
    unlikeness_of_triggers: float
    triggers: int


class _Attempt(NamedTuple):
    cost: _Cost
    lexicon: dict[str, Word]
    process: Process


class _Failure(NamedTuple):
    """The reason to report is the one that leaves most of the data explained."""

    num_irregular_words: int
    num_allomorphs: int
    reason: str


def learn_isl2(paradigms: Paradigms, *, trace: Trace | None = None) -> Analysis:
    """Learn a lexicon and an ISL-2 phonology.

    `trace` is a folder to fill with pictures of each step, or a function to call with each.
    """
    attempts = [
        attempt
        for regressive in (False, True)
        for attempt in _attempts(_reading(paradigms, regressive), paradigms)
    ]
    candidates = [attempt for attempt in attempts if isinstance(attempt, _Attempt)]
    if not candidates:
        failures = (attempt for attempt in attempts if isinstance(attempt, _Failure))
        reason = min(failures, key=lambda failure: failure[:2]).reason
        raise FstlearnError(
            f"No lexicon with an ISL-2 phonology was found: {reason}."
            ' The "rules" learner takes wider contexts, ordered rules and exceptions.'
        )
    best = min(candidates, key=lambda candidate: candidate.cost)
    segments = tuple(sorted(paradigms.features.segments))
    phonology = best.process.grammar(
        Alphabet(segments, paradigms.alphabet.spaced), paradigms.features
    )
    analysis = Analysis(best.lexicon, phonology, paradigms)
    if trace is not None:
        report(steps(analysis, best.process), trace)
    return analysis


def _reading(paradigms: Paradigms, regressive: bool) -> Reading:
    step, words = -1 if regressive else 1, dict[Morphemes, Word]()
    reading = Reading(words, paradigms.alphabet, regressive)
    for morphemes, surface in paradigms.words:
        word, form = morphemes[::step], surface[::step]
        if words.setdefault(word, form) != form:
            raise FstlearnError(
                f"{reading.name(word)} is both {reading.spell(words[word])} and"
                f" {reading.spell(form)}, but an ISL-2 phonology is a function. Remove one."
            ).about((morphemes, words[word][::step]), (morphemes, surface))
    return reading


def _attempts(reading: Reading, paradigms: Paradigms) -> Iterator[_Attempt | _Failure]:
    """Yield the analyses of each plausible way to cut the words, or why it has none."""
    onward = _onward_cuts(reading.words, Alphabet(tuple(paradigms.morphemes)), reading.alphabet)
    step = -1 if reading.regressive else 1
    doubtful = unopposed(reading.words)
    for cuts in candidate_cuts(reading.words, onward):
        allomorphs = Allomorphs(reading, cuts)
        try:
            solutions = allomorphs.solutions()
        except NoAnalysisError as error:
            yield _Failure(error.num_words, sum(map(len, allomorphs.forms.values())), str(error))
            continue
        pushed_back = sum(onward.values()) - sum(cuts.values())
        doubt = sum(doubtful[morpheme] for morpheme in allomorphs.silent)
        for lexicon, changes, hidden in solutions:
            process = Process(changes, reading.regressive)
            cost = _Cost(
                changes=process.num_changes + doubt,
                changes_inside_morphemes=hidden,
                underlying_inventory=len(set().union(*lexicon.values())),
                segments_pushed_back=pushed_back,
                unlikeness_of_triggers=-_likeness(process, paradigms.features),
                triggers=len(changes),
            )
            yield _Attempt(cost, {name: form[::step] for name, form in lexicon.items()}, process)


def _onward_cuts(words: Mapping[Morphemes, Word], morphemes: Alphabet, segments: Alphabet) -> Cuts:
    """Return how much the onward prefix tree has written after each sequence of morphemes."""
    tree = OnwardTree.of(morphemes.encode_all(words), segments.encode_all(words.values()))
    written = (tree.end - tree.outputs.offsets[tree.olabel]).tolist()
    paths: dict[int, Morphemes] = {0: ()}
    for arc in np.flatnonzero(tree.ilabel != END).tolist():
        paths[arc + 1] = paths[tree.source[arc]] + morphemes.decode([tree.ilabel[arc]])
    return {path: written[state - 1] for state, path in paths.items() if path}


def _likeness(process: Process, features: FeatureTable) -> float:
    """Count the feature values that triggers share: "elsewhere" is the motlier set of contexts."""
    shared = [
        0
        if EDGE in triggers
        else len(set.intersection(*(set(features[t].items()) for t in triggers)))
        for triggers in process.alternations().values()
    ]
    return sum(shared) / max(len(shared), 1)
