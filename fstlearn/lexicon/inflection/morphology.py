"""What is learned from inflected lemmas, and the form that it gives for a lemma and some tags."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from random import Random

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError, suggest
from fstlearn.induction.budget import Budget
from fstlearn.lexicon.inflection.analogy import Analogies
from fstlearn.lexicon.inflection.chooser import Chooser, Scored
from fstlearn.lexicon.inflection.lessons import learn_chooser
from fstlearn.lexicon.inflection.parsing import Triple, parse
from fstlearn.lexicon.inflection.respelling import WHOLE_LEMMA, apart, respelt, written
from fstlearn.lexicon.inflection.tags import features_of, part_of_speech
from fstlearn.lexicon.inflection.trust import ATTESTED, BY_FORMS, BY_SHAPE, Trial, ranked, trial
from fstlearn.segments import normalize

# Exponences are found in at most so many words. The others are still principal parts.
_PARSED_WORDS = 6000
_LEAST_WORDS_PER_TAGS = 8
_CELLS_AT_ONCE = 1000
# What a later variant costs, and how much more than the best form of a known lemma a rival may.
_VARIANT_COST, _RIVALRY = 0.25, 4.0
# Control characters, and the characters that stand for slots, edges and copies.
_RESERVED = re.compile(f"[\\x00-\\x08\\n\ufdd0-\ufdef{WHOLE_LEMMA}]")


class Morphology:
    """Attested forms, what chooses the others, and how that fared on held-out words.

    It takes and gives words as users spell them. The chooser and analogies have them `respelt`.
    """

    def __init__(
        self,
        words: Sequence[Triple],
        chooser: Chooser,
        analogies: Analogies,
        trials: Counter[Trial],
    ) -> None:
        self.words, self.chooser, self.analogies, self.trials = words, chooser, analogies, trials
        self.attested: dict[tuple[str, str], tuple[str, ...]] = {}
        self._kinds: dict[str, set[str]] = {}
        for lemma, tags, form in words:
            self.attested[lemma, tags] = (*self.attested.get((lemma, tags), ()), form)
            self._kinds.setdefault(lemma, set()).add(part_of_speech(tags))
        self.lemmas = tuple(sorted(self._kinds))
        self.tags = tuple(sorted(chooser.menus.attested))
        self.doubles = any(WHOLE_LEMMA in word.form for word in chooser.menus.tally.parsed)
        self.letters = set("".join(self.lemmas)).union("".join(word.form for word in words))
        self.letters.update(WHOLE_LEMMA * self.doubles)
        self._spellings = {frozenset(features_of(tags)): tags for tags in self.tags}
        self._features = sorted(set().union(*self._spellings))

    def knows(self, tags: str) -> bool:
        """Say whether all the features of some tags are attested."""
        features = features_of(normalize(tags))
        return bool(features) and set(features).issubset(self._features)

    def cell(self, lemma: str, tags: str) -> tuple[str, str]:
        """Return a user's lemma and tags as the data would spell them.

        Raises:
            FstlearnError: The lemma is empty or too long, or a feature is not attested.
        """
        lemma, tags = checked_text(lemma, "lemma"), checked_text(tags, "set of tags", math.inf)
        if tags in self.chooser.menus.attested:
            return lemma, tags
        features = features_of(tags)
        if not self.knows(tags):
            unknown = next((f for f in features if f not in self._features), tags)
            raise FstlearnError(
                f"No word of the data has the feature {unknown!r}, so nothing says how to inflect"
                f" for it.{suggest(unknown, self._features)}"
            )
        return lemma, self._spellings.get(frozenset(features), ";".join(features))

    def cells_of(self, lemma: str, all_tags: Iterable[str]) -> list[str]:
        """Return those of some tags that are of a known lemma's parts of speech."""
        return [tags for tags in all_tags if part_of_speech(tags) in self._kinds.get(lemma, ())]

    def prepared(self, cells: Iterable[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """Yield some cells, each after its menus were made together with those of many others."""
        cells = iter(cells)
        while batch := list(islice(cells, _CELLS_AT_ONCE)):
            gaps = [(apart(lemma), t) for lemma, t in batch if (lemma, t) not in self.attested]
            self.chooser.menus.prepare(gaps)
            yield from batch

    def basis(self, lemma: str, tags: str) -> str:
        """Say what a cell's form is chosen by."""
        if (lemma, tags) in self.attested:
            return ATTESTED
        is_related = self.cells_of(lemma, [tags]) and self.analogies.bear_on(apart(lemma), tags)
        return BY_FORMS if is_related else BY_SHAPE

    def costs(self, lemma: str, tags: str) -> dict[str, float]:
        """Return the forms that a cell may have. The one that it is given costs least."""
        if forms := self.attested.get((lemma, tags)):
            return {form: _VARIANT_COST * (rank > 0) for rank, form in enumerate(forms)}
        scored = self.chooser.scored(apart(lemma), tags)
        costs = _by_shape(scored)
        if self.basis(lemma, tags) == BY_FORMS:
            costs = _negated(self.analogies.scores(apart(lemma), tags, scored))
        if self.cells_of(lemma, [tags]):
            least = min(costs.values())
            costs = {form: cost - least for form, cost in costs.items() if cost - least < _RIVALRY}
        # Of two that are written alike, the cheaper comes last.
        return {written(lemma, form): costs[form] for form in reversed(ranked(costs))}

    def best(self, lemma: str, tags: str) -> str:
        """Return the cheapest form."""
        return ranked(self.costs(lemma, tags))[0]


def _by_shape(scored: Scored) -> dict[str, float]:
    return {form: -score for form, (score, _) in scored.items()}


def _negated(scores: Mapping[str, float]) -> dict[str, float]:
    return {form: -score for form, score in scores.items()}


def checked_text(text: object, role: str, longest: float = limits.PARADIGM_WORD_SEGMENTS) -> str:
    """Return a lemma, a form or tags in normal form, or raise an FstlearnError."""
    if not isinstance(text, str) or not text.strip() or _RESERVED.search(text):
        raise FstlearnError(f"{text!r:.60} is not a {role}. Give some text on one line.")
    if len(text) > longest:
        raise BudgetError(f"{text:.40} is over the limit of {longest} letters for a {role}.")
    return normalize(text).strip()


def learn_morphology(words: Sequence[Triple], budget: Budget) -> Morphology:
    """Learn from distinct words. Of a cell's variants, the first is the one to give."""
    inflected = respelt(words)
    sample = _sample(inflected)
    budget.report("taking words apart")
    parsed = dict(zip(sample, parse(sample), strict=True))
    chooser, scored = learn_chooser(parsed, budget)
    held_out = {word: scored[word] for word in sample if word in scored}
    analogies = Analogies(inflected, chooser.menus)
    by_forms = analogies.learn(held_out, budget)
    variants = defaultdict[tuple[str, str], list[str]](list)
    for lemma, tags, form in sample:
        variants[lemma, tags].append(form)
    outcomes = {(BY_SHAPE, word[:2]): _by_shape(some) for word, some in held_out.items()}
    outcomes |= {(BY_FORMS, word[:2]): _negated(some) for word, some in by_forms.items()}
    trials = (trial(basis, costs, variants[cell]) for (basis, cell), costs in outcomes.items())
    return Morphology(words, chooser, analogies, Counter(trials))


def _sample(words: Sequence[Triple]) -> list[Triple]:
    """Return the words in an order that the file's does not affect; if many, some of each tags."""
    shuffled = sorted(words)
    Random(0).shuffle(shuffled)
    counts, first, rest = Counter[str](), list[Triple](), list[Triple]()
    for word in shuffled:
        counts[word.tags] += 1
        (first if counts[word.tags] <= _LEAST_WORDS_PER_TAGS else rest).append(word)
    chosen = first + rest[: max(_PARSED_WORDS - len(first), 0)]
    Random(0).shuffle(chosen)
    return chosen
