"""The ways in which stress and tone are written.

However that is, rules see each as features of the nucleus, and so a stressed vowel is a segment of
its own: á, ˈa or AH1. Where the mark stands apart, as ˈ before an onset does, the vowel bears a
hidden one from the time that a word is read until it is written.
"""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, groupby
from typing import NamedTuple

from fstlearn.base.errors import FstlearnError
from fstlearn.segments.marks import add_mark
from fstlearn.segments.words import STRESS_MARKS, TONE_LETTERS, decomposed, normalize, split_letters

ACUTE, GRAVE = "\u0301", "\u0300"
# Each accent, and its tone letters, as on the IPA chart.
TONE_ACCENTS = {ACUTE: "˦", GRAVE: "˨", "\u0302": "˦˨", "\u030c": "˨˦", "\u0304": "˧"}
TONE_ACCENTS |= {"\u030b": "˥", "\u030f": "˩", "\u1dc4": "˦˥", "\u1dc5": "˩˨", "\u1dc8": "˧˦˧"}

# Reads ˈ and ˌ as the next vowel's, and no edge of a syllable, and writes them before the syllable.
VOWEL_TO_SYLLABLE = "vowel to syllable"
STRESS_NOTATIONS = (
    *("before syllable", "before vowel", "accent", "digit", "digit without 0"),
    # Reads ˈ and ˌ wherever they are, and accents. New stress is written before the syllable.
    "any",
    VOWEL_TO_SYLLABLE,
)
TONE_NOTATIONS = ("accent", "after syllable", "after vowel")
STRESS_FEATURES = ("stress", "primary", "secondary")
TONE_FEATURES = ("tone", "hitone", "lotone", "extreme")
# A contour, or any tone that is written with letters, is a feature too, named by its letters.
_CONTOUR_NAMES = {"\u0302": "falling", "\u030c": "rising"}
# Where both are read, this tells stress that was written as an accent from that written as ˈ.
ACCENTED = "accented"

# Hidden marks are characters for private use.
_HIDDEN_STRESS, _HIDDEN_TONES, _HIDDEN_END = 0xF0000, 0xF0002, 0xF1000


class Level(NamedTuple):
    """A degree of stress or a tone: its values, its mark on a vowel, and any that stands apart."""

    values: dict[str, str]
    mark: str = ""
    sign: str = ""


@dataclass(frozen=True)
class Marking:
    """One of STRESS_NOTATIONS or, with `tones` as accents or tone letters, of TONE_NOTATIONS."""

    notation: str
    tones: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        notations = TONE_NOTATIONS if self.tones else STRESS_NOTATIONS
        if self.notation not in notations:
            raise FstlearnError(f"Unknown notation {self.notation!r}. Use {', '.join(notations)}.")
        for tone in self.tones:
            if tone not in TONE_ACCENTS if self.notation == "accent" else tone.strip(TONE_LETTERS):
                raise FstlearnError(f"{tone!r} is not a tone. Give accents or tone letters.")

    @cached_property
    def levels(self) -> tuple[Level, ...]:
        """What a nucleus can have, from nothing. For stress, 1 is primary and 2 is secondary."""
        return tuple(self._tone_levels() if self.tones else self._stress_levels())

    @property
    def features(self) -> list[str]:
        """The features that tell the levels apart."""
        return list(self.levels[0].values)

    @property
    def signs(self) -> list[str]:
        """The marks that a word may have as symbols of their own."""
        return [level.sign for level in self.levels if level.sign]

    @property
    def is_read_on_vowel(self) -> bool:
        """Whether a stressed vowel is a symbol such as ˈa."""
        return self.notation in ("before vowel", VOWEL_TO_SYLLABLE)

    def marked(self, vowel: str, level: int) -> str:
        """Return the symbol of an unmarked nucleus at a level."""
        mark = self.levels[level].mark
        if mark in STRESS_MARKS:
            return mark + vowel
        if not mark or not unicodedata.combining(mark):
            return vowel + mark
        letters = split_letters(vowel)
        peak = next((n for n, letter in enumerate(letters) if "\u032f" not in letter), 0)
        return "".join(add_mark(one, mark) if n == peak else one for n, one in enumerate(letters))

    def unmarked(self, symbol: str) -> tuple[str, int]:
        """Return a symbol without its mark, and its level, supposing that it is a nucleus."""
        parts = decomposed(symbol)
        for number, (_, mark, _) in enumerate(self.levels):
            is_there = parts.endswith(mark) if mark.isdigit() else mark in parts
            if mark and is_there and parts != mark:
                before, _, after = parts.rpartition(mark)
                return normalize(before + after), number
        return symbol, 0

    def changed(self, level: int, values: Mapping[str, str]) -> int | None:
        """Return the nearest level that has some values, if any has. Ties go to the earlier."""
        wanted = self.levels[level].values | {f: v for f, v in values.items() if f in self.features}
        distances = {
            number: sum(wanted[feature] != value for feature, value in other.values.items())
            for number, other in [(level, self.levels[level]), *enumerate(self.levels)]
            if all(values.get(feature, value) == value for feature, value in other.values.items())
        }
        return min(distances, key=distances.__getitem__, default=None)

    def naming(self, level: int) -> tuple[tuple[str, str], ...]:
        """Return the fewest values, of + and -, that no level with other values has."""
        own = self.levels[level].values
        others = [other.values.items() for other in self.levels if other.values != own]
        plain = [(feature, value) for feature, value in own.items() if len(value) == 1]
        choices = (c for size in range(1, len(plain) + 1) for c in combinations(plain, size))
        return next(c for c in choices if not any({*c} <= other for other in others))

    def _stress_levels(self) -> Iterator[Level]:
        none, *degrees = (dict(zip(STRESS_FEATURES, v, strict=True)) for v in ("---", "++-", "+-+"))
        hidden = chr(_HIDDEN_STRESS) + chr(_HIDDEN_STRESS + 1)
        kind = "vowel" if self.is_read_on_vowel else self.notation.split()[0]
        marks = {"vowel": STRESS_MARKS, "accent": ACUTE + GRAVE, "digit": "12"}.get(kind, hidden)
        signs = ("", "") if kind in ("accent", "digit") else STRESS_MARKS
        plain = {ACCENTED: "-"} if kind == "any" else {}
        yield Level(none | plain)
        yield from map(Level, (degree | plain for degree in degrees), marks, signs)
        if kind == "any":
            yield from map(Level, (degree | {ACCENTED: "+"} for degree in degrees), ACUTE + GRAVE)
        if self.notation == "digit":
            yield Level(none, "0")

    def _tone_levels(self) -> Iterator[Level]:
        spelt = {tone: TONE_ACCENTS.get(tone, tone) for tone in self.tones}
        names = {t: _CONTOUR_NAMES.get(t, x) for t, x in spelt.items() if t == x or len(x) > 1}
        yield Level(dict.fromkeys([*TONE_FEATURES, *names.values()], "-"))
        for number, tone in enumerate(self.tones):
            letters = spelt[tone]
            columns = [_contour(letters, among) for among in (TONE_LETTERS, "˦˥", "˩˨", "˩˥")]
            values = dict(zip(TONE_FEATURES, columns, strict=True))
            values |= {name: "-+"[other == tone] for other, name in names.items()}
            is_apart = tone == letters
            yield (
                Level(values, chr(_HIDDEN_TONES + number), tone)
                if is_apart
                else Level(values, tone)
            )


def _contour(letters: str, among: str) -> str:
    return ",".join(value for value, _ in groupby("-+"[letter in among] for letter in letters))


def is_tone_feature(name: str) -> bool:
    """Say whether a name is one of TONE_FEATURES, or could be that of a tone."""
    is_letters = bool(name) and not name.strip(TONE_LETTERS)
    return is_letters or name in (*TONE_FEATURES, *_CONTOUR_NAMES.values())


def is_hidden(symbol: str) -> bool:
    """Say whether a symbol is one that rules pass to each other, and that no word has."""
    return any(_HIDDEN_STRESS <= ord(character) < _HIDDEN_END for character in symbol)
