"""An Inflector: the grammar from a lemma and its tags to its form."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

from fstlearn.base.errors import FstlearnError
from fstlearn.grammar import Grammar
from fstlearn.grammar.model_file import Record
from fstlearn.lexicon.inflection import summary
from fstlearn.lexicon.inflection.analogy import trigrams
from fstlearn.lexicon.inflection.cascade import InflectionCascade
from fstlearn.lexicon.inflection.machines import TAGS_MARK
from fstlearn.lexicon.inflection.morphology import Morphology, checked_text
from fstlearn.lexicon.inflection.records import morphology_record, read_morphology
from fstlearn.lexicon.inflection.respelling import (
    WHOLE_LEMMA,
    apart,
    joined,
    repeated,
    with_mark,
    written,
)
from fstlearn.lexicon.inflection.trust import Judgement, accuracies, judged
from fstlearn.lexicon.inflection.wording import named_steps
from fstlearn.lexicon.report import Sections, as_html, as_text
from fstlearn.segments import WordLike

_LEMMAS_TRIED = 10


class Inflector(Grammar):
    """The inflection of a language, as `learn_lexicon` finds it from lemmas, tags and forms.

    As a Grammar it reads words such as "kedi+N;GEN;SG" or ("kedi", "N;GEN;SG"), and `n_best` gives
    their rival forms. An attested form is always given back, so there are no exceptions.
    """

    _record_type = "inflector"
    cascade: InflectionCascade

    def __init__(
        self, morphology: Morphology, notes: Iterable[str] = (), more: Iterable[str] = ()
    ) -> None:
        super().__init__(InflectionCascade(morphology, tuple(more)))
        self._morphology, self.notes = morphology, tuple(notes)

    @property
    def lemmas(self) -> tuple[str, ...]:
        """The lemmas of the data."""
        return self._morphology.lemmas

    @property
    def tags(self) -> tuple[str, ...]:
        """The sets of tags of the data."""
        return self._morphology.tags

    @property
    def held_out(self) -> dict[str, tuple[int, int]]:
        """How many held-out words were right, of how many: by "shape", and by "other forms"."""
        return dict(accuracies(self._morphology.trials))

    @cached_property
    def lexicon_machine(self) -> Grammar:
        """One machine with the whole paradigm of each known lemma. `inverse()` is its inverse."""
        return Grammar(self.cascade.known)

    def inflect(self, lemma: str, tags: str) -> str:
        """Return a form: the attested one, or else the likeliest.

        Args:
            lemma: Any lemma. If the data has it, all its attested forms are used.
            tags: Features of the data, in any order and combination, with semicolons between.

        Raises:
            FstlearnError: The lemma is empty, or the data has no such feature.
        """
        return self._morphology.best(*self._morphology.cell(lemma, tags))

    def judge(self, lemma: str, tags: str) -> Judgement:
        """Return what `inflect` does, with its rivals and how like held-out words fared.

        Raises:
            FstlearnError: The lemma is empty, or the data has no such feature.
        """
        morphology, cell = self._morphology, self._morphology.cell(lemma, tags)
        return judged(morphology.basis(*cell), morphology.costs(*cell), morphology.trials)

    def paradigm(self, lemma: str) -> dict[str, str]:
        """Return a lemma's form for each attested set of tags; if known, of its part of speech."""
        lemma, morphology = checked_text(lemma, "lemma"), self._morphology
        cells = ((lemma, tags) for tags in morphology.cells_of(lemma, self.tags) or self.tags)
        return {tags: morphology.best(lemma, tags) for _, tags in morphology.prepared(cells)}

    def predictions(self) -> dict[tuple[str, str], Judgement]:
        """Return a form for each gap in the paradigms of the known lemmas, as `judge` does."""
        morphology = self._morphology
        cells = (
            (lemma, tags) for lemma in self.lemmas for tags in morphology.cells_of(lemma, self.tags)
        )
        gaps = morphology.prepared(cell for cell in cells if cell not in morphology.attested)
        return {cell: self.judge(*cell) for cell in gaps}

    def analyse(self, form: str, *, guess: bool = False) -> list[tuple[str, str]]:
        """Return lemmas and attested sets of tags that have a form, attested words first.

        Args:
            form: An inflected word.
            guess: Whether to give new lemmas as well as those of the data.

        Raises:
            FstlearnError: The form is empty.
        """
        form, morphology = checked_text(form, "form"), self._morphology
        spelt = apart(form)
        marked = (with_mark(part, spelt) for part in repeated(spelt) if morphology.doubles)
        undone = {
            (joined(lemma), tags)
            for text in {spelt, *marked}
            for tags, exponences in morphology.chooser.menus.attested.items()
            for exponence in exponences
            for lemma in exponence.undo(text)
            if lemma.strip() == lemma != "" and WHOLE_LEMMA not in lemma
        }
        alike = Counter[str]()
        for gram in sorted(trigrams(spelt)):
            owners = self._lemmas_with.get(gram, ())
            alike.update(dict.fromkeys(owners, 1000 // (len(owners) or 1) + 1))
        lemmas = {*dict(undone), *dict(alike.most_common(_LEMMAS_TRIED))}
        known = sorted(
            (lemma, tags) for lemma in lemmas for tags in morphology.cells_of(lemma, self.tags)
        )
        new = sorted(
            cell for cell in undone if guess and not morphology.cells_of(cell[0], [cell[1]])
        )
        made = (
            cell for cell in morphology.prepared([*known, *new]) if morphology.best(*cell) == form
        )
        return list(dict.fromkeys([*self._cells_with.get(form, ()), *made]))

    def derivation(self, word: WordLike) -> list[tuple[str, Any]]:
        """Return each operation that makes a word's form, and the form after it.

        A form that no exponence makes has one step, which says where it comes from.
        """
        lemma, tags = self.cascade.cell(word)
        form = self._morphology.best(lemma, tags)
        steps = [("by analogy with the lemma's other forms", form)]
        if (lemma, tags) in self._morphology.attested:
            steps = [("as attested", form)]
        for spelt, (_, exponence) in self._morphology.chooser.scored(apart(lemma), tags).items():
            if written(lemma, spelt) == form:
                named = named_steps(exponence, apart(lemma))
                steps = [(name, written(lemma, text)) for name, text in named] or [
                    ("no affix", form)
                ]
                break
        return [(name, self.cascade.written_like(tuple(text), word)) for name, text in steps]

    def underlying_forms(
        self, surface: WordLike, lexicon: Any = None, limit: int | None = None
    ) -> list[Any]:
        """Return what `analyse` guesses, as inputs; with a `lexicon`, only those of its lemmas."""
        cells = self.analyse("".join(surface), guess=True)
        if lexicon is not None:
            if not isinstance(lexicon, list | tuple | set | frozenset):
                raise FstlearnError("The lexicon of an inflector is a list of lemmas.")
            cells = [cell for cell in cells if cell[0] in lexicon]
        return [
            self.cascade.written_like(self.cascade.split(cell), surface) for cell in cells[:limit]
        ]

    def including(self, tags: Iterable[str] = (), letters: str = "") -> "Inflector":
        """Return the same inflection, whose machines also read unattested tags and letters.

        Raises:
            FstlearnError: The data has no such feature.
        """
        if isinstance(tags, str):
            raise FstlearnError(f"Give a list of sets of tags, such as [{tags!r}].")
        symbols = (TAGS_MARK + self._morphology.cell("a", some)[1] for some in tags)
        return Inflector(
            self._morphology, self.notes, self.cascade.extended([*symbols, *letters]).more
        )

    @cached_property
    def _cells_with(self) -> dict[str, list[tuple[str, str]]]:
        cells: dict[str, list[tuple[str, str]]] = {}
        for lemma, tags, form in self._morphology.words:
            cells.setdefault(form, []).append((lemma, tags))
        return cells

    @cached_property
    def _lemmas_with(self) -> dict[str, list[str]]:
        lemmas: dict[str, list[str]] = {}
        for lemma, forms in self._morphology.analogies.paradigms.items():
            for gram in trigrams(lemma).union(*map(trigrams, forms.values())):
                lemmas.setdefault(gram, []).append(joined(lemma))
        return lemmas

    @cached_property
    def sections(self) -> Sections:
        """The rows that it prints under each title."""
        return summary.sections(self._morphology, self.notes)

    def __str__(self) -> str:
        return as_text(self.sections)

    def __repr__(self) -> str:
        return f"<Inflector of {len(self.lemmas):,} lemmas and {len(self.tags):,} sets of tags>"

    def _repr_html_(self) -> str:
        return as_html(self.sections)

    def _repr_svg_(self) -> None:
        return None

    def _to_record(self) -> Record:
        """Return the parts as JSON values. The machines are made afresh when they are needed."""
        return morphology_record(self._morphology) | {
            "notes": self.notes,
            "more": self.cascade.more,
        }

    @classmethod
    def _from_record(cls, record: Record, **facts: Any) -> Self:
        """Return the inflector that `_to_record` describes."""
        return cls(read_morphology(record), map(str, record["notes"]), map(str, record["more"]))
