"""Reading an IPA symbol as the phases that it goes through: tʰ has one, and ⁿd and aɪ̯ have two."""

import re
import unicodedata
from functools import cache

from fstlearn.segments.arpabet import ARPABET
from fstlearn.segments.chart import Chart
from fstlearn.segments.marks import mark_values
from fstlearn.segments.words import (
    LIGATURES,
    PRENASALS,
    STRESS_MARKS,
    TIE_BARS,
    decomposed,
    is_mark,
)

Phase = dict[str, str]

# Other ways to write the chart's letters and marks.
RESPELLINGS = (
    {"g": "ɡ", ":": "ː", "ǝ": "ə", "ɩ": "ɪ", "ɷ": "ʊ", "φ": "ɸ", "ɚ": "ə˞", "ɝ": "ɜ˞", "ł": "ɫ"}
    | {"č": "tʃ", "ǰ": "dʒ", "š": "ʃ", "ž": "ʒ", "ñ": "ɲ", "ü": "y", "ö": "ø", "ä": "æ", "ı": "ɯ"}
    | {"ȶ": "c", "ȡ": "ɟ", "ȵ": "ɲ", "ȴ": "ʎ", "ʆ": "ɕ", "ʓ": "ʑ", "ᴅ": "ɾ", "‼": "ǃ"}
    | {"'": "ʼ", "’": "ʼ", "^y": "ʲ", "^j": "ʲ", "^h": "ʰ", "^w": "ʷ", "^": ""}
    | LIGATURES
    | dict.fromkeys(TIE_BARS, "")
)
# The cedilla of ç is no mark.
_RESPELT = {decomposed(spelling): usual for spelling, usual in (RESPELLINGS | {"ç": "ç"}).items()}
_RESPELLING = re.compile("|".join(map(re.escape, _RESPELT)))

# Where panphon gives a mark other values than a user's table does.
_PANPHON_MARKS: dict[str, Phase] = {
    "ʷ": {"round": "+", "back": "+", "high": "+"},
    "ᶣ": {"round": "+", "back": "-", "high": "+"},
    "\u0334": {"back": "+", "high": "+"},
    "\u033a": {"distr": "-"},
    "\u033b": {"distr": "+"},
    "\u033c": {"lab": "+"},
    "ⁿ": {"nasal": "+"},
    "ˡ": {"lat": "+", "delrel": "+"},
    "\u0306": {"long": "-"},
} | {mark: {} for mark in "\u0308\u031d\u031e\u031f\u0320"}
# panphon makes a rhotic vowel high and round as well.
_RHOTIC = {True: {"ant": "-", "cor": "+"}, False: {"ant": "-", "high": "+", "round": "+"}}
_MOST_PHASES = 4  # As in ŋmɡb.


def mark_effect(mark: str, chart: Chart) -> Phase:
    """Return the values that a mark gives to an IPA letter."""
    if mark == "˞":
        return _RHOTIC[chart.is_corrected]
    return _PANPHON_MARKS.get(mark, mark_values(mark))


@cache
def phases_of(symbol: str, chart: Chart) -> tuple[Phase, ...]:
    """Return the values of each phase, or none if the symbol is not one IPA segment.

    An affricate has one phase. PHOIBLE's t̪|t, which means either, is read as the first.
    """
    if len(symbol) > 1 and symbol[0] in STRESS_MARKS and chart.is_corrected:
        return _stressed(phases_of(symbol[1:], chart), 1 + STRESS_MARKS.index(symbol[0]))
    text = _RESPELLING.sub(lambda found: _RESPELT[found[0]], decomposed(symbol.partition("|")[0]))
    phases = []
    for letters, marks in _letters(text, chart):
        if letters not in chart.letters:
            return ()
        phases.append(dict(chart.letters[letters]))
        for mark in marks:
            phases[-1] |= mark_effect(mark, chart)
    has_vowel = any(phase["syl"] == "+" and phase["cons"] == "-" for phase in phases)
    # Phases are all consonants, or all vowels and glides. Anything else is a missing space.
    is_mixed = has_vowel and any(phase["cons"] == "+" or phase["son"] == "-" for phase in phases)
    is_tone = any(phase["syl"] == "0" for phase in phases)
    is_several = len(phases) > 1 and (is_mixed or is_tone or len(phases) > _MOST_PHASES)
    return () if is_several else tuple(phases)


def arpabet_phases(symbol: str, chart: Chart) -> tuple[Phase, ...]:
    """Return the phases of an ARPAbet phone, with the stress of any digit."""
    phones = phases_of(ARPABET[symbol.rstrip("012")], chart)
    return _stressed(phones, int(symbol[-1])) if symbol[-1] in "12" else phones


def _stressed(phases: tuple[Phase, ...], degree: int) -> tuple[Phase, ...]:
    """Stress is a feature only of a nucleus."""
    values = {"stress": "+", "secondary": "-+"[degree == 2]}
    return tuple(p | values for p in phases) if any(p["syl"] == "+" for p in phases) else ()


def _letters(text: str, chart: Chart) -> list[tuple[str, str]]:
    """Split a symbol into the chart's letters, each with its marks, so that t̠ʃ is a kind of tʃ."""
    if len(text) > 1 and text[0] in PRENASALS:
        text = unicodedata.normalize("NFKC", text[0]) + text[1:]
    letters: list[tuple[str, str]] = []
    early = ""  # Marks before the first letter, as in ʰt and ˀm.
    for character in text:
        last, marks = letters[-1] if letters else ("", "")
        if last and last + character in chart.letters:
            letters[-1] = last + character, marks
        elif not is_mark(character):
            letters.append((character, "" if letters else early))
        elif letters:
            letters[-1] = last, marks + character
        else:
            early += character
    return letters


def as_one(phases: tuple[Phase, ...]) -> Phase:
    """Return one value of each feature for a segment, as a rule's classes need.

    A diphthong is its syllabic vowel, made long. A consonant is its click, or else its first oral
    phase, with any nasality that comes before that and the marks of its release.
    """
    first, last = phases[0], phases[-1]
    if len(phases) == 1:
        return first
    if vowels := [phase for phase in phases if phase["syl"] == "+"]:
        return vowels[0] | {"long": "+"}
    oral = [phase for phase in phases if phase["nasal"] == "-"] or [first]
    main = next((phase for phase in phases if phase["velaric"] == "+"), oral[0])
    values = main | {feature: "+" for feature in ("sg", "cg", "long") if last[feature] == "+"}
    if main["velaric"] == "+":
        values["voice"] = first["voice"]
    elif (main["cont"], last["cont"], last["son"], last["cons"]) == ("-", "+", "-", "+"):
        values |= {"delrel": "+", "strid": last["strid"]}
    return values | {"nasal": first["nasal"]}
