"""What the bare words in a rule stand for: segments, named classes, or runs of them such as VC."""

from collections.abc import Collection, Mapping

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.rules.pattern import Element
from fstlearn.segments import (
    VARIABLES,
    FeatureTable,
    SegmentClass,
    features_for,
    quote,
)
from fstlearn.segments.chart import ipa_chart
from fstlearn.segments.classes import ALL_FEATURES, SYLLABLE, SYLLABLE_EDGE, FeatureValues
from fstlearn.segments.markings import STRESS_FEATURES, is_tone_feature
from fstlearn.segments.phases import phases_of
from fstlearn.segments.syllables import SYLLABLE_FEATURES
from fstlearn.segments.words import lookalike, segment_pattern, spell_out

_PREDEFINED = {"V": "+", "C": "-"}
_ANY_NUMBER = ("0", "₀")
# The IPA's symbols that are not sounds, and the morpheme boundary.
_SIGNS = frozenset("+.ˈˌ‖‿ꜛꜜ↗↘˥˦˧˨˩")
_SIBILANT = ("strident", "coronal")
# Each of these variables can stand for a place, by way of a variable for each of its features.
_PLACE_VARIABLES = "αβγ"
_NOTHING = ("0", "Ø")


def is_admissible(symbol: str, source: FeatureTable | None) -> bool:
    """Say whether a symbol has features in a table (or else in IPA), or is a sign of the IPA."""
    if symbol in _SIGNS or symbol in (source or ()):
        return True
    return features_for([symbol], source).has_features(symbol)


class Vocabulary:
    """The segments and named classes known so far.

    Other segments may be mentioned if they have features in `source`, or in IPA if that is None,
    or if they are among `phones`. If it `is_prosodic`, it has σ, $, and the features of syllables,
    stress and tone, wherever the table has none of the same name; and likewise the F of [αF].
    """

    def __init__(
        self,
        table: FeatureTable,
        source: FeatureTable | None,
        classes: Mapping[str, SegmentClass] | None = None,
        phones: Collection[str] = (),
        is_prosodic: bool = False,
        names_copy: bool = True,
    ) -> None:
        self.table, self._source, self._phones = table, source, phones
        self.classes, self.names_copy = dict(classes or {}), names_copy
        self.symbols = dict.fromkeys(table.segments)
        self._is_prosodic = is_prosodic
        for segments in (SYLLABLE, SYLLABLE_EDGE) * is_prosodic:
            if str(segments) not in table:
                self.classes.setdefault(str(segments), segments)
        if syllabic := table.vowel_feature:
            for name, value in _PREDEFINED.items():
                if name not in table:
                    self.classes.setdefault(name, SegmentClass(((syllabic, value),)))

    def means_nothing(self, word: str) -> bool:
        return word in _NOTHING and word not in self.symbols

    def values(self, name: str, value: str) -> list[FeatureValues]:
        """Return the ways to have a value, under the table's names.

        [+sib] and [αplace] are several values at once, and [-αplace] is any one of several.
        """
        table = self.table
        is_prosodic = name in (*SYLLABLE_FEATURES, *STRESS_FEATURES) or is_tone_feature(name)
        if is_prosodic and self._is_prosodic and not table.find_feature(name):
            return [((name, value),)]
        if name == "F" and self._is_prosodic and not table.find_feature(name):
            if value[-1] not in VARIABLES:
                raise FstlearnError("F is all the features. Give it a variable, as in [αF].")
            return [((ALL_FEATURES, value),)]
        is_sibilant = value == "+" and name in ("sib", "sibilant") and not table.find_feature(name)
        if is_sibilant and all(map(table.find_feature, _SIBILANT)):
            return [tuple((table.feature_named(feature), value) for feature in _SIBILANT)]
        features = table.features_named(name)
        if table.find_feature(name):
            return [((features[0], value),)]
        features = list(filter(self._is_usual, features))
        if not features:
            raise FstlearnError("Too few consonants have values for place. Name the features.")
        if value in ("-", "0"):
            return [tuple((feature, "-") for feature in features)]
        if value == "+":
            return [((feature, value),) for feature in features]
        if value[-1] not in _PLACE_VARIABLES:
            raise FstlearnError(f"Give place one of {', '.join(_PLACE_VARIABLES)}, + or -.")
        unused = VARIABLES[::-1][_PLACE_VARIABLES.index(value[-1]) * len(features) :]
        same = tuple(zip(features, unused, strict=False))
        return [((f, f"-{variable}"),) for f, variable in same] if value[0] == "-" else [same]

    def _is_usual(self, feature: str) -> bool:
        """Say whether most consonants, and not coronals alone, have a value for a feature."""
        table = self.table
        syllabic = table.vowel_feature
        consonants = table.members(SegmentClass(((syllabic, "-"),) if syllabic else ()))
        lacking = sum(table.value(consonant, feature) == "0" for consonant in consonants)
        return 4 * lacking < len(consonants) and feature != table.find_feature("distributed")

    def segment(self, symbol: str) -> SegmentClass:
        """Return the class of one symbol, which is known from now on."""
        if symbol not in self.symbols and lookalike(symbol) in self.symbols:
            symbol = lookalike(symbol)
        self.symbols[symbol] = None
        return SegmentClass.of(symbol)

    def elements(self, word: str, is_written: bool = False) -> list[Element]:
        """Return what a word stands for. A change (`is_written`) may bring in a new letter."""
        names = self.classes, self.symbols, self._phones
        if any(word in each for each in names) or self._is_affricate(word):
            return [self._element(word)]
        pieces = segment_pattern(word, {*self.symbols, *self.classes}).findall(word)
        elements: list[Element] = []
        for previous, piece in zip(["", *pieces], pieces, strict=False):
            if piece in _ANY_NUMBER and previous in self.classes and piece not in self.symbols:
                elements[-1] = Element(elements[-1].segments, "*")
            elif (
                piece in self.classes or piece in self.symbols or is_admissible(piece, self._source)
            ):
                elements.append(self._element(piece))
            elif is_written and (len(pieces) == 1 or (self._source is None and word.isupper())):
                return [self._element(word)]
            else:
                raise self._unknown(word)
        return elements

    def _element(self, name: str) -> Element:
        return Element(self.classes.get(name) or self.segment(name))

    def _is_affricate(self, word: str) -> bool:
        phases = phases_of(word, ipa_chart()) if self._source is None else ()
        return len(phases) == 1 and phases[0]["syl"] == "-"

    def _unknown(self, word: str) -> FstlearnError:
        if (name := word.rstrip("123456789₁₂₃₄₅₆₇₈₉ᵢⱼ")) != word and name in self.classes:
            return FstlearnError(
                f"a class takes no index. For one or more, write {name} {name}*. In a change, name"
                " the target's segments by position, as in C C -> <2> <1>. For the same segment"
                f" twice, write {name}[αF] both times."
            )
        hint = suggest(word, [*self.classes, *self.symbols])
        if not any(map(str.isalnum, word)):
            hint = " The edge of a word is #, of a morpheme +, and of a syllable $."
        return FstlearnError(
            f"{spell_out(word)} is neither a segment nor a class.{hint} Define a class as in"
            f' {quote(word)} = [+syl], or write a new symbol in quotes: "{word}".'
        )
