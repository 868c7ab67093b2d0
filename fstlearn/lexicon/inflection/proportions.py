"""Affixes by proportion, for tags that no word has.

If SG;GEN is to SG;NOM as -in is to nothing, and PL;NOM is -ler, then PL;GEN may be -lerin. All
three are spelt for the same edge of a lemma, so they agree in harmony and class. Where a language
is fusional the proportions disagree, and change little.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from heapq import nlargest

import numpy as np

from fstlearn.lexicon.inflection.operations import shared_start
from fstlearn.lexicon.inflection.speller import Request, Speller, SpeltAffix, likeliest
from fstlearn.lexicon.inflection.tags import features_of

_MOST_NEIGHBOURS, _MOST_PROPORTIONS, _MOST_SOLUTIONS = 24, 16, 6
# What is left of a proportion's weight for each feature that it changes, and for each in which
# its model differs.
_PER_CHANGE, _PER_DIFFERENCE = 0.3, 0.7
# The share that any affix has, and the weight of the shares against the speller's.
_LEAST_SHARE, _WEIGHT = 0.02, 3.0

# A weight, and three sets of tags: the first is to the second as the third is to those wanted.
_Proportion = tuple[float, str, str, str]


class Proportions:
    """The ways to reach some tags from others, given how many words have each."""

    def __init__(self, sizes: Mapping[str, int]) -> None:
        self._sizes = sizes
        self._named = {frozenset(features_of(tags)): tags for tags in sizes}
        self._of, self._models = cache(self._best), cache(self._pairs)

    def spellings(
        self, speller: Speller, requests: Sequence[Request]
    ) -> list[dict[SpeltAffix, float]]:
        """Return what a speller does, but with the proportions' say."""
        unseen = [request for request in requests if speller.letters and self._of(request.tags)]
        terms = (Request(r.edge, t) for r in unseen for _, *some in self._of(r.tags) for t in some)
        wanted = list(dict.fromkeys([*requests, *terms]))
        spelt = dict(zip(wanted, speller.spellings(wanted), strict=True))
        shares = {request: self._shares(request, spelt) for request in unseen}
        new = [(r, one) for r, some in shares.items() for one in some if one not in spelt[r]]
        for (request, spelling), score in zip(new, speller.scores(new), strict=True):
            spelt[request][spelling] = score
        for request, some in shares.items():
            scores = {
                one: score + _WEIGHT * math.log(some.get(one, 0) + _LEAST_SHARE)
                for one, score in spelt[request].items()
            }
            total = np.logaddexp.reduce([*scores.values()])
            spelt[request] = likeliest({one: score - total for one, score in scores.items()})
        return [spelt[request] for request in requests]

    def _shares(
        self, request: Request, spelt: Mapping[Request, dict[SpeltAffix, float]]
    ) -> dict[SpeltAffix, float]:
        votes, total = defaultdict[SpeltAffix, float](float), 0.0
        for weight, *terms in self._of(request.tags):
            tops = [next(iter(spelt[Request(request.edge, tags)].items())) for tags in terms]
            weight *= math.exp(sum(score for _, score in tops))
            solutions = list(_solutions(*(spelling for spelling, _ in tops)))
            total += weight
            for solution in solutions:
                votes[solution] += weight / len(solutions)
        return {one: vote / total for one, vote in Counter(votes).most_common(_MOST_SOLUTIONS)}

    def _best(self, tags: str) -> list[_Proportion]:
        if tags in self._sizes:
            return []
        wanted, found = frozenset(features_of(tags)), []
        neighbours = sorted(self._named, key=lambda has: len(has ^ wanted))
        for has in neighbours[:_MOST_NEIGHBOURS]:
            for first, second in self._models(has - wanted, wanted - has):
                terms = [self._named[features] for features in (first, second, has)]
                weight = _PER_CHANGE ** len(has ^ wanted) * _PER_DIFFERENCE ** len(first ^ has)
                weight *= math.prod(self._sizes[t] / (self._sizes[t] + 1) for t in terms)
                if wanted not in (first, second, has):
                    found.append((weight, terms[0], terms[1], terms[2]))
        return nlargest(_MOST_PROPORTIONS, found)

    def _pairs(
        self, lost: frozenset[str], gained: frozenset[str]
    ) -> list[tuple[frozenset[str], frozenset[str]]]:
        """Return the pairs of attested tags that differ in just these features."""
        firsts = (has for has in self._named if lost <= has and not gained & has)
        return [(has, other) for has in firsts if (other := has - lost | gained) in self._named]


def difference(first: str, second: str) -> tuple[str, str, str, str]:
    """Return what two strings start and end with, and what each has between."""
    head = first[: shared_start(first, second)]
    first, second = first[len(head) :], second[len(head) :]
    tail = first[len(first) - shared_start(first[::-1], second[::-1]) :]
    return head, tail, first.removesuffix(tail), second.removesuffix(tail)


def _solutions(first: SpeltAffix, second: SpeltAffix, third: SpeltAffix) -> Iterator[SpeltAffix]:
    """Yield what is to the third as the second is to the first."""
    if first[0] not in (second[0], third[0]):
        return
    cut, affix = second[0] + third[0] - first[0], third[1]
    head, tail, old, new = difference(first[1], second[1])
    # Of the places that have what goes, those whose surroundings are most like the model's.
    fits = {
        at: shared_start(f"\0{head}"[::-1], f"\0{affix[:at]}"[::-1])
        + shared_start(f"{tail}\0", f"{affix[at + len(old) :]}\0")
        for at in range(len(affix) + 1)
        if affix.startswith(old, at)
    }
    best = max(fits.values(), default=0)
    places = (at for at, fit in fits.items() if fit == best and (fit or old or not new))
    yield from dict.fromkeys((cut, affix[:at] + new + affix[at + len(old) :]) for at in places)
