"""Weighing the rules that choose an exponence, on what each attested word could have been.

The lemmas are dealt into folds, and a word's menus are made from the other folds. So the rules
learn how far to trust menus that have never seen the lemma, or perhaps its tags.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.induction.budget import Budget
from fstlearn.lexicon.inflection.chooser import Chooser, ContextRule, FormScorer, Scored
from fstlearn.lexicon.inflection.frames import (
    INNER,
    KINDS,
    PAIRS,
    PREFIX,
    SHAPES,
    SUFFIX,
    Shape,
    context_of,
    facts_of,
    keys_of,
    matched,
    paired,
)
from fstlearn.lexicon.inflection.keys import KeyIndex, Keys
from fstlearn.lexicon.inflection.menus import Edge, Menu, Menus, PartTally, applicable, scopes_of
from fstlearn.lexicon.inflection.operations import Exponence
from fstlearn.lexicon.inflection.parsing import Triple
from fstlearn.lexicon.inflection.phonotactics import LetterRuns
from fstlearn.lexicon.inflection.priors import priors
from fstlearn.lexicon.inflection.speller import Request, learn_spellers
from fstlearn.lexicon.inflection.weights import Contests, fit_weights
from fstlearn.machines.pool import Pool
from fstlearn.segments.packed import offsets_of

_FOLDS = 4
_MOST_ROWS, _LIKELY_RIVALS, _MOST_HELD_OUT = 200_000, 20, 1500
_LEAST_WEIGHT = 0.01
# Rules are made for what so many alternatives match: the word's own, and its likeliest rivals.
_RULE_MAKERS = 4
# How much less than the best a part scores that the other folds do not offer.
_UNOFFERED = 3
_PAIR = Shape("pair", 0, "", 0)


class _Lesson(NamedTuple):
    """A word's menus, and its alternatives.

    Attributes:
        offered: The menus that the other folds give.
        menus: The same with the word's own parts.
        rows: The place of each alternative's parts in those. The first is the word's own.
    """

    word: Triple
    offered: list[Menu]
    menus: list[Menu]
    rows: Indices
    scores: Floats

    def cells(self) -> list[Keys]:
        """Return the cells that the parts of each menu match, and then each pair in the rows."""
        lemma, tags, _ = self.word
        facts = [menu.facts[rows] for menu, rows in zip(self.menus, self.rows.T, strict=True)]
        return [
            *(
                matched(k, keys_of(k, tags, menu.facts), lemma, menu.parts)
                for k, menu in enumerate(self.menus)
            ),
            *(paired((a, b), facts[a], facts[b]) for a, b in PAIRS),
        ]


def learn_chooser(
    parsed: Mapping[Triple, Exponence], budget: Budget
) -> tuple[Chooser, dict[Triple, Scored]]:
    """Return the rules, and what rules that were weighed without some words make of each."""
    lemmas = np.array(Pool[str]().add_all([word.lemma for word in parsed]))
    words, folds = list(parsed), lemmas % _FOLDS
    menus, offered = _menus(parsed, folds, budget)
    lessons, size = list[_Lesson](), 0
    judges = [LetterRuns.of(compress(words, folds != fold)) for fold in range(_FOLDS)]
    for word, own, fold in zip(words, offered, folds, strict=True):
        lessons.append(_lesson(word, parsed[word], own, judges[fold]))
        if (size := size + len(lessons[-1].rows)) > _MOST_ROWS or budget.is_spent:
            break
    cells, firsts, choices, shapes = _contests(lessons)
    scores = np.concatenate([lesson.scores for lesson in lessons])
    before, inertia = priors(choices, shapes, scores, lemmas[: len(lessons)], budget)

    def weighed(sets: Indices) -> Floats:
        return fit_weights(choices, sets, before, inertia, budget)[1 : len(cells) + 1]

    rules, bare = [], {}
    weights = weighed(np.arange(len(lessons)))
    for n in np.flatnonzero(np.abs(weights) >= _LEAST_WEIGHT).tolist():
        lesson, kind, shape = firsts[n].tolist()
        lesson, row = divmod(lesson, _RULE_MAKERS)
        if kind in KINDS and SHAPES[kind][shape].view:
            rules.append(_rule(lessons[lesson], row, kind, shape, float(weights[n])))
        else:
            bare[int(cells[n])] = float(weights[n])
    # Rules can pick out a lemma, so they are tried on lemmas that they have not met.
    held_out, taught = {}, folds[: len(lessons)]
    for fold in range(_FOLDS):
        scorer = FormScorer(cells, weighed(np.flatnonzero(taught != fold)), judges[fold])
        for n in np.flatnonzero(taught[:_MOST_HELD_OUT] == fold).tolist():
            word = lessons[n].word
            held_out[word] = scorer.ranked(word.lemma, word.tags, lessons[n].offered)
    return Chooser(menus, rules, bare), held_out


def _menus(
    parsed: Mapping[Triple, Exponence], folds: Indices, budget: Budget
) -> tuple[Menus, Iterator[list[Menu]]]:
    """Return the menus from all the words, and those for each word from the other folds."""
    scopes, edges = scopes_of(parsed), {}
    choices = [folds != fold for fold in range(_FOLDS)]
    tallies = [PartTally(dict(compress(parsed.items(), chosen)), scopes) for chosen in choices]
    affixes: dict[tuple[int, Triple], Menu] = {}
    for kind in (PREFIX, SUFFIX):
        edge = Edge(kind, parsed)
        requests = {word: Request(edge.of(word.lemma), word.tags) for word in parsed}
        examples = [(requests[word], edge.spelling(parts[kind])) for word, parts in parsed.items()]
        spellers = iter(learn_spellers(examples, [*choices, folds >= 0], budget))
        for tally, chosen, speller in zip(tallies, choices, spellers, strict=False):
            words = list(compress(parsed, ~chosen))
            own = list(dict.fromkeys(map(requests.__getitem__, words)))
            menus = dict(zip(own, tally.affixes(kind, edge, speller, own), strict=True))
            affixes.update(((kind, word), menus[requests[word]]) for word in words)
        edges[kind] = edge, next(spellers)
    changes = cache(lambda fold, t: tallies[fold].menu(INNER, t, tallies[fold].changes(t)))
    offered = (
        [affixes[PREFIX, w], applicable(changes(fold, w.tags), w.lemma), affixes[SUFFIX, w]]
        for w, fold in zip(parsed, folds.tolist(), strict=True)
    )
    return Menus(PartTally(parsed, scopes), edges), offered


def _lesson(word: Triple, exponence: Exponence, offered: list[Menu], judge: LetterRuns) -> _Lesson:
    """Its rivals are the likeliest, and those that differ from it in one part."""
    menus = []
    for kind, (menu, part) in enumerate(zip(offered, exponence, strict=True)):
        if part in menu.parts:
            menus.append(menu)
        else:
            # It has no grades, which would learn from this that what is unlikely is right.
            facts = facts_of(kind, [part])
            scores = np.append(menu.scores, menu.scores.max() - _UNOFFERED)
            menus.append(Menu([*menu.parts, part], np.vstack([menu.facts, facts]), scores))
    own = tuple(menu.parts.index(part) for menu, part in zip(menus, exponence, strict=True))
    scores = sum(np.ix_(*(menu.scores for menu in menus)), np.zeros(()))
    likely = np.unravel_index(
        np.argsort(-scores, axis=None, kind="stable")[:_LIKELY_RIVALS], scores.shape
    )
    near = ((*own[:k], n, *own[k + 1 :]) for k in KINDS for n in range(len(menus[k].parts)))
    prefixes, changes, suffixes = (menu.parts for menu in menus)
    rows = {own: scores[own] - judge.cost(word.form)}
    for a, b, c in dict.fromkeys([*map(tuple, np.transpose(likely).tolist()), *near]):
        form = Exponence(prefixes[a], changes[b], suffixes[c]).apply(word.lemma)
        # Another way to the right form is no mistake.
        if form and form != word.form:
            rows[a, b, c] = scores[a, b, c] - judge.cost(form)
    return _Lesson(word, offered, menus, np.array([*rows]), np.array([*rows.values()]))


def _contests(lessons: list[_Lesson]) -> tuple[Keys, Indices, Contests, list[Shape]]:
    """Return the cells; the lesson, kind and shape of each; the rules matched; their shapes.

    There is a rule only for what some word does, or was likely to.
    """
    matches = [lesson.cells() for lesson in lessons]

    def by_row(lesson: _Lesson, blocks: Sequence[Any], count: int | None) -> Any:
        parts = (blocks[kind][lesson.rows[:count, kind]] for kind in KINDS)
        return np.hstack([*parts, *(block[:count] for block in blocks[len(KINDS) :])])

    own = np.vstack(
        [
            by_row(*both, _RULE_MAKERS)[
                np.arange(_RULE_MAKERS) % min(_RULE_MAKERS, len(both[0].rows))
            ]
            for both in zip(lessons, matches, strict=True)
        ]
    )
    cells, first = np.unique(own, return_index=True)
    columns = np.array(
        [(k, n) for k, block in enumerate(matches[0]) for n in range(block.shape[1])]
    )
    firsts = np.c_[first // len(columns), columns[first % len(columns)]][cells > 0]
    cells, starts = cells[cells > 0], offsets_of([len(lesson.rows) for lesson in lessons])
    # A kind of part that never differs decides nothing, and nor does a feature that no tags have.
    differs = [any(one.rows[:, kind].any() for one in lessons) for kind in KINDS]
    differs += [differs[a] and differs[b] for a, b in PAIRS]
    is_used = own.any(axis=0) & np.array(differs)[columns[:, 0]]
    rules = np.empty((starts[-1], is_used.sum() + 1), np.int32)
    index = KeyIndex(cells)
    rules[:, -1] = len(cells) + 1 + np.arange(starts[-1])
    for lesson, blocks, start, end in zip(lessons, matches, starts, starts[1:], strict=False):
        places = [index.places(block) for block in blocks]
        rules[start:end, :-1] = by_row(lesson, places, None)[:, is_used]
    shapes = [SHAPES[k][n] if k in KINDS else _PAIR for k, n in columns[is_used].tolist()]
    return cells, firsts, Contests(rules, starts, starts[:-1]), shapes


def _rule(lesson: _Lesson, row: int, kind: int, shape: int, weight: float) -> ContextRule:
    menu, row = lesson.menus[kind], lesson.rows[row % len(lesson.rows), kind]
    key = keys_of(kind, lesson.word.tags, menu.facts[row : row + 1])[0, shape]
    context = context_of(kind, shape, lesson.word.lemma, menu.parts[row])
    return ContextRule(kind, shape, int(key), context, weight)
