"""The natural classes of letters, as far as their usual sounds tell."""

from functools import cache
from typing import NamedTuple

from fstlearn.lexicon.inflection.operations import is_vowel
from fstlearn.segments.ipa import ipa_features
from fstlearn.segments.words import decomposed

# Cyrillic and Greek letters, each with a letter of IPA that is in the same classes.
_SOUNDS = str.maketrans(
    "абвгґдђежзѕиіїйјклљмнњопрстћуўфхцчџшщыэєюяәөүұқғңһαβγδεζηθικλμνξοπρσςτυφχψω",
    "abvɡɡdʒeʒzziiijjklʎmnɲoprstʃuwfxsʃʒʃʃɯeeuaæøyʊqʁŋhavɣðeziθiklmnsoprsstifxso",
)
_PLACES = {"lab": "labial", "cor": "coronal", "back": "dorsal", "high": "dorsal"}
_MANNERS = {"nasal": "nasal", "son": "approximant", "cont": "fricative"}
_UNKNOWN = "?"


class Sound(NamedTuple):
    """The names of a letter's classes. A consonant has none of the last three."""

    voicing: str = _UNKNOWN
    sibilance: str = _UNKNOWN
    place: str = _UNKNOWN
    manner: str = _UNKNOWN
    backness: str = ""
    rounding: str = ""
    height: str = ""

    @property
    def is_obstruent(self) -> bool:
        """Whether it is a stop or a fricative."""
        return self.manner in ("stop", "fricative")


@cache
def sound_of(letter: str) -> Sound:
    """Return the classes of a letter as IPA would read it, with its marks or else without them."""
    if not letter:
        return Sound(*[""] * len(Sound._fields))
    has = _plus(letter.lower()) or _plus(decomposed(letter.lower())[0])
    if is_vowel(letter):
        names = ("front", "back"), ("unrounded", "rounded"), ("non-high", "high")
        pairs = zip(names, ("back", "round", "high"), strict=True)
        quality = (pair[feature in has] if has else _UNKNOWN for pair, feature in pairs)
        return Sound("voiced", "non-sibilant", "vowel", "vowel", *quality)
    if not has:
        return Sound()
    return Sound(
        "voiced" if "voice" in has else "voiceless",
        "sibilant" if {"cor", "strid"} <= has else "non-sibilant",
        next((name for feature, name in _PLACES.items() if feature in has), "glottal"),
        next((name for feature, name in _MANNERS.items() if feature in has), "stop"),
    )


def _plus(letter: str) -> set[str]:
    table = ipa_features([letter.translate(_SOUNDS)])
    return {f for sound in table for f in table.features if table.value(sound, f) == "+"}
