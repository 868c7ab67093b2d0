"""Choosing a form for a lemma that has other forms attested.

Each attested form is a principal part. It suggests forms by proportion with other lemmas that have
both cells, which carries over a stem's alternants and suppletion. Its exponence suggests the
exponences that go with it in other lemmas, which is all that an inflection class is (Ackerman,
Blevins & Malouf 2009). How far to believe each kind of evidence is learned, from what each attested
form would have been given had it been missing.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.induction.budget import Budget
from fstlearn.lexicon.inflection.chooser import Scored
from fstlearn.lexicon.inflection.menus import Menus
from fstlearn.lexicon.inflection.operations import Exponence, shared_start
from fstlearn.lexicon.inflection.parsing import Triple, longest_shared
from fstlearn.lexicon.inflection.tags import features_of
from fstlearn.lexicon.inflection.weights import Contests, fit_weights
from fstlearn.segments.packed import offsets_of

_MOST_SOURCES, _MOST_MODELS, _MOST_FORMS = 24, 150, 12
_WORST_SCORE = -8.0
# A share is drawn towards that of the wider set of models by so many words. A model whose edit does
# not apply to the form counts for this much against those that do.
_SMOOTHING, _MISFIT = 1.5, 0.3
# The measures of a form are: its score by shape; its share of the proportions from the nearest
# cells, the surest one, all alike, and all by their sureness; how far the other forms imply each of
# its parts; its unfamiliar runs of letters; the runs that it gains as other forms do, and loses
# though they do not; how much further it starts like one of them than like the lemma; and whether
# they have each part. Each measure is graded, and has a weight for reaching each of its grades.
_SHARES = 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9
_LOG_ODDS = -3.0, -2.0, -1.2, -0.6, -0.2, 0.2, 0.6, 1.2, 2.0, 3.0
_SCORES = -7.99, -6.0, -4.0, -2.0, -1.0, -0.01
_GRADES = [
    _SCORES,
    *[_SHARES] * 4,
    *[_LOG_ODDS] * 3,
    *[(0.5, 1.5, 2.5, 3.5)] * 4,
    *[(-0.5, 0.5)] * 3,
]
_MEASURE = np.array([number for number, grades in enumerate(_GRADES) for _ in grades])
_THRESHOLDS = np.array([grade for grades in _GRADES for grade in grades])
_NUM_WEIGHTS = len(_THRESHOLDS)
# The weight of the score by shape, which is fixed.
_TRUST = 0.5
_INERTIA = 30.0
# What a grade of evidence weighs before any data, and what more if it is from the nearest cells.
_PRIOR, _NEAR = 0.125, 0.5

# What is taken off a form's start and put there, and the same at its end.
_Edit = tuple[str, str, str, str]


class _Relation(NamedTuple):
    """What the lemmas that have two cells say of the way from the first to the second.

    Attributes:
        own: Each lemma's edit.
        edits: The edits of the forms with each start or ending.
        parts: For each kind of part, the second cell's parts beside each of the first's.
    """

    own: dict[str, _Edit]
    edits: dict[str, Counter[_Edit]]
    parts: list[dict[Any, Counter[Any]]]


class Analogies:
    """The attested forms, and the weights of what they say about the others."""

    def __init__(
        self, words: Iterable[Triple], menus: Menus, weights: Sequence[float] = ()
    ) -> None:
        self.weights = np.array(
            weights
            if len(weights)
            else _PRIOR * np.isin(_MEASURE, range(1, 8)) + _NEAR * (_MEASURE == 1)
        )
        self._menus = menus
        self.paradigms: dict[str, dict[str, str]] = {}
        self._cells: dict[str, dict[str, str]] = {}
        for lemma, tags, form in words:
            self.paradigms.setdefault(lemma, {}).setdefault(tags, form)
            self._cells.setdefault(tags, {}).setdefault(lemma, form)
        self._relation, self._trigrams = cache(self._related), cache(self._trigrams_of)
        self._distance = cache(lambda a, b: len(set(features_of(a)) ^ set(features_of(b))))
        self.exponence = lru_cache(maxsize=1 << 17)(self._exponence)

    def bear_on(self, lemma: str, tags: str) -> bool:
        """Say whether a known lemma has a form for other tags."""
        return any(source != tags for source in self.paradigms[lemma])

    def scores(self, lemma: str, tags: str, scored: Scored) -> dict[str, float]:
        """Return the scores of a missing form's rivals, given those by the lemma's shape."""
        return self._weighed(*self._measured(lemma, tags, scored))

    def learn(
        self, held_out: Mapping[Triple, Scored], budget: Budget
    ) -> dict[Triple, dict[str, float]]:
        """Set the weights that best tell some attested forms from the rest of their paradigms.

        Return the scores of each one's rivals.
        """
        measured = {}
        for word, scored in held_out.items():
            if not budget.is_spent and self.bear_on(word.lemma, word.tags):
                measured[word] = self._measured(word.lemma, word.tags, scored)
        lessons = [
            (table, forms.index(word.form))
            for word, (forms, table) in measured.items()
            if word.form in forms and len(forms) > 1
        ]
        if lessons:
            tables, right = zip(*lessons, strict=True)
            self._fit(tables, right, budget)
        return {word: self._weighed(*both) for word, both in measured.items()}

    def _fit(self, tables: Sequence[Floats], right: Sequence[int], budget: Budget) -> None:
        measures, starts = np.concatenate(tables), offsets_of(list(map(len, tables)))
        # The score by shape is a rule of each form's own, whose weight is fixed.
        size = len(measures) + 1
        reached = (measures[:, _MEASURE] > _THRESHOLDS) * (size + np.arange(_NUM_WEIGHTS))
        choices = Contests(np.c_[np.arange(1, size), reached], starts, starts[:-1] + right)
        first = np.r_[0, _TRUST * measures[:, 0], self.weights]
        inertia = np.repeat([np.inf, _INERTIA], [size, _NUM_WEIGHTS])
        self.weights = fit_weights(choices, np.arange(len(right)), first, inertia, budget)[size:]

    def _weighed(self, forms: list[str], measures: Floats) -> dict[str, float]:
        totals = _TRUST * measures[:, 0] + (measures[:, _MEASURE] > _THRESHOLDS) @ self.weights
        return dict(zip(forms, totals.tolist(), strict=True))

    def _measured(self, lemma: str, tags: str, scored: Scored) -> tuple[list[str], Floats]:
        known = self.paradigms[lemma]
        sources = sorted((t for t in known if t != tags), key=lambda t: self._distance(t, tags))
        del sources[_MOST_SOURCES:]
        votes = [self._proportions(lemma, source, tags) for source in sources]
        best: dict[str, float] = defaultdict(float)
        plain: dict[str, float] = defaultdict(float)
        sharp: dict[str, float] = defaultdict(float)
        near: dict[str, float] = defaultdict(float)
        closeness = [0.25 ** self._distance(source, tags) for source in sources]
        for some, weight in zip(votes, closeness, strict=True):
            for form, share in some.items():
                near[form] += share * weight / sum(closeness)
                best[form] = max(best[form], share)
                plain[form] += share
                sharp[form] += (share / (1.05 - share)) ** 2
        top = max((score for score, _ in scored.values()), default=0.0)
        suggested = sorted(sharp, key=sharp.__getitem__, reverse=True)[:_MOST_FORMS]
        forms = list(dict.fromkeys([*islice(scored, _MOST_FORMS), *suggested]))
        implied = self._implications(lemma, sources, tags)
        had = [e for source in sources if (e := self.exponence(lemma, source))]
        others, own = [known[source] for source in sources], trigrams(lemma)
        theirs = set().union(*map(trigrams, others))
        usual, mine = self._trigrams(tags), trigrams(known.get(tags, ""))
        plain_total, sharp_total = sum(plain.values()) + 0.5, sum(sharp.values()) + 0.5
        rows = []
        for form in forms:
            score, exponence = scored.get(form, (-math.inf, None))
            classes = (
                [0.0] * 3
                if exponence is None
                else [odds(part) for odds, part in zip(implied, exponence, strict=True)]
            )
            runs, start = trigrams(form), max(shared_start(form, other) for other in others)
            letters = (
                sum(usual[gram] <= (gram in mine) for gram in runs - theirs - own),
                len((runs - own) & theirs),
                len((own & theirs) - runs),
                start - shared_start(form, lemma),
            )
            shares = near[form], best[form], plain[form] / plain_total, sharp[form] / sharp_total
            changes = [_recurs(exponence, had, kind) for kind in range(3)]
            rows.append([max(score - top, _WORST_SCORE), *shares, *classes, *letters, *changes])
        return forms, np.array(rows).reshape(len(forms), len(_GRADES))

    def _proportions(self, lemma: str, source: str, tags: str) -> dict[str, float]:
        """Return the forms that one attested form suggests, each with its share of the models."""
        relation, form = self._relation(source, tags), self.paradigms[lemma][source]
        own = relation.own.get(lemma)
        made = {
            edit: found
            for edit, count in relation.edits.get("", {}).items()
            if count > (edit == own) and (found := _edited(form, edit)) is not None
        }
        shares: dict[str, float] = defaultdict(float)
        # Models that start or end more like the form count for more.
        for chain in _likenesses(form):
            chances = dict.fromkeys(made, 0.0)
            for likeness in chain:
                counts = relation.edits.get(likeness) or Counter()
                here = {edit: counts.get(edit, 0) - (edit == own) for edit in made}
                fitting = sum(here.values())
                others = sum(counts.values()) - (own is not None) - fitting
                total = fitting + _MISFIT * others + _SMOOTHING
                chances = {
                    e: (here[e] + _SMOOTHING * chance) / total for e, chance in chances.items()
                }
            for edit, chance in chances.items():
                shares[made[edit]] += chance / 2
        return shares

    def _implications(self, lemma: str, sources: Sequence[str], tags: str) -> list[Any]:
        """Return for each kind of part a function: how much likelier the sources make a part."""
        target = self.exponence(lemma, tags) if tags in self.paradigms[lemma] else None
        evidence: list[list[tuple[Counter[Any], Counter[Any], Any]]] = [
            [] for _ in Exponence._fields
        ]
        for source in sources:
            relation, given = self._relation(source, tags), self.exponence(lemma, source)
            for kind, table in enumerate(relation.parts if given else ()):
                own = target[kind] if target and lemma in relation.own else None
                for key in (given, given[kind]) if given else ():
                    if key in table:
                        evidence[kind].append((table[key], table[None], own))

        def odds_of(kind: int) -> Any:
            sized = [
                (a, a.total() - (own is not None), b, b.total(), own)
                for a, b, own in evidence[kind]
            ]

            @cache
            def odds(part: Any) -> float:
                total = 0.0
                for beside, size, overall, whole, own in sized:
                    prior = (overall.get(part, 0) - (part == own) + 0.3) / (whole + 1)
                    total += math.log(
                        (beside.get(part, 0) - (part == own) + 2 * prior) / (size + 2) / prior
                    )
                return total / math.sqrt(2 * len(sized) + 1e-9)

            return odds

        return [odds_of(kind) for kind in range(len(evidence))]

    def _related(self, source: str, tags: str) -> _Relation:
        relation = _Relation(
            {}, defaultdict(Counter), [defaultdict(Counter) for _ in Exponence._fields]
        )
        first, second = self._cells[source], self._cells.get(tags, {})
        for lemma in islice(filter(first.__contains__, second), _MOST_MODELS):
            edit = relation.own[lemma] = _edit(first[lemma], second[lemma])
            starts, endings = _likenesses(first[lemma])
            for likeness in (*starts, *endings[1:]):
                relation.edits[likeness][edit] += 1
            given, made = self.exponence(lemma, source), self.exponence(lemma, tags)
            if given and made:
                for table, part, other in zip(relation.parts, given, made, strict=True):
                    for key in (None, part, given):
                        table[key][other] += 1
        return relation

    def _exponence(self, lemma: str, tags: str) -> Exponence | None:
        """Return the commonest exponence of its tags that makes an attested form."""
        form = self.paradigms[lemma][tags]
        fitting = (e for e in self._menus.attested.get(tags, ()) if lemma.endswith(e.suffix[0]))
        return next((e for e in fitting if e.apply(lemma) == form), None)

    def _trigrams_of(self, tags: str) -> Counter[str]:
        return Counter(
            gram for form in self._cells.get(tags, {}).values() for gram in trigrams(form)
        )


def _recurs(exponence: Exponence | None, others: Sequence[Exponence], kind: int) -> int:
    """Return 1 for a part that other forms have, -1 for one that none has, else 0."""
    if exponence is None or exponence[kind] == Exponence()[kind]:
        return 0
    return 1 if any(other[kind] == exponence[kind] for other in others) else -1


@lru_cache(maxsize=1 << 14)
def trigrams(form: str) -> frozenset[str]:
    """Return the runs of three letters in a form, whose edges count as letters."""
    text = f"\0{form}\0"
    return frozenset(text[at : at + 3] for at in range(len(form)))


def _likenesses(form: str) -> tuple[list[str], list[str]]:
    """Return a form's starts and its endings, each from the empty one, and marked apart."""
    return ["", *(f"{form[:n]}\0{n}" for n in (1, 2, 3))], [
        "",
        *(f"\0{form[-n:]}\0{n}" for n in (1, 2, 3, 4, 5)),
    ]


def _edit(first: str, second: str) -> _Edit:
    a, b, size = longest_shared(first, second)
    return first[:a], second[:b], first[a + size :], second[b + size :]


def _edited(form: str, edit: _Edit) -> str | None:
    start, new_start, end, new_end = edit
    if form.startswith(start) and form.endswith(end) and len(start) + len(end) <= len(form):
        return new_start + form[len(start) : len(form) - len(end)] + new_end
    return None
