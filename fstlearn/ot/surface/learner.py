"""Learn a ranking from surface forms alone, by the entropy of their inputs (Riggle 2006).

Many grammars can produce a sample: the identity grammar always can. Each is inverted to find the
inputs that it must assume, and the winner is the grammar whose inputs are least ordered, since it
leaves least to accidents of the lexicon. The counts are exact although the sets of inputs are
infinite. There is no guarantee of convergence. Each new form costs one composition and one small
linear system for each language still in the running.

A GEN that only builds feet leaves no inputs to guess, so all the languages that can produce the
sample score alike. Then the forms are ranked from their inputs, and no typology is listed.
"""

import math
from collections.abc import Iterable
from contextlib import suppress
from typing import cast

import numpy as np

from fstlearn.base import limits
from fstlearn.base.errors import FstlearnError
from fstlearn.base.tables import naming_lines
from fstlearn.hierarchy.information import entropy
from fstlearn.ot.candidates.candidate_set import NotFiniteStateError
from fstlearn.ot.surface.input_counts import Expectation, InputPrior
from fstlearn.ot.surface.inversion import Inverse
from fstlearn.ot.surface.scores import CRITERIA, LanguageScore, SurfaceResult
from fstlearn.ot.system.system import System
from fstlearn.ot.tableaux.factorial import Language
from fstlearn.ot.tableaux.solutions import Ranking
from fstlearn.ot.tableaux.strata import is_list, one_of
from fstlearn.segments import Word, WordLike
from fstlearn.segments.packed import Labels

_MAX_KNOWN_CELLS = 200_000


def learn_from_surface(
    system: System,
    forms: Iterable[WordLike],
    inputs: Iterable[WordLike] | None = None,
    *,
    order: int = 2,
    continuation: float = 2 / 3,
    criterion: str = "entropy",
) -> SurfaceResult:
    """Choose among the languages of `system.typology(inputs)`, given only surface forms.

    Args:
        system: the segments, GEN and constraints.
        forms: the surface forms, without syllable dots. If GEN builds feet, they have stress.
        inputs: those that define the typology. By default, the words of up to three segments.
        order: the n of the n-grams.
        continuation: the prior probability that an input goes on after any segment.
        criterion: "entropy" or "likelihood". The other one breaks ties.

    Returns:
        Every language's scores, best first, with the chosen ranking and its grammar.

    Raises:
        FstlearnError: no language can produce all the forms, or an option is wrong.
        BudgetError: the typology, or a table of n-grams, is too large.
    """
    one_of(criterion, CRITERIA, "criterion")
    if not is_list(forms):
        raise FstlearnError("Give the surface forms as a list of words.")
    learner = SurfaceLearner(system, inputs, order=order, continuation=continuation)
    with naming_lines(forms):
        for form in forms:
            learner.observe(form)
    return learner.result(criterion)


class SurfaceLearner:
    """Takes surface forms one at a time, and can give its `result` after any of them.

    Its arguments and errors are those of `learn_from_surface`.
    """

    def __init__(
        self,
        system: System,
        inputs: Iterable[WordLike] | None = None,
        *,
        order: int = 2,
        continuation: float = 2 / 3,
    ) -> None:
        if not isinstance(system, System):
            raise FstlearnError(f"{system!r:.60} is not a system. Read one with load_system.")
        if not isinstance(order, int) or not 1 <= order <= limits.NGRAM_ORDER:
            raise FstlearnError(
                f"The order is {order!r}. Give a whole number from 1 to {limits.NGRAM_ORDER}."
            )
        if not isinstance(continuation, float) or not 0 < continuation < 1:
            raise FstlearnError(f"The continuation is {continuation!r}. Keep it between 0 and 1.")
        self._system, self._order, self._num_forms = system, order, 0
        self._prior = InputPrior(len(system.segments), continuation)
        self._parser = _Parser(system) if system.gen.feet and system.gen.changes_nothing else None
        languages = () if self._parser else system.typology(inputs, limit=limits.SURFACE_LANGUAGES)
        self._hypotheses = [
            _InvertedLanguage(system, language, self._prior, order) for language in languages
        ]

    def observe(self, form: WordLike) -> None:
        """Add a form to every language's counts. An empty form is no observation.

        A form that no remaining language can produce is an error, and changes nothing.
        """
        segments = self._system.forms.split_bare(form)
        labels = self._system.moves.outputs.encode(segments)
        if not labels:
            return
        if self._parser:
            self._parser.observe(segments, form)
            self._num_forms += 1
            return
        remaining = [each for each in self._hypotheses if each.is_running]
        expectations = {}
        for hypothesis in remaining:
            with suppress(NotFiniteStateError):
                expectations[hypothesis] = hypothesis.expectation(labels)
        written = form if isinstance(form, str) else " ".join(form)
        if not any(expectations.values()):
            raise self._unproducible(written, len(remaining) - len(expectations))
        self._num_forms += 1
        for hypothesis in remaining:
            if hypothesis in expectations:
                hypothesis.add(expectations[hypothesis], written)
            else:
                hypothesis.is_unscored = True

    def _unproducible(self, form: str, newly_unscored: int) -> FstlearnError:
        count = newly_unscored + sum(each.is_unscored for each in self._hypotheses)
        unscored = f" (but for {count} that cannot be compiled)" if count else ""
        others = " as well as the forms before it" if self._num_forms else ""
        return FstlearnError(
            f"No language of the typology{unscored} can produce {form!r}{others}. Check the form, "
            "and that GEN can make it."
        ).about(form)

    def reset(self) -> None:
        """Forget the forms, but keep the compiled languages, so that a new sample costs little."""
        self._num_forms = 0
        self._parser = self._parser and _Parser(self._system)
        for hypothesis in self._hypotheses:
            hypothesis.reset()

    def result(self, criterion: str = "entropy") -> SurfaceResult:
        """Return every language's scores on the forms so far, best first."""
        criterion = one_of(criterion, CRITERIA, "criterion")
        if not self._num_forms:
            raise FstlearnError("There are no surface forms to learn from. Give at least one.")
        scores = [each.score() for each in self._hypotheses if each.is_running]
        if self._parser:
            scores = [self._parser.score(self._prior, self._order)]
        scores.sort(key=lambda score: score.merit(criterion, self._num_forms), reverse=True)
        return SurfaceResult(
            scores=tuple(scores),
            ruled_out=tuple(
                (each.language, each.ruled_out_by) for each in self._hypotheses if each.ruled_out_by
            ),
            unscored=tuple(each.language for each in self._hypotheses if each.is_unscored),
            criterion=criterion,
            order=self._order,
            num_forms=self._num_forms,
        )


class _Parser:
    """The forms of a GEN that changes nothing, and a ranking that is revised when one fails."""

    def __init__(self, system: System) -> None:
        self._system, self._pairs = system, list[tuple[Word, Word]]()
        self._ranking: Ranking | None = None
        self._bare = {step.written: step.result for step in system.moves.steps}

    def observe(self, form: Word, written: WordLike) -> None:
        word = tuple(filter(None, map(self._bare.get, form)))
        if not self._ranking or self._system.evaluate(word, self._ranking) != [form]:
            try:
                self._ranking = self._system.rank([*self._pairs, (word, form)])
            except FstlearnError as error:
                raise error.about(written) from None
        self._pairs.append((word, form))

    def score(self, prior: InputPrior, order: int) -> LanguageScore:
        tableaux = self._system.tableaux(dict.fromkeys(word for word, _ in self._pairs))
        language = Language.of(tableaux, cast(Ranking, self._ranking))
        hypothesis = _InvertedLanguage(self._system, language, prior, order)
        for _, form in self._pairs:
            labels = self._system.moves.outputs.encode(form)
            hypothesis.add(hypothesis.expectation(labels), " ".join(form))
        return hypothesis.score()


class _InvertedLanguage:
    """A language, inverted, and the running counts over the inputs that it assumes."""

    def __init__(self, system: System, language: Language, prior: InputPrior, order: int) -> None:
        self.language, self._prior, self._order = language, prior, order
        self._inverse = Inverse(system, language.ranking)
        audible = prior.expectation(self._inverse.audible(), order)
        self._audible = audible.probability if audible else 0.0
        self._known: dict[Labels, Expectation | None] = {}
        self.reset()

    def reset(self) -> None:
        self._counts = np.zeros((1, 1))
        self._log_likelihood = 0.0
        self.ruled_out_by: str | None = None
        self.is_unscored = False

    @property
    def is_running(self) -> bool:
        return self.ruled_out_by is None and not self.is_unscored

    def expectation(self, form: Labels) -> Expectation | None:
        if form not in self._known:
            expectation = self._prior.expectation(self._inverse.inputs(form), self._order)
            if len(self._known) * (self._prior.num_segments + 1) ** self._order > _MAX_KNOWN_CELLS:
                self._known.clear()
            self._known[form] = expectation
        return self._known[form]

    def add(self, expectation: Expectation | None, form: str) -> None:
        if expectation is None:
            self.ruled_out_by = form
        else:
            self._counts = self._counts + expectation.counts
            self._log_likelihood += math.log(expectation.probability / self._audible)

    def score(self) -> LanguageScore:
        counts = self._counts
        given_history = entropy(counts.ravel()) - entropy(counts.sum(axis=1))
        return LanguageScore(
            self.language,
            self._inverse.grammar,
            entropy=float(given_history),
            unigram_entropy=float(entropy(counts.sum(axis=0))),
            log_likelihood=self._log_likelihood,
        )
