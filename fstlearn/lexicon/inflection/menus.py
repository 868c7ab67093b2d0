"""The parts among which a cell chooses: prefixes, changes inside the lemma, and suffixes.

The affixes are those that a speller finds likely. The changes are those of any tags.
"""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.lexicon.inflection.frames import EDGE, GRADES, INNER, KINDS, PREFIX, SUFFIX, facts_of
from fstlearn.lexicon.inflection.keys import Keys
from fstlearn.lexicon.inflection.operations import EdgeEdit, Exponence, Operation
from fstlearn.lexicon.inflection.parsing import Triple
from fstlearn.lexicon.inflection.proportions import Proportions
from fstlearn.lexicon.inflection.speller import Request, Speller, SpeltAffix, known_edges
from fstlearn.lexicon.inflection.weights import rounded

_MOST_CHANGES, _MOST_KEPT = 150, 30_000
# The least count, and the least log odds, of each grade but the lowest.
_COUNTS, _ODDS = (1, 2, 4, 9, 25), (-6, -4.5, -3, -2, -1, -0.3)
_SHARES, _SIZES = (0, 0.1, 0.3, 0.7), (1, 3, 8)
# How far the odds are trusted before any rule is weighed.
_TRUST = 0.6
# So many of the affixes that some tags have are always offered, with this much of their shares.
_MOST_ATTESTED, _FLOOR = 12, 0.2
_BORROWED, _LEMMAS_FOR_SCOPES = 2.0, 300

Inner = tuple[Operation, ...]


class Menu(NamedTuple):
    """Some parts of one kind, each with the keys of its facts, and its score before any rule."""

    parts: list[Any]
    facts: Keys
    scores: Floats


class PartTally:
    """What some words have, in all and with each set of tags."""

    def __init__(self, parsed: Mapping[Triple, Exponence], scopes: Mapping[Inner, float]) -> None:
        """`scopes` has the share of the lemmas that each change could apply to."""
        self.parsed, self.scopes = parsed, scopes
        exponences = defaultdict[str, Counter[Exponence]](Counter)
        self._counts = [defaultdict[str | None, Counter[Any]](Counter) for _ in KINDS]
        self._rims = Counter[tuple[int, str, str]]()
        for (lemma, tags, _), exponence in parsed.items():
            exponences[tags][exponence] += 1
            for counts, part in zip(self._counts, exponence, strict=True):
                counts[tags][part] += 1
                counts[None][part] += 1
            for kind, edge in ((PREFIX, lemma), (SUFFIX, lemma[::-1])):
                rims = _rims(kind, edge + EDGE, exponence[kind])
                self._rims.update((kind, tags, rim) for rim in rims if rim)
        self.attested = {tags: dict(c.most_common()) for tags, c in sorted(exponences.items())}
        self.proportions = Proportions({tags: c.total() for tags, c in sorted(exponences.items())})

    def menu(self, kind: int, tags: str, odds: Mapping[Any, float], edge: str = "") -> Menu:
        """Return the menu of some parts, given their log odds and, for affixes, the known edge."""
        own, scores = self._counts[kind].get(tags, Counter()), np.array([*odds.values()])
        grades = np.zeros((len(odds), len(GRADES)), np.uint64)
        grades[:, 0] = 1 + np.searchsorted(_COUNTS, [own.get(part, 0) for part in odds], "right")
        grades[:, 1] = 1 + np.searchsorted(_ODDS, scores - scores.max() * (kind != INNER))
        if kind != INNER:
            rims = (_rims(kind, edge, part) for part in odds)
            alike = np.array(
                [[self._rims.get((kind, tags, r), 0) if r else -1 for r in some] for some in rims]
            )
            shares = np.searchsorted(_SHARES, alike / max(own.total(), 1))
            grades[:, 2:] = (1 + shares + 10 * bisect(_SIZES, own.total())) * (alike >= 0)
        facts = facts_of(kind, list(odds))
        facts[:, -len(GRADES) :] = grades
        return Menu(list(odds), facts, rounded(_TRUST * scores))

    def affixes(
        self, kind: int, edge: "Edge", speller: Speller, requests: Sequence[Request]
    ) -> list[Menu]:
        """Return the menu of prefixes or suffixes for each request."""
        found = self.proportions.spellings(speller, requests)
        menus = []
        for (known, tags), spellings in zip(requests, found, strict=True):
            odds, own = edge.edits(known, spellings), self._counts[kind].get(tags, Counter())
            # A speller can be too sure of itself, so the affixes that the tags have keep a chance.
            fitting = Counter(
                {x: n for x, n in own.items() if known.startswith(edge.inwards(x[0]))}
            )
            for edit, count in fitting.most_common(_MOST_ATTESTED):
                share = _FLOOR * count / (fitting.total() + 1)
                odds[edit] = math.log(math.exp(odds.get(edit, -math.inf)) + share)
            menus.append(self.menu(kind, tags, odds, known))
        return menus

    def changes(self, tags: str) -> dict[Inner, float]:
        """Return the likeliest changes inside a lemma, with their log odds where they apply."""
        own, everywhere = self._counts[INNER].get(tags, Counter()), self._counts[INNER][None]
        size, total = own.total(), everywhere.total()
        odds = Counter[Any]()
        for part in (*everywhere, ()):
            scope = self.scopes.get(part, 1)
            usual = (everywhere[part] + 0.1) / (max(scope * total, everywhere[part]) + 4)
            chances = max(scope * size, own[part]) + _BORROWED
            odds[part] = math.log((own[part] + _BORROWED * usual) / chances)  # type: ignore[assignment]
        return {(): odds[()], **dict(odds.most_common(_MOST_CHANGES))}


def scopes_of(parsed: Mapping[Triple, Exponence]) -> dict[Inner, float]:
    """Return about the share of the lemmas that each attested change could apply to."""
    lemmas = [word.lemma for word in islice(parsed, _LEMMAS_FOR_SCOPES)]
    return {
        inner: sum(Exponence(inner=inner).apply(x) is not None for x in lemmas) / len(lemmas)
        for inner in dict.fromkeys(exponence.inner for exponence in parsed.values())
    }


def _rims(kind: int, edge: str, edit: Any) -> list[str]:
    """Return the outermost letters of a form, from one to four, where a lemma's edge tells them."""
    old, new = edit
    word = new[:: 1 if kind == PREFIX else -1] + edge[len(old) :]
    return [word[:size] * (size <= len(word)) for size in range(1, len(GRADES) - 1)]


class Edge:
    """The affixes at the start or the end of lemmas, which it tells apart by the `known` edges."""

    def __init__(self, kind: int, parsed: Mapping[Triple, Exponence]) -> None:
        self._step = -1 if kind == SUFFIX else 1
        cuts = ((self.inwards(word.lemma), len(parts[kind][0])) for word, parts in parsed.items())
        self.known = frozenset(known_edges(cuts))

    def inwards(self, word: str) -> str:
        """Return a word as it is read from this edge."""
        return word[:: self._step]

    def of(self, lemma: str) -> str:
        """Return the longest known edge of a lemma, read inwards."""
        word = self.inwards(lemma)
        return next(word[:size] for size in range(len(word), -1, -1) if word[:size] in self.known)

    def spelling(self, edit: Any) -> SpeltAffix:
        """Return an edit as a speller has it."""
        return len(edit[0]), edit[1][:: -self._step]

    def edits(self, edge: str, spellings: Mapping[SpeltAffix, float]) -> dict[EdgeEdit, float]:
        """Return a speller's spellings as edits. Doing nothing is one, so any lemma has a form."""
        found = {
            (edge[:cut][:: self._step], new[:: -self._step]): score
            for (cut, new), score in spellings.items()
        }
        return found | {("", ""): found.get(("", ""), min(found.values()) - 8)}


class Menus:
    """The three menus of any cell."""

    def __init__(self, tally: PartTally, edges: Mapping[int, tuple[Edge, Speller]]) -> None:
        self.tally, self.edges, self.attested = tally, edges, tally.attested
        self._kept: dict[tuple[int, Request], Menu] = {}
        self.changes = lru_cache(maxsize=1 << 10)(lambda t: tally.menu(INNER, t, tally.changes(t)))

    def of(self, lemma: str, tags: str) -> list[Menu]:
        """Return the menus of the parts that apply to a lemma."""
        prefixes, suffixes = (some[0] for some in self.prepare([(lemma, tags)]))
        return [prefixes, applicable(self.changes(tags), lemma), suffixes]

    def prepare(self, cells: Sequence[tuple[str, str]]) -> list[list[Menu]]:
        """Return some cells' menus of prefixes and suffixes, which are quicker made together."""
        if len(self._kept) > _MOST_KEPT:
            self._kept = {}
        found, kept = [], self._kept
        for kind, (edge, _) in self.edges.items():
            requests = [Request(edge.of(lemma), tags) for lemma, tags in cells]
            if new := [one for one in dict.fromkeys(requests) if (kind, one) not in kept]:
                kept.update(zip(((kind, r) for r in new), self.affixes(kind, new), strict=True))
            found.append([kept[kind, request] for request in requests])
        return found

    def affixes(self, kind: int, requests: Sequence[Request]) -> list[Menu]:
        """Return the menu of prefixes or suffixes for each request."""
        return self.tally.affixes(kind, *self.edges[kind], requests)


def applicable(changes: Menu, lemma: str) -> Menu:
    """Return the menu of those changes that apply to a lemma."""
    known = _fitting(lemma)
    for part in changes.parts:
        if part not in known:
            known[part] = Exponence(inner=part).apply(lemma) is not None
    rows = [row for row, part in enumerate(changes.parts) if known[part]]
    return Menu([changes.parts[row] for row in rows], changes.facts[rows], changes.scores[rows])


@lru_cache(maxsize=1 << 11)
def _fitting(lemma: str) -> dict[Inner, bool]:
    return {}
