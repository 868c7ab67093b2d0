"""What the bare words in a rule stand for: segments, named classes, or runs of them such as VC."""

from collections.abc import Mapping

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.rules.pattern import Element
from fstlearn.segments import (
    VARIABLES,
    FeatureTable,
    SegmentClass,
    features_for,
    ipa_features,
    quote,
)
from fstlearn.segments.words import lookalike, segment_pattern, spell_out

_PREDEFINED = {"V": "+", "C": "-"}
_ANY_NUMBER = ("0", "₀")
_STRESS_MARKS = ("ˈ", "ˌ")
_SIBILANT = ("strident", "coronal")
_PLACE = ("labial", "coronal", "dorsal", "anterior", "high", "back")
_NOTHING = ("0", "Ø")


def is_admissible(symbol: str, source: FeatureTable | None) -> bool:
    """Say whether a symbol has features in a table (or else in IPA), or is punctuation."""
    if not any(map(str.isalnum, symbol)) or symbol in _STRESS_MARKS:
        return True
    return symbol in (source or ()) or features_for([symbol], source).has_features(symbol)


class Vocabulary:
    """The segments and named classes known so far.

    Other segments may be mentioned if they have features in `source`, or in IPA if that is None.
    """

    def __init__(
        self,
        table: FeatureTable,
        source: FeatureTable | None,
        classes: Mapping[str, SegmentClass] | None = None,
    ) -> None:
        self.table, self._source = table, source
        self.classes = dict(classes or {})
        self.symbols = dict.fromkeys(table.segments)
        if syllabic := table.find_feature("syllabic"):
            for name, value in _PREDEFINED.items():
                if name not in table:
                    self.classes.setdefault(name, SegmentClass(((syllabic, value),)))

    def means_nothing(self, word: str) -> bool:
        return word in _NOTHING and word not in self.symbols

    def values(self, name: str, value: str) -> tuple[tuple[str, str], ...]:
        """Return a feature value under the table's name. [+sib] and [αplace] stand for several."""
        table = self.table
        if not table.find_feature(name):
            if (
                value == "+"
                and name in ("sib", "sibilant")
                and all(map(table.find_feature, _SIBILANT))
            ):
                return tuple((table.feature_named(feature), value) for feature in _SIBILANT)
            if value == "α" and name == "place" and (features := self._place_features()):
                return tuple(zip(features, VARIABLES[::-1], strict=False))
        return ((table.feature_named(name), value),)

    def _place_features(self) -> list[str]:
        """Return the features of place that most consonants have a value for."""
        table = self.table
        syllabic = table.find_feature("syllabic")
        consonants = table.members(SegmentClass(((syllabic, "-"),))) if syllabic else ()
        features = filter(None, map(table.find_feature, _PLACE))
        lacking = {f: sum(table.value(c, f) == "0" for c in consonants) for f in features}
        return [feature for feature, count in lacking.items() if 4 * count < len(consonants)]

    def segment(self, symbol: str) -> SegmentClass:
        """Return the class of one symbol, which is known from now on."""
        if symbol not in self.symbols and lookalike(symbol) in self.symbols:
            symbol = lookalike(symbol)
        self.symbols[symbol] = None
        return SegmentClass.of(symbol)

    def elements(self, word: str, is_written: bool = False) -> list[Element]:
        """Return what a word stands for. A change (`is_written`) may bring in a new letter."""
        if word in self.classes or word in self.symbols or self._is_affricate(word):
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
            elif (len(pieces) == 1 and is_written) or (
                self._source is None and word.upper() == word
            ):
                return [self._element(word)]
            else:
                raise self._unknown(word)
        return elements

    def _element(self, name: str) -> Element:
        return Element(self.classes.get(name) or self.segment(name))

    def _is_affricate(self, word: str) -> bool:
        return self._source is None and ipa_features([word]).value(word, "syllabic") == "-"

    def _unknown(self, word: str) -> FstlearnError:
        hint = suggest(word, [*self.classes, *self.symbols])
        return FstlearnError(
            f"{spell_out(word)} is neither a segment nor a class.{hint} Define a class as in"
            f' {quote(word)} = [+syl], or write a new symbol in quotes: "{word}".'
        )
