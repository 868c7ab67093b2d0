"""Choosing an exponence from the shape of a lemma: each scores the rules that its parts match."""

from bisect import insort
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.lexicon.inflection.frames import KINDS, PAIRS, SHAPES, keys_of, matched, paired
from fstlearn.lexicon.inflection.keys import KeyIndex, Keys, key_of, mixed
from fstlearn.lexicon.inflection.menus import Menu, Menus
from fstlearn.lexicon.inflection.operations import Exponence
from fstlearn.lexicon.inflection.phonotactics import LetterRuns

# Forms, the best first, each with its score and exponence.
Scored = dict[str, tuple[float, Exponence]]

MOST_FORMS = 30


class ContextRule(NamedTuple):
    """A weight for a key of some kind of part and shape, in a context."""

    kind: int
    shape: int
    key: int
    context: str
    weight: float


class FormScorer:
    """The weight of each of some sorted cells."""

    def __init__(self, cells: Keys, weights: Floats, phonotactics: LetterRuns) -> None:
        self.phonotactics = phonotactics
        self._cells, self._weights = KeyIndex(cells), np.append(0, weights)

    def total(self, cells: Keys) -> Floats:
        """Return the sums of the weights of some cells, along their last axis."""
        return np.asarray(self._weights[self._cells.places(cells)].sum(axis=-1))

    def ranked(
        self, lemma: str, tags: str, menus: Sequence[Menu], most: int = MOST_FORMS
    ) -> Scored:
        """Return the best forms that one part from each menu can make."""
        own = [
            menu.scores + self.total(matched(k, keys_of(k, tags, menu.facts), lemma, menu.parts))
            for k, menu in enumerate(menus)
        ]
        scores = sum(np.ix_(*own), np.zeros(()))
        for first, second in PAIRS:
            cells = paired((first, second), menus[first].facts[:, None], menus[second].facts)
            scores += np.expand_dims(self.total(cells), sum(KINDS) - first - second)
        best: Scored = {}
        tops: list[float] = []
        prefixes, changes, suffixes = (menu.parts for menu in menus)
        for row in map(int, np.argsort(-scores, axis=None, kind="stable")):
            score, (rest, suffix) = scores.item(row), divmod(row, len(suffixes))
            prefix, change = divmod(rest, len(changes))
            # Phonotactics only lowers a score, so no later form can be among the best.
            if len(tops) >= most and score < tops[-most]:
                break
            exponence = Exponence(prefixes[prefix], changes[change], suffixes[suffix])
            if (form := exponence.apply(lemma)) and form not in best:
                best[form] = score - self.phonotactics.cost(form), exponence
                insort(tops, best[form][0])
        return dict(sorted(best.items(), key=lambda item: -item[1][0])[:most])


class Chooser(FormScorer):
    """Menus, and rules with a context and without one. The latter are the weights of cells."""

    def __init__(self, menus: Menus, rules: Sequence[ContextRule], bare: dict[int, float]) -> None:
        self.menus, self.rules, self.bare = menus, rules, bare
        keys = np.array([rule.key for rule in rules], np.uint64)
        contexts = np.array([key_of(rule.context) for rule in rules], np.uint64)
        cells = np.append(mixed(keys, contexts), np.array([*bare], np.uint64))
        weights, order = np.array([*(r.weight for r in rules), *bare.values()]), np.argsort(cells)
        super().__init__(cells[order], weights[order], LetterRuns.of(menus.tally.parsed))

    def bare_scores(self, kind: int, tags: str, menu: Menu) -> Floats:
        """Return what each of a menu's parts scores, but for contexts and the other parts."""
        cells = matched(kind, keys_of(kind, tags, menu.facts), "", menu.parts)
        return menu.scores + self.total(cells[:, [not shape.view for shape in SHAPES[kind]]])

    def scored(self, lemma: str, tags: str, most: int = MOST_FORMS) -> Scored:
        """Return the best forms that a lemma could have."""
        return self.ranked(lemma, tags, self.menus.of(lemma, tags), most)
