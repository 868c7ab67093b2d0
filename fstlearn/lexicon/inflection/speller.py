"""SpeltAffix the affixes that some tags could have at one edge of a lemma, a letter at a time.

The speller takes letters off the edge, and then writes outwards from the stem. Each step is chosen
by the letters just before it, together with the tags or with any one of their features. So tags
come apart just where the language takes them apart: after -ler, ABL goes on with -den whatever else
the tags have, while a fused ending is learned for its whole tags. The letters also carry harmony
along an affix, and a conjugation's vowel from one tense to another.

Here a word is read inwards from the edge, and an affix outwards.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from fstlearn.base.arrays import Flags, Floats, Indices
from fstlearn.induction.budget import Budget
from fstlearn.lexicon.inflection.keys import WHOLE_TAGS, KeyIndex, Keys, key_of, mixed, tag_keys
from fstlearn.lexicon.inflection.operations import is_vowel
from fstlearn.lexicon.inflection.weights import fit_classes, rounded
from fstlearn.segments.packed import offsets_of, ranges

# An affix is kept if it is among so many, and costs at most so much more than the best.
_BEAM, _WORST = 20, 8.0
# An edge goes one letter past what is lost, if so many lemmas have it. With more, the speller would
# learn harmony edge by edge, and leave the rules nothing to learn it from.
_LEAST_LEMMAS = 3
_MOST_WEIGHTS, _LEAST_WEIGHT, _STATES_AT_ONCE = 5_000_000, 0.02, 20_000
_STOP, _DELETE, FIRST_LETTER = range(3)

# A state has the last four letters, as they are and with all vowels alike; the affix so far, in
# both ways, and its length; whether it has begun; the last vowel; what was taken off, and its
# length; and the lemma's last one, two and all known letters.
_COLUMNS = (
    *("x1", "x2", "x3", "x4", "k1", "k2", "k3", "k4"),
    *("affix", "skeleton", "length", "begun", "vowel", "old", "cut", "e1", "e2", "edge"),
)
_X, _K, _AFFIX, _SKELETON, _LENGTH, _BEGUN, _VOWEL = 0, 4, *range(8, 13)
# The columns that make each context: those that go with each feature too, and those that do not.
_CONTEXTS = (
    "begun x1,begun x1 x2,begun k1 k2 k3,affix old,skeleton cut,affix cut e2,begun",
    "begun x1 x2 x3,begun x1 x2 x3 x4,affix,begun k1 vowel,affix cut edge,length cut,k1 k2 k3 k4,"
    "affix cut e1,begun k1 k2,skeleton,begun x1 vowel,begun vowel,x1 x2",
)
_FACTORS = [
    np.array(
        [
            [(key_of((name, x)) | 1) * (x in name.split()) for name in names.split(",")]
            for x in _COLUMNS
        ],
        np.uint64,
    )
    for names in _CONTEXTS
]

# How many letters are taken off, and the affix.
SpeltAffix = tuple[int, str]


class Request(NamedTuple):
    """Some tags, and as much of a lemma's edge as the speller knows."""

    edge: str
    tags: str


class Speller:
    """A weight for each of some contexts and each step: to stop, delete, or write a letter."""

    def __init__(self, letters: str, longest: int, contexts: KeyIndex, weights: Floats) -> None:
        self.letters, self.longest = letters, longest
        self.contexts, self.weights = contexts, weights

    def spellings(self, requests: Sequence[Request]) -> list[dict[SpeltAffix, float]]:
        """Return the likeliest spellings for each request, with their log probabilities."""
        size = _STATES_AT_ONCE // _BEAM
        batches = (requests[at : at + size] for at in range(0, len(requests), size))
        return [found for batch in batches for found in self._searched(batch)]

    def scores(self, examples: Sequence[tuple[Request, SpeltAffix]]) -> list[float]:
        """Return the log probabilities of some spellings."""
        if not examples:
            return []
        owners, states, right = _steps(examples, self.letters)
        tags = np.array([tag_keys(request.tags) for request, _ in examples])
        steps = self._log_odds(states, tags[owners])[np.arange(len(right)), right]
        return list(np.bincount(owners, steps).tolist())

    def _searched(self, requests: Sequence[Request]) -> list[dict[SpeltAffix, float]]:
        tags = np.array([tag_keys(request.tags) for request in requests])
        sizes = np.array([len(request.edge) + 1 for request in requests])
        owners, cuts = np.repeat(np.arange(len(requests)), sizes), ranges(0 * sizes, sizes)
        states = np.array([s for request in requests for s in _starts(request.edge)], np.uint64)
        steps = self._log_odds(states, tags[owners])
        before = np.cumsum(steps[:, _DELETE]) - steps[:, _DELETE]
        scores = before - before[np.arange(len(cuts)) - cuts]
        affixes = [""] * len(cuts)
        found: list[dict[SpeltAffix, float]] = [{} for _ in requests]
        best, codes = np.full(len(requests), -np.inf), _codes(self.letters)
        for _ in range(self.longest + 1):
            totals = scores[:, None] + steps
            totals[:, _DELETE] = -np.inf
            np.maximum.at(best, owners, totals[:, _STOP])
            hopes = best.copy()
            np.maximum.at(hopes, owners, totals.max(axis=1))
            is_kept = totals >= hopes[owners, None] - _WORST
            is_kept[:, _STOP] |= totals[:, _STOP] == best[owners]
            for row in np.flatnonzero(is_kept[:, _STOP]).tolist():
                found[owners[row]][int(cuts[row]), affixes[row]] = float(totals[row, _STOP])
            rows, letters = np.nonzero(is_kept[:, FIRST_LETTER:])
            scores = totals[rows, letters + FIRST_LETTER]
            order = np.lexsort((-scores, owners[rows]))
            ranked = owners[rows[order]]
            order = order[np.arange(len(order)) - ranked.searchsorted(ranked) < _BEAM]
            if not len(order):
                break
            rows, letters, scores = rows[order], letters[order], scores[order]
            affixes = [
                affixes[r] + self.letters[x]
                for r, x in zip(rows.tolist(), letters.tolist(), strict=True)
            ]
            owners, cuts, states = owners[rows], cuts[rows], _after(states[rows], codes[letters])
            steps = self._log_odds(states, tags[owners])
        return list(map(likeliest, found))

    def _log_odds(self, states: Keys, tags: Keys) -> Floats:
        places = self.contexts.places(_contexts(states, tags))
        columns = places[places > 0]
        ones, starts = np.ones(len(columns), np.float32), offsets_of((places > 0).sum(axis=1))
        matches = sparse.csr_array((ones, columns, starts), (len(places), len(self.weights)))
        scores = np.asarray(matches @ self.weights, float)
        scores -= scores.max(axis=1, keepdims=True)
        return rounded(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)))


def likeliest(scores: Mapping[SpeltAffix, float]) -> dict[SpeltAffix, float]:
    """Return the spellings that are worth offering, the best first."""
    ranked = sorted(scores.items(), key=lambda item: -item[1])[:_BEAM]
    return {one: score for one, score in ranked if score >= ranked[0][1] - _WORST}


def known_edges(examples: Iterable[tuple[str, int]]) -> set[str]:
    """Return the edges to tell apart, given words and how many letters each loses."""
    words = dict.fromkeys(examples)
    lost = {word[:size] for word, cut in words for size in range(cut + 1)}
    seen = Counter(
        word[: cut + 1]
        for word in {word for word, _ in words}
        for cut in range(len(word))
        if word[:cut] in lost
    )
    return lost | {edge for edge, count in seen.items() if count >= _LEAST_LEMMAS}


def learn_spellers(
    examples: Sequence[tuple[Request, SpeltAffix]], choices: Iterable[Flags], budget: Budget
) -> Iterator[Speller]:
    """Yield a speller for each of some choices among the examples."""
    letters = "".join(sorted({x for _, (_, affix) in examples for x in affix}))
    longest = 2 * max(len(affix) for _, (_, affix) in examples)
    owners, states, right = _steps(examples, letters)
    tags = np.array([tag_keys(request.tags) for request, _ in examples])[owners]
    keys = _contexts(states, tags)
    contexts, counts = np.unique(keys[keys > 0], return_counts=True)
    width = len(letters) + FIRST_LETTER
    contexts = np.sort(contexts[np.argsort(-counts, kind="stable")[: _MOST_WEIGHTS // width]])
    index = KeyIndex(contexts)
    # Each step is also taught without its whole tags, so that the features can do without them.
    tags[:, WHOLE_TAGS] = 0
    places = index.places(np.r_[keys, _contexts(states, tags)])
    owners, right, shape = np.tile(owners, 2), np.tile(right, 2), (len(contexts) + 1, width)
    for is_chosen in choices:
        is_taught = is_chosen[owners]
        weights = fit_classes(places[is_taught], right[is_taught], shape, budget)
        weights[np.abs(weights) < _LEAST_WEIGHT] = 0
        is_used = weights[1:].any(axis=1)
        yield Speller(letters, longest, KeyIndex(contexts[is_used]), weights[np.r_[True, is_used]])


def _steps(
    examples: Sequence[tuple[Request, SpeltAffix]], letters: str
) -> tuple[Indices, Keys, Indices]:
    """Return the example, the state and the right choice of each step."""
    starts = [_starts(request.edge)[: cut + 1] for request, (cut, _) in examples]
    owners = [np.repeat(np.arange(len(starts)), [len(some) - 1 for some in starts])]
    states = [
        np.array([s for some in starts for s in some[:-1]], np.uint64).reshape(-1, len(_COLUMNS))
    ]
    right = [np.full(len(owners[0]), _DELETE)]
    todo, now = np.arange(len(starts)), np.array([some[-1] for some in starts], np.uint64)
    choices = [
        [FIRST_LETTER + letters.index(x) for x in affix] + [_STOP] for _, (_, affix) in examples
    ]
    for at in range(max(map(len, choices))):
        chosen = np.array([choices[n][at] for n in todo.tolist()])
        owners, states, right = [*owners, todo], [*states, now], [*right, chosen]
        goes_on = chosen != _STOP
        todo, now = (
            todo[goes_on],
            _after(now[goes_on], _codes(letters)[chosen[goes_on] - FIRST_LETTER]),
        )
    return np.concatenate(owners), np.concatenate(states), np.concatenate(right)


def _codes(letters: str) -> Keys:
    """Return each letter's number, and its number if all vowels are alike."""
    return np.array([(ord(x), 1 if is_vowel(x) else ord(x)) for x in letters], np.uint64).reshape(
        -1, 2
    )


def _starts(edge: str) -> list[list[int]]:
    """Return the state after each number of letters is taken off."""
    letters, kinds = ([*row, 0, 0, 0, 0] for row in _codes(edge).T.tolist())
    ends = [key_of(edge[:size]) for size in (1, 2, None)]
    return [
        [
            *letters[cut : cut + 4],
            *kinds[cut : cut + 4],
            *(0, 0, 0, 0),
            next((ord(x) for x in edge[cut:] if is_vowel(x)), 0),
            *(key_of(edge[:cut]), cut, *ends),
        ]
        for cut in range(len(edge) + 1)
    ]


def _after(states: Keys, codes: Keys) -> Keys:
    """Return the states once each has written a letter."""
    after = states.copy()
    for first, whole, code in ((_X, _AFFIX, codes[:, 0]), (_K, _SKELETON, codes[:, 1])):
        after[:, first + 1 : first + 4], after[:, first] = states[:, first : first + 3], code
        after[:, whole] = mixed(states[:, whole], code)
    after[:, _LENGTH] += np.uint64(1)
    after[:, _BEGUN] = 1
    after[:, _VOWEL] = np.where(codes[:, 1] == 1, codes[:, 0], states[:, _VOWEL])
    return after


def _contexts(states: Keys, tags: Keys) -> Keys:
    """Return the key of each context that each state has, or 0."""
    blocks = []
    for factors, some in zip(_FACTORS, (tags, tags[:, :2]), strict=True):
        keys = (states + np.uint64(1)) @ factors
        crossed = mixed(keys[:, :, None], some[:, None, :]) * (some[:, None, :] > 0)
        blocks.append(crossed.reshape(len(states), -1))
    return np.hstack(blocks)
