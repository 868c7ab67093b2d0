"""What learning from surface forms returns: every language's scores, so that near ties show."""

from dataclasses import dataclass
from math import sqrt

from fstlearn.base.reports import format_html, format_text
from fstlearn.grammar import Grammar
from fstlearn.ot.candidates.candidate_set import NotFiniteStateError
from fstlearn.ot.tableaux.factorial import Language

CRITERIA = ("entropy", "likelihood")

# Scores that agree to this many places differ only by rounding.
_PLACES = 9
# A language that counts often has the surface forms of one that does not, so that noise alone would
# choose between them. One with no transducer must lead by this over √(number of forms).
_NOISE_BITS = 0.25


@dataclass(frozen=True)
class LanguageScore:
    """A language that can produce the sample. Entropies are in bits per input segment.

    `log_likelihood` sums, over the forms, the natural log of the prior probability that an input
    can yield the form, given that it can yield some form that is not empty. `grammar` is None
    if the language has no exact transducer.
    """

    language: Language
    grammar: Grammar | None
    entropy: float
    unigram_entropy: float
    log_likelihood: float

    def merit(self, criterion: str, num_forms: int) -> tuple[float, ...]:
        """Return the score by a criterion, and then by the other."""
        handicap = _NOISE_BITS / sqrt(num_forms) if self.grammar is None else 0
        both = round(self.entropy - handicap, _PLACES), round(self.log_likelihood, _PLACES)
        return both if criterion == "entropy" else both[::-1]


@dataclass(frozen=True, repr=False)
class SurfaceResult:
    """The scores, best first; the languages that a form ruled out; and those not scored."""

    scores: tuple[LanguageScore, ...]
    ruled_out: tuple[tuple[Language, str], ...]
    unscored: tuple[Language, ...]
    criterion: str
    order: int
    num_forms: int

    @property
    def grammar(self) -> Grammar:
        """The chosen grammar."""
        if (grammar := self.scores[0].grammar) is None:
            raise NotFiniteStateError(
                f"The chosen ranking, {' >> '.join(self.ranking)}, has no exact transducer. "
                "Evaluate it word by word (system.evaluate, or fstlearn ot eval), or compile the "
                "next best."
            )
        return grammar

    @property
    def language(self) -> Language:
        """The chosen language of the typology, with its ranking conditions."""
        return self.scores[0].language

    @property
    def ranking(self) -> list[str]:
        """The total order under which the chosen language was scored."""
        return self.language.ranking

    def table(self) -> list[list[str]]:
        """Return a header, and a row for each language. ☞ marks all that share the best score."""
        rows = [["", "ranking", f"{self.order}-gram entropy", "unigram", "log-likelihood", ""]]
        best = self.scores[0].merit(self.criterion, self.num_forms)
        for score in self.scores:
            hand = "☞" * (score.merit(self.criterion, self.num_forms) == best)
            numbers = f"{score.entropy:.4f} {score.unigram_entropy:.4f} {score.log_likelihood:.2f}"
            note = "no exact transducer" if score.grammar is None else ""
            rows.append([hand, " >> ".join(score.language.ranking), *numbers.split(), note])
        notes = [(language, f"cannot produce {form}") for language, form in self.ruled_out]
        notes += [(language, "not scored: no exact transducer") for language in self.unscored]
        return rows + [["", " >> ".join(each.ranking), "", "", "", note] for each, note in notes]

    def __repr__(self) -> str:
        return format_text(self.table())

    def _repr_html_(self) -> str:
        return format_html(self.table())
