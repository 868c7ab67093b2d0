"""An Analysis: a lexicon and a phonology, which together take morphemes to surface forms."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from fstlearn.base.errors import FstlearnError
from fstlearn.base.tables import naming_lines
from fstlearn.grammar import Grammar, Mismatch, grammar_from_rules, model_file
from fstlearn.grammar.cascade import chained
from fstlearn.grammar.grammar import read_mismatches
from fstlearn.grammar.model_file import Record
from fstlearn.induction.findings import Derivations, Ordering
from fstlearn.lexicon import report
from fstlearn.lexicon.inference import likely_forms
from fstlearn.lexicon.irregular import IrregularStems
from fstlearn.lexicon.listed import with_listed
from fstlearn.lexicon.morphophonology import COPY, Morphophonology, Words
from fstlearn.lexicon.paradigms import Entry, Morphemes, Paradigms
from fstlearn.lexicon.predictions import predict
from fstlearn.lexicon.report import Rival
from fstlearn.lexicon.sides import with_sides
from fstlearn.lexicon.trust import HeldOutCells, PredictedForm, support
from fstlearn.machines.subsequential import Subsequential
from fstlearn.rules import RuleSystem
from fstlearn.rules.rule import PlacedRule
from fstlearn.segments import Alphabet, FeatureTable, Word, WordLike, features_for
from fstlearn.segments.suprasegmentals import MarkedSegments
from fstlearn.segments.syllables import is_sign
from fstlearn.segments.words import STRESS_MARKS


class Analysis(Grammar, Morphophonology):
    """One underlying form for each morpheme, and the phonology that words then pass through.

    Called on a word of the data it gives the attested form, and on any other what the phonology
    derives. The words that the rules do not derive are its `exceptions`, which its machines list,
    with the gaps in which an irregular stem would be irregular too.

    Attributes:
        support: For each rule but the erasing of boundaries, the words behind it.
        held_out: How well cells were predicted without their own forms, if that was tried.
    """

    _record_type = "analysis"

    def __init__(
        self,
        lexicon: Mapping[str, Word],
        phonology: Grammar,
        paradigms: Paradigms,
        *,
        fixed: Iterable[str] = (),
        orderings: Iterable[Ordering] = (),
        rivals: Iterable[Rival] = (),
        held_out: HeldOutCells | None = None,
        notes: Iterable[str] = (),
        lists_exceptions: bool = True,
    ) -> None:
        Morphophonology.__init__(self, lexicon, phonology, paradigms, fixed)
        self.orderings = tuple(orderings)
        self.rivals = tuple(rivals)
        self.held_out = held_out
        self.notes = tuple(notes)
        self._lists_exceptions = lists_exceptions
        derived = self.regular(names for names, _ in paradigms.words)
        outcomes = [Mismatch(*word, x) for word, x in zip(paradigms.words, derived, strict=True)]
        exceptions = [x for x in outcomes if x.expected != x.actual]
        regular = dict.fromkeys(x.input for x in outcomes if x.expected == x.actual)
        self.support = tuple(support(self, list(regular)))
        irregular = IrregularStems(outcomes, self.stems)
        listed = {names: form for names, form, _ in irregular.exceptions.values()}
        listed |= irregular.filled(self.regular)
        cascade = chained(self.lexicon_machine.cascade, phonology.cascade)
        super().__init__(
            with_listed(cascade, listed, self.stems) if lists_exceptions else cascade,
            description=report.as_text(self._sections(exceptions)),
            features=phonology.features,
            exceptions=exceptions,
        )

    @property
    def rules(self) -> Sequence[PlacedRule]:
        """The ordered rules of the phonology."""
        return self.phonology.rules

    @cached_property
    def lexicon_machine(self) -> Grammar:
        """The minimal machine from morphemes to underlying forms."""
        segments = self.phonology.input_alphabet
        boundary = segments.encode(self._boundary)
        transitions = []
        for label, form in enumerate(map(segments.encode, self.lexicon.values()), 1):
            transitions.append((0, label, form, int(bool(form))))
            transitions.append((1, label, boundary + form if form else (), 1))
        machine = Subsequential.from_transitions(transitions, {0: (), 1: ()})
        cascade = Grammar(machine, self._morphemes, segments).cascade
        copying = {name for name, form in self.lexicon.items() if COPY in form}
        doubled = self.cells(frame for frame in self.frames if not copying.isdisjoint(frame))
        return Grammar(
            with_listed(cascade, {x: self.underlying(x) for x in sorted(doubled)}, self.stems)
        )

    def derivation(self, *words: WordLike) -> Derivations:  # type: ignore[override]
        """Return the derivations of some words side by side; of all the data, if none is given."""
        chosen = [self._morphemes.split(word) for word in words]
        return report.derivations(self, chosen or [names for names, _ in self.paradigms.words])

    def predictions(self) -> dict[Morphemes, Word]:
        """Return a form for each gap in the data: every stem with every set of affixes."""
        gaps = sorted(self.cells(self.frames) - {names for names, _ in self.paradigms.words})
        forms = zip(gaps, self.apply_all(gaps), strict=True)
        return {names: form for names, form in forms if form is not None}

    def predict(self, *words: WordLike) -> list[PredictedForm]:
        """Return the forms of some words, or else of every gap, with the reasons to doubt each.

        Raises:
            FstlearnError: A morpheme is not in the lexicon.
        """
        chosen = {names: self(names) for names in map(self._morphemes.split, words)}
        evidence = self.support, self.held_out, self.rivals, self.exceptions
        return predict(self, chosen or self.predictions(), *evidence)

    def infer(self, words: Iterable[Entry] | Mapping[Any, WordLike]) -> Word:
        """Return the underlying form of the one new morpheme in some (morphemes, form) pairs."""
        paradigms = self.paradigms.including(with_sides(words, self.paradigms.words))
        new = _new_words(paradigms, self.paradigms)
        names = sorted({name for morphemes, _ in new for name in morphemes} - self.lexicon.keys())
        if len(names) != 1:
            raise FstlearnError(
                f"The words must have one morpheme that the lexicon lacks, not {len(names)}."
                " For several new stems, use extended()."
            )
        return self._reading(paradigms)._inferred(new)[names[0]]

    def extended(self, words: Iterable[Entry] | Mapping[Any, WordLike]) -> "Analysis":
        """Return the analysis with more words, whose new stems are inferred. The rules stay."""
        with naming_lines(words):
            paradigms = self.paradigms.including(with_sides(words, self.paradigms.words))
            wider = self._reading(paradigms)
            lexicon = {**self.lexicon, **wider._inferred(_new_words(paradigms, self.paradigms))}
        return Analysis(lexicon, wider.phonology, paradigms, **self._facts(rivals=()))

    def with_held_out(self, held_out: HeldOutCells) -> "Analysis":
        """Return the same analysis with another test of it."""
        facts = self._facts(held_out=held_out)
        return Analysis(self.lexicon, self.phonology, self.paradigms, **facts)

    def _facts(self, **changed: object) -> dict[str, Any]:
        return {
            "fixed": self.fixed,
            "orderings": self.orderings,
            "rivals": self.rivals,
            "held_out": self.held_out,
            "notes": self.notes,
            "lists_exceptions": self._lists_exceptions,
            **changed,
        }

    def _reading(self, paradigms: Paradigms) -> "Analysis":
        """Return the analysis with its rules compiled for any new segments of some paradigms."""
        new = [s for s in paradigms.alphabet if s not in self.phonology.input_alphabet]
        if not new:
            return self
        rules = self.phonology.cascade.rules
        if rules is None or not self._boundary:
            raise FstlearnError(f"The phonology does not know {new[0]!r}. Learn again, with it.")
        segments = sorted(
            {*paradigms.alphabet, *filter(rules.features.has_features, rules.features)}
        )
        table = features_for(segments, paradigms.given_features).restrict(segments)
        wider = replace(rules, features=table.covering(rules.features))
        phonology = compile_phonology(wider, paradigms)
        return Analysis(self.lexicon, phonology, self.paradigms)

    def _inferred(self, words: Words) -> dict[str, Word]:
        by_name: dict[str, list[tuple[Morphemes, Word]]] = {}
        for morphemes, form in words:
            new = sorted(set(morphemes) - self.lexicon.keys())
            if len(new) > 1:
                raise FstlearnError(
                    f"{new[0]} and {new[1]} are both new. A word may have one new morpheme."
                ).about(morphemes)
            for name in new:
                by_name.setdefault(name, []).append((morphemes, form))
        return {name: likely_forms(self, name, own)[0] for name, own in by_name.items()}

    def _sections(self, exceptions: Sequence[Mismatch]) -> report.Sections:
        evidence = self.support, self.held_out, self.orderings
        return report.sections(self, *evidence, exceptions, self.rivals, self.notes)

    def _repr_html_(self) -> str:
        return report.as_html(self._sections(self.exceptions))

    def _repr_svg_(self) -> None:
        return None  # The lexicon and rules say more than a picture of their composition.

    def _rule_text(self) -> str:
        """Return the phonology, after the lexicon and any exceptions as comments."""
        lexicon = (f"% {name} /{report.spelt(self, form)}/" for name, form in self.lexicon.items())
        listed = (
            f"% {'-'.join(names)} is an exception: [{report.spelt(self, form)}]"
            for names, form, _ in self.exceptions
        )
        return "\n".join([*lexicon, *listed, "", str(self.phonology)])

    def _to_record(self) -> Record:
        """Return the parts as JSON values. The lexicon's machine is made afresh on loading."""
        table = self.paradigms.given_features
        return {
            "lexicon": dict(self.lexicon),
            "phonology": self.phonology._to_record(),
            "words": self.paradigms.words,
            "alphabet": model_file.alphabet_record(self.paradigms.alphabet),
            "features": None if table is None else table.as_rows(),
            **self._facts(),
        }

    @classmethod
    def _from_record(cls, record: Record, **facts: Any) -> Self:
        """Return the analysis that `_to_record` describes."""
        features = model_file.read_feature_rows(record["features"])
        words = tuple((tuple(names), tuple(form)) for names, form in record["words"])
        return cls(
            {name: tuple(form) for name, form in dict(record["lexicon"]).items()},
            Grammar._from_record(record["phonology"]),
            Paradigms(words, model_file.read_alphabet(record["alphabet"]), features),
            orderings=[Ordering(i, j, kind, tuple(w)) for i, j, kind, w in record["orderings"]],
            rivals=[
                Rival(float(bits), tuple((name, form) for name, form in forms), tuple(rules))
                for bits, forms, rules in record["rivals"]
            ],
            notes=map(str, record["notes"]),
            fixed=map(str, record["fixed"]),
            held_out=record["held_out"] and _read_held_out(*record["held_out"]),
            lists_exceptions=bool(record["lists_exceptions"]),
        )


def _read_held_out(cells: Iterable[Any], misses: Iterable[Any], is_relearned: bool) -> HeldOutCells:
    return HeldOutCells(
        tuple(map(tuple, cells)), tuple(read_mismatches(misses)), bool(is_relearned)
    )


def compile_phonology(rules: RuleSystem, paradigms: Paradigms) -> Grammar:
    """Return the grammar of ordered rules, from underlying words to surface forms."""
    inputs = Alphabet(rules.features.segments, paradigms.alphabet.spaced)
    if rules.suprasegmentals and rules.suprasegmentals.signs and (marked := rules.stages[0].marked):
        inputs = inputs.extended(storable(marked, rules.features))
    return grammar_from_rules(rules, inputs, paradigms.alphabet, table=paradigms.given_features)


def storable(marked: MarkedSegments, written: FeatureTable) -> list[str]:
    """Return the segments that a lexicon may have: no marks apart, and no unheard stress."""
    unheard = tuple(set(STRESS_MARKS).difference(written))
    return [
        s for s in marked.written if s in written or not s.startswith(unheard) if not is_sign(s)
    ]


def _new_words(paradigms: Paradigms, old: Paradigms) -> Words:
    known = set(old.words)
    return [word for word in paradigms.words if word not in known]
